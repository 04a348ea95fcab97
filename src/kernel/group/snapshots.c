/* Work on all of group memory, shared out among the threads: each has every so-many-th element of each array. */
#include "base/key.h"
#include "ir/formula.h"
#include "kernel/access/cells.h"
#include "kernel/group/group.h"
#include "opt/simplify.h"

/* Of an array of arrays, those of the innermost. */
static const Formula *element_count(Module *module, const Type *type)
{
    return type->kind == TYPE_ARRAY
               ? formula2(module, OP_MUL, length_formula(module, type), element_count(module, type->element))
               : formula_uint(module, 1);
}

/* The most elements of it that a thread has. */
static const Formula *turn_count(Module *module, const Group *group, const Type *type)
{
    const Formula *one = formula_uint(module, 1), *last = formula2(module, OP_SUB, element_count(module, type), one);
    if (last->kind == FORMULA_NUMBER && !last->usual)
        return one;
    return formula2(module, OP_ADD, formula2(module, OP_DIV, last, group->kernel->threads), one);
}

const Type *snapshot_type(Kernels *kernels, const Group *group)
{
    Module *module = kernels->module;
    if (!group->arrays.count)
        return scalar_type(kernels, SCALAR_INT);
    Field *fields = NEW_ARRAY(kernels->arena, Field, group->arrays.count);
    FOR_EACH (i, group->arrays) {
        const Global *array = group->arrays.items[i];
        const char *stem = format_string(kernels->arena, "%s_per_thread", array->stem);
        fields[i] = (Field){
            array->stem, array_of_formula(module, innermost(array->type), turn_count(module, group, array->type), stem),
            true};
    }
    Type *type =
        type_struct(module->types, intern(module->context, "GroupShare"), fields, (uint32_t)group->arrays.count);
    type->generated = true;
    return type;
}

/* One element of a thread's share of an array. The builder is inside a loop over them. */
typedef struct Share {
    Inst *loop, *branch;
    Value *turn;
    Access access;
} Share;

static Share open_share(Kernels *kernels, Builder *builder, const Group *group, Global *array, Value *thread)
{
    Module *module = kernels->module;
    const Formula *count = element_count(module, array->type), *threads = group->kernel->threads;
    Value *turns = build_formula(builder, turn_count(module, group, array->type));
    Share share = {build_loop(builder, zero(module, thread->type), (Counter){OP_LESS, 1}, turns),
                   .access = {.global = array}};
    share.turn = share.loop->regions[0]->params.items[0];
    builder_enter(builder, share.loop->regions[0]);
    Value *number =
        build2(builder, OP_ADD, build2(builder, OP_MUL, build_formula(builder, threads), share.turn), thread);
    name_value(number, intern(module->context, "element"), false);
    const Formula *rest = formula2(module, OP_REM, count, threads);
    Value *exists = rest->kind != FORMULA_NUMBER || rest->usual
                        ? build2(builder, OP_LESS, number, build_formula(builder, count))
                        : constant_bool(module, true);
    share.branch = build_inst(builder, OP_IF, VALUES(exists));
    builder_enter(builder, share.branch->regions[0]);
    for (const Type *type = array->type; type->kind == TYPE_ARRAY; type = type->element) {
        Value *index = build2(builder, OP_DIV, number, build_formula(builder, element_count(module, type->element)));
        if (type != array->type)
            index = build2(builder, OP_REM, index, build_formula(builder, length_formula(module, type)));
        PUSH(module->arena, share.access.path, index);
    }
    return share;
}

static void close_share(Builder *builder)
{
    builder_leave(builder);
    builder_leave(builder);
}

static Value *thread_number(Builder *builder, const Group *group, const Function *within)
{
    FOR_EACH (i, within->params)
        if (group->kernel->roles[i] == ROLE_GROUP_INDEX)
            return as_scalar(builder, SCALAR_UINT, within->body->params.items[i]);
    return build_system_number(builder, BUILT_IN_GROUP_INDEX);
}

/* `builder->module` is NULL where the function has been made before. */
static Function *group_function(Kernels *kernels, const Group *group, const char *stem, const Type *result,
                                Values inputs, Builder *builder)
{
    Key key = KEY(kernels->module->context, intern(kernels->module->context, stem), group);
    Function *function = map_get(&kernels->made, key);
    *builder = (Builder){0};
    if (function)
        return function;
    function = open_function(kernels, builder, stem, result, inputs);
    function->params.items[0].name = function->body->params.items[0]->name = intern(kernels->module->context, "thread");
    function->span = group->kernel->entry->span;
    function->summarized = true;
    map_put(&kernels->made, key, function);
    return function;
}

Value *build_capture(Kernels *kernels, Builder *builder, const Group *group, const Function *within)
{
    Module *module = kernels->module;
    if (!group->arrays.count)
        return constant_int(module, 0);
    Builder inside;
    Value *thread = thread_number(builder, group, within);
    Function *function = group_function(kernels, group, "save_group_memory", group->snapshot, VALUES(thread), &inside);
    if (inside.module) {
        Value *snapshot = undefined(module, group->snapshot);
        FOR_EACH (i, group->arrays) {
            Share share = open_share(kernels, &inside, group, group->arrays.items[i], function->body->params.items[0]);
            Value *carried =
                name_value(add_carried(module, share.loop, snapshot), intern(module->context, "share"), true);
            Value *saved = build_insert(&inside, carried, VALUES(constant_int(module, (int64_t)i), share.turn),
                                        build_load(&inside, build_place(&inside, share.access)));
            set_next(carried, add_if_result(module, share.branch, saved, carried));
            close_share(&inside);
            snapshot = carried_result(carried);
        }
        build_barrier(&inside);
        PUSH(module->arena, function->body->yields, name_value(snapshot, intern(module->context, "share"), true));
        function->is_derived = true;
        simplify(module, function, "saving group memory");
        /* Its barrier matters only to its own loads, so an unused call can go. */
        function->effects = EFFECT_READS;
        function->output.comment = "This thread's share of group memory, for the backward sweep to put back.";
    }
    return build_call(builder, function, VALUES(thread)).items[0];
}

void build_restore(Kernels *kernels, Builder *builder, const Group *group, const Function *within, Value *snapshot)
{
    if (!group->arrays.count)
        return;
    Builder inside;
    Values inputs = VALUES(thread_number(builder, group, within), snapshot);
    Function *function = group_function(kernels, group, "restore_group_memory", NULL, inputs, &inside);
    if (inside.module) {
        build_barrier(&inside);
        FOR_EACH (i, group->arrays) {
            Share share = open_share(kernels, &inside, group, group->arrays.items[i], function->body->params.items[0]);
            Value *saved = build_extract(&inside, function->body->params.items[1],
                                         VALUES(constant_int(kernels->module, (int64_t)i), share.turn));
            build_store(&inside, build_place(&inside, share.access), saved);
            close_share(&inside);
        }
        build_barrier(&inside);
        simplify(kernels->module, function, "restoring group memory");
        function->output.comment = "Puts back what each thread saved.";
    }
    build_call(builder, function, inputs);
}

void build_clear_twins(Kernels *kernels, Builder *builder, const Group *group, const Function *within)
{
    bool has_twin = false;
    FOR_EACH (i, group->arrays) {
        const Twin *twin = twin_of(group->arrays.items[i]);
        if (!twin || !twin->is_used)
            continue;
        has_twin = true;
        Share share =
            open_share(kernels, builder, group, declared_global(kernels, twin), thread_number(builder, group, within));
        Value *place = build_place(builder, share.access);
        build_store(builder, place, zero(kernels->module, place->type));
        close_share(builder);
    }
    if (has_twin)
        build_barrier(builder);
}
