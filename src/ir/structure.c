/* Removes jumps. Each construct that a jump can leave has a flag that holds while it is still running; a jump clears
 * the flags of all that it leaves, and what may be skipped runs under the innermost one. Where one side of an `if`
 * always jumps, what follows moves into the other side instead, and most flags end up unread. */
#include "ir/source_form.h"

typedef struct Target {
    const Inst *inst;
    Value *running;
    size_t depth;
    const struct Target *outer;
} Target;

typedef struct Structurer {
    Module *module;
    int branches; /* that are open */
    const Inst *too_deep;
} Structurer;

static const size_t STAYS = SIZE_MAX;

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool always_jumps(const Region *region)
{
    FOR_INSTS (inst, region)
        if (inst->op == OP_BREAK || inst->op == OP_CONTINUE ||
            (inst->op == OP_IF && always_jumps(inst->regions[0]) && always_jumps(inst->regions[1])))
            return true;
    return false;
}

/* Moves `inst` and all after it. */
static void move_rest(Inst *inst, Region *region, Inst *before)
{
    while (inst) {
        Inst *next = inst->next;
        inst_unlink(inst);
        inst_link(inst, region, before);
        inst = next;
    }
}

static Target open_target(Builder *builder, const Inst *inst, const char *name, const Target *outer)
{
    Module *module = builder->module;
    Value *running = build_variable(builder, type_scalar(module->types, SCALAR_BOOL), NULL);
    name_value(running, intern(module->context, name), false);
    build_store(builder, running, constant_bool(module, true));
    return (Target){inst, running, outer ? outer->depth + 1 : 0, outer};
}

/* Each of these gives the depth of the outermost target that it may leave. */
static size_t structure(Structurer *structurer, Region *region, const Target *target);

static size_t structure_jump(Module *module, Inst *jump, const Target *target)
{
    Builder builder = builder_at(module, jump->parent, jump);
    for (;; target = target->outer) {
        build_store(&builder, target->running, constant_bool(module, false));
        if (target->inst == jump->target)
            break;
    }
    move_rest(jump, region_create(module, jump->parent->arena), NULL);
    return target->depth;
}

static size_t structure_block(Structurer *structurer, Inst *block, const Target *outer)
{
    Builder builder = builder_at(structurer->module, block->parent, block);
    Target target = open_target(&builder, block, "running", outer);
    size_t leaves = structure(structurer, block->regions[0], &target);
    move_rest(block->regions[0]->first, block->parent, block);
    return leaves < target.depth ? leaves : STAYS;
}

static Inst *guard(Module *module, Region *region, Inst *rest, const Target *target)
{
    Builder builder = builder_at(module, region, rest);
    Inst *branch = build_inst(&builder, OP_IF, VALUES(build_load(&builder, target->running)));
    branch->branching = BRANCH_ELSE_LEAVES;
    move_rest(rest, branch->regions[0], NULL);
    return branch;
}

/* Puts the body before the step; in a block, where a `continue` leaves it. */
static void join_body_and_step(Module *module, Inst *repeat)
{
    Region *body = repeat->regions[0], *step = repeat->regions[1];
    if (!is_continued(repeat)) {
        move_rest(body->first, step, step->first);
        return;
    }
    Builder builder = builder_at(module, step, step->first);
    Inst *block = build_inst(&builder, OP_BLOCK, NO_VALUES);
    FOR_NESTED (inst, body)
        if (inst->op == OP_CONTINUE && inst->target == repeat) {
            inst->op = OP_BREAK;
            inst->target = block;
        }
    move_rest(body->first, block->regions[0], NULL);
}

static size_t structure_loop(Structurer *structurer, Inst *repeat, const Target *outer)
{
    Module *module = structurer->module;
    Counter counter = {OP_LOOP, 1};
    Value *start = constant_int(module, 0), *end = start;
    Value *variable = take_counter(repeat, &counter, &end);
    Builder builder = builder_at(module, repeat->parent, repeat);
    Inst *loop = build_loop(&builder, variable ? build_load(&builder, variable) : start, counter, end);
    loop->hints = repeat->hints;
    Region *body = loop->regions[0], *trip = repeat->regions[1];
    builder_enter(&builder, body);
    if (variable)
        build_store(&builder, variable, body->params.items[0]);
    Target target = open_target(&builder, repeat, "going", outer);
    join_body_and_step(module, repeat);
    size_t leaves = structure(structurer, trip, &target);
    move_rest(trip->first, body, NULL);
    body->yields.items[0] = build_load(&builder, target.running);
    return leaves < target.depth ? leaves : STAYS;
}

static size_t structure_if(Structurer *structurer, Inst *branch, const Target *target)
{
    bool then_jumps = always_jumps(branch->regions[0]);
    if (branch->branching != BRANCH_ELSE_LEAVES && (then_jumps || always_jumps(branch->regions[1]))) {
        move_rest(branch->next, branch->regions[then_jumps], NULL);
        branch->branching = then_jumps ? BRANCH_THEN_LEAVES : BRANCH_ELSE_LEAVES;
    }
    structurer->branches++;
    size_t leaves = structure(structurer, branch->regions[0], target);
    leaves = least(leaves, structure(structurer, branch->regions[1], target));
    structurer->branches--;
    return leaves;
}

static size_t structure(Structurer *structurer, Region *region, const Target *target)
{
    size_t outermost = STAYS;
    for (Inst *inst = region->first, *next; inst; inst = next) {
        if (inst->op == OP_IF && structurer->branches == MAX_BRANCH_NESTING)
            structurer->too_deep = inst;
        if (structurer->too_deep)
            return STAYS;
        size_t leaves = STAYS;
        if (inst->op == OP_BREAK)
            return least(outermost, structure_jump(structurer->module, inst, target));
        if (inst->op == OP_IF)
            leaves = structure_if(structurer, inst, target);
        else if (inst->op == OP_BLOCK)
            leaves = structure_block(structurer, inst, target);
        else if (inst->op == OP_REPEAT)
            leaves = structure_loop(structurer, inst, target);
        next = inst->next;
        if (inst->op == OP_BLOCK || inst->op == OP_REPEAT)
            inst_unlink(inst);
        if (leaves != STAYS && next)
            next = guard(structurer->module, region, next, target);
        outermost = least(outermost, leaves);
    }
    return outermost;
}

/* Each statement that may jump nests the rest of its region. Counting them spares moving that rest again and again. */
static const Inst *find_too_many_exits(Arena *arena, const Region *body)
{
    Marks seen = marks_in(arena);
    Table exits = table_in(arena);
    FOR_NESTED (jump, body) {
        if (jump->op != OP_BREAK && jump->op != OP_CONTINUE)
            continue;
        for (const Inst *inst = jump->parent->owner; inst != jump->target && !is_marked(&seen, inst->serial);
             inst = inst->parent->owner) {
            set_mark(&seen, inst->serial);
            table_put_number(&exits, inst->parent->serial, table_number(&exits, inst->parent->serial) + 1);
            if (table_number(&exits, inst->parent->serial) > MAX_BRANCH_NESTING)
                return inst;
        }
    }
    return NULL;
}

const Inst *remove_jumps(Module *module, Function *function)
{
    Structurer structurer = {module, 0, find_too_many_exits(function->body->arena, function->body)};
    structure(&structurer, function->body, NULL);
    return structurer.too_deep;
}
