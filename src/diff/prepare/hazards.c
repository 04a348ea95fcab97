#include "diff/prepare/hazards.h"

#include "analysis/live.h"
#include "base/diagnostic.h"
#include "diff/prepare/prepare.h"
#include "diff/prepare/unread.h"
#include "ir/kernel.h"

typedef struct HazardSearch {
    Differ *differ;
    Mode mode;
    const Map *callees;
    Liveness needed;
    Footprint footprint;
    bool refused;
} HazardSearch;

/* With no type where `place` is nothing that other code can reach. */
static MemoryUse access_to(const Inst *inst, Value *place)
{
    Value *resource = place;
    while (defined_by(resource, OP_ELEMENT) && (!resource->type->writable || resource->type->is_reference))
        resource = resource->inst->operands.items[0];
    Value *root = place_root(place);
    while (defined_by(root, OP_LOAD) || defined_by(root, OP_EXTRACT))
        root = place_root(root->inst->operands.items[0]);
    const Global *global = defined_by(root, OP_GLOBAL) ? root->inst->global : NULL;
    bool is_memory = resource->type->writable || (global && global->storage == STORAGE_MEMORY);
    /* kernel/ checks what has a twin. */
    if (global && global->memory && global->memory->twin && !resource->type->is_reference)
        is_memory = false;
    /* A buffer reference that is no global's own may lead to any block of its type. */
    if (resource->type->is_reference)
        return (MemoryUse){NULL, is_memory ? resource->type->element : NULL, inst};
    return (MemoryUse){global && global->storage != STORAGE_PRIVATE ? global : NULL, is_memory ? resource->type : NULL,
                       inst};
}

static bool may_alias(MemoryUse a, MemoryUse b)
{
    return a.global && b.global ? a.global == b.global : a.type == b.type;
}

static void add_access(Arena *arena, MemoryUses *accesses, MemoryUse access)
{
    FOR_EACH (i, *accesses)
        if (accesses->items[i].global == access.global && accesses->items[i].type == access.type)
            return;
    if (access.type)
        PUSH(arena, *accesses, access);
}

static void note_read(HazardSearch *checker, MemoryUse read)
{
    Differ *differ = checker->differ;
    add_access(differ->scratch, &checker->footprint.reads, read);
    FOR_EACH (i, checker->footprint.writes) {
        MemoryUse write = checker->footprint.writes.items[i];
        if (!read.type || checker->refused || !may_alias(read, write))
            continue;
        const Global *global = read.global ? read.global : write.global;
        const char *name = global ? format_string(differ->scratch, "'%s'", global->name) : "this resource";
        refuse(differ, read.inst->span,
               format_string(differ->scratch, "%s may be read here after the function wrote to it, and %s", name,
                             checker->mode == MODE_FORWARD
                                 ? "a gradient cannot pass through it"
                                 : "a backward derivative neither stores to it nor passes a gradient through it"),
               "keep the value in a local variable, and use that");
        report_note(differ->module->context, write.inst->span, "the write is here");
        checker->refused = true;
    }
}

/* Whether a float that comes from outside the function reaches `value`, as a number or as bits. */
static bool may_carry_gradient(const Differ *differ, Value *value, Marks *seen)
{
    if (!value_region(value) || type_is_bool(value->type) || !set_mark(seen, value->serial))
        return false;
    bool is_float = type_differential(differ->module->types, value->type);
    bool if_unknown = is_float || differ->makes_bits;
    if (value->kind == VALUE_PARAM || value->inst->regions[0])
        return if_unknown;
    const Inst *inst = value->inst;
    if (inst->op == OP_LOAD) {
        const Inst *root = defined_by(place_root(inst->operands.items[0]), OP_GLOBAL);
        return if_unknown && (inst_effects(inst) || (root && map_number(&differ->wrt, root->global)));
    }
    if (inst->op == OP_DETACH || (inst->op == OP_CONVERT && !is_float) ||
        (inst->op == OP_CALL && inst->callee->no_diff))
        return false;
    FOR_EACH (i, inst->operands)
        if (may_carry_gradient(differ, inst->operands.items[i], seen))
            return true;
    return inst->op == OP_CALL && if_unknown && !inst->callee->is_built_in;
}

static void note_write(HazardSearch *checker, const Inst *inst)
{
    Differ *differ = checker->differ;
    Marks seen = marks_in(differ->scratch);
    bool matters = checker->mode == MODE_BACKWARD;
    for (size_t i = 1; i < inst->operands.count; i++)
        matters = matters || may_carry_gradient(differ, inst->operands.items[i], &seen);
    if (matters)
        add_access(differ->scratch, &checker->footprint.writes, access_to(inst, inst->operands.items[0]));
}

static void check_built_in(HazardSearch *checker, const Inst *call)
{
    Differ *differ = checker->differ;
    unsigned effects = call->callee->effects;
    bool is_needed = is_live(&checker->needed, call);
    if (is_needed && (effects & EFFECT_WRITES) && checker->mode == MODE_BACKWARD && !checker->refused) {
        refuse(differ, call->span,
               format_string(differ->scratch,
                             "a backward derivative cannot have the result of '%s', which writes to memory",
                             call->callee->name),
               "call it outside the differentiated function, and pass its result in");
        checker->refused = true;
    }
    if (!call->operands.count)
        return;
    if ((effects & EFFECT_READS) && is_needed)
        note_read(checker, access_to(call, call->operands.items[0]));
    if (effects & EFFECT_WRITES)
        note_write(checker, call);
}

static void check_unread(HazardSearch *checker, const Inst *call)
{
    Differ *differ = checker->differ;
    const Reach *reach = call->callee->unread.reach;
    bool is_needed = is_live(&checker->needed, call), matters = checker->mode == MODE_BACKWARD;
    check_unread_call(differ, call, checker->mode, is_needed);
    for (size_t i = 0; i < reach->named.count && is_needed; i++)
        note_read(checker, (MemoryUse){reach->named.items[i], reach->named.items[i]->type, call});
    Marks seen = marks_in(differ->scratch);
    FOR_EACH (i, call->operands) {
        Value *operand = call->operands.items[i];
        matters = matters || may_carry_gradient(differ, operand, &seen);
        if (is_needed && operand->type->writable)
            note_read(checker, access_to(call, operand));
    }
    for (size_t i = 0; i < reach->written.count && matters; i++)
        add_access(differ->scratch, &checker->footprint.writes,
                   (MemoryUse){reach->written.items[i], reach->written.items[i]->type, call});
    for (size_t i = 0; i < call->operands.count && matters; i++)
        if (call->operands.items[i]->type->writable)
            add_access(differ->scratch, &checker->footprint.writes, access_to(call, call->operands.items[i]));
}

static void check_region(HazardSearch *checker, const Region *region, bool repeats);

static void check_inst(HazardSearch *checker, const Inst *inst, bool repeats)
{
    Arena *arena = checker->differ->scratch;
    if (inst->op == OP_LOAD && is_live(&checker->needed, inst)) {
        note_read(checker, access_to(inst, inst->operands.items[0]));
    } else if (inst->op == OP_STORE) {
        note_write(checker, inst);
    } else if (inst->op == OP_CALL && inst->callee->is_built_in && !inst->callee->body) {
        check_built_in(checker, inst);
    } else if (inst->op == OP_CALL && inst->callee->unread.reach && !inst->callee->rules.substitute) {
        check_unread(checker, inst);
    } else if (inst->op == OP_CALL) {
        const Footprint *inner = &((const Prepared *)map_get(checker->callees, inst->callee))->footprint;
        for (size_t i = 0; i < inner->reads.count && is_live(&checker->needed, inst); i++)
            note_read(checker, inner->reads.items[i]);
        FOR_EACH (i, inner->writes)
            add_access(arena, &checker->footprint.writes, inner->writes.items[i]);
    } else if (inst->op == OP_LOOP) {
        /* The second time over an outermost loop finds what one trip leaves for the next. */
        for (int round = repeats; round < 2; round++)
            check_region(checker, inst->regions[0], true);
    } else if (inst->op == OP_IF) {
        MemoryUses before = checker->footprint.writes;
        before.capacity = before.count;
        check_region(checker, inst->regions[0], repeats);
        MemoryUses then = checker->footprint.writes;
        checker->footprint.writes = before;
        check_region(checker, inst->regions[1], repeats);
        FOR_EACH (i, then)
            add_access(arena, &checker->footprint.writes, then.items[i]);
    }
}

static void check_region(HazardSearch *checker, const Region *region, bool repeats)
{
    FOR_INSTS (inst, region)
        check_inst(checker, inst, repeats);
}

/* Whether it matters to a derivative other than by its results. */
static bool is_root(const HazardSearch *checker, const Inst *inst)
{
    if (inst->op == OP_STORE)
        return !access_to(inst, inst->operands.items[0]).type;
    if (inst->op != OP_CALL)
        return inst->op == OP_DISCARD;
    const Prepared *callee = map_get(checker->callees, inst->callee);
    return callee->rules.count || callee->function->params.count > inst->callee->params.count;
}

Footprint check_accesses(Differ *differ, const Function *function, Mode mode, const Map *callees)
{
    HazardSearch checker = {differ, mode, callees, .needed = liveness_in(differ->scratch, function->body)};
    mark_live(&checker.needed, function->body->yields);
    FOR_NESTED (inst, function->body)
        if (is_root(&checker, inst))
            mark_inst(&checker.needed, inst);
    check_region(&checker, function->body, false);
    return checker.footprint;
}

static void check_rule(Differ *differ, const Function *rule, const Param *param, Mode mode)
{
    bool changes = (param->direction & DIRECTION_OUT) || map_number(&differ->wrt, param->global);
    Arena *scratch = arena_create_under(differ->scratch);
    Effects effects = effects_of(scratch, rule, EDGES_AS_WRITTEN);
    GlobalUse use = use_of(&effects, param->global);
    arena_destroy(scratch);
    bool misses_change = changes && use.is_read;
    if (misses_change || (use.writing >= WRITTEN_UNSEEN && mode == MODE_FORWARD))
        refuse(
            differ, misses_change ? use.read_at : use.written_at,
            format_string(differ->scratch,
                          "the rule '%s' shares the global '%s' with the differentiated code, which is not supported",
                          rule->name, param->global->name),
            "pass the value as a parameter");
}

void check_shared_globals(Differ *differ, const Prepared *root, Mode mode)
{
    FOR_EACH (i, root->function->params) {
        const Param *param = &root->function->params.items[i];
        if (!param->global || param->global == differ->discarded)
            continue;
        FOR_EACH (k, root->rules)
            check_rule(differ, root->rules.items[k], param, mode);
        FOR_EACH (k, root->unread_calls)
            check_unread_global(differ, root->unread_calls.items[k], param->global);
    }
}
