/* Vulkan must see which descriptor each access uses. So a function that takes or gives a resource is inlined, and a
 * resource that comes out of a struct is traced back to where it went in. In the struct it is then a mere number. */
#include "back/spirv/writer.h"
#include "ir/clone.h"
#include "opt/simplify.h"

typedef struct Trace {
    Arena *arena;
    Table seen; /* from a value that joins others to the last path that was followed through it */
    Value *origin;
    bool is_lost;
} Trace;

static bool passes_resources(const Function *function)
{
    FOR_EACH (i, function->params)
        if (type_contains(function->params.items[i].type, TYPE_RESOURCE))
            return true;
    return type_contains(function->result, TYPE_RESOURCE);
}

static bool is_inlined(const Inst *inst)
{
    return inst->op == OP_CALL && inst->callee->body && (inst->callee->is_built_in || passes_resources(inst->callee));
}

static void inline_call(Cloner *cloner, Inst *inst)
{
    if (is_inlined(inst))
        bind_values(cloner, inst->results,
                    inline_region(cloner->builder, inst->callee->body, cloned_all(cloner, inst->operands)));
    else
        clone_inst(cloner, inst);
}

static void trace_part(Trace *trace, Value *whole, Values path);

static void trace_both(Trace *trace, Value *joined, Value *first, Value *second, Values path)
{
    Value **earlier = table_get(&trace->seen, joined->serial);
    table_put(&trace->seen, joined->serial, path.items);
    trace->is_lost |= earlier && earlier != path.items;
    if (earlier)
        return;
    trace_part(trace, first, path);
    trace_part(trace, second, path);
}

static void trace_insert(Trace *trace, const Inst *insert, Values path)
{
    Values changed = values_from(insert->operands, 2);
    bool is_elsewhere = false, is_known = true;
    for (size_t i = 0; i < changed.count && i < path.count && !is_elsewhere; i++) {
        is_known &= changed.items[i]->kind == VALUE_CONSTANT;
        is_elsewhere = changed.items[i]->kind == VALUE_CONSTANT && changed.items[i] != path.items[i];
    }
    trace->is_lost |= !is_elsewhere && !is_known;
    trace_part(trace, insert->operands.items[!is_elsewhere], is_elsewhere ? path : values_from(path, changed.count));
}

static Values longer_path(Trace *trace, const Inst *extract, Values path)
{
    Values longer = values_copy(trace->arena, values_from(extract->operands, 1));
    FOR_EACH (i, path)
        PUSH(trace->arena, longer, path.items[i]);
    FOR_EACH (i, longer)
        trace->is_lost |= longer.items[i]->kind != VALUE_CONSTANT;
    return longer;
}

static void trace_part(Trace *trace, Value *whole, Values path)
{
    if (trace->is_lost || !value_region(whole))
        return;
    const Inst *inst = whole->kind == VALUE_RESULT ? whole->inst : NULL;
    Value *const *x = inst ? inst->operands.items : NULL;
    if (inst && inst->op == OP_EXTRACT && !is_place(x[0])) {
        trace_part(trace, x[0], longer_path(trace, inst, path));
    } else if (!path.count) {
        trace->is_lost |= trace->origin && trace->origin != whole;
        trace->origin = whole;
    } else if (!inst && whole->region->owner) {
        trace_both(trace, whole, carried_first(whole), carried_next(whole), path);
    } else if (inst && inst->op == OP_LOOP) {
        trace_part(trace, inst->regions[0]->params.items[whole->index + 1], path);
    } else if (inst && inst->op == OP_IF) {
        trace_both(trace, whole, inst->regions[0]->yields.items[whole->index],
                   inst->regions[1]->yields.items[whole->index], path);
    } else if (inst && inst->op == OP_CONSTRUCT && (uint64_t)path.items[0]->number.integer < inst->operands.count) {
        trace_part(trace, x[path.items[0]->number.integer], values_from(path, 1));
    } else if (inst && inst->op == OP_INSERT) {
        trace_insert(trace, inst, path);
    } else {
        trace->is_lost = true;
    }
}

/* Whether it found any. */
static bool trace_resources(Arena *arena, const Function *function)
{
    bool found = false;
    FOR_NESTED (inst, function->body) {
        if (inst->op != OP_EXTRACT || inst->results.items[0]->type->kind != TYPE_RESOURCE ||
            is_place(inst->operands.items[0]))
            continue;
        Trace trace = {arena, .seen = table_in(arena)};
        trace_part(&trace, inst->results.items[0], NO_VALUES);
        if (trace.is_lost || !trace.origin || !region_within(inst->parent, value_region(trace.origin)))
            continue;
        inst->op = OP_DETACH; /* which folds to its operand */
        inst->operands = values_copy(arena, VALUES(trace.origin));
        found = true;
    }
    return found;
}

void expose_resources(Module *module, Function *function)
{
    bool inlines = false;
    FOR_NESTED (inst, function->body)
        inlines |= is_inlined(inst);
    if (inlines)
        rewrite_body(module, function, &(Cloner){.visit = inline_call});
    do
        simplify(module, function, "reading the output");
    while (trace_resources(module->arena, function));
}
