/* Work on a whole array of group memory, shared out among the threads: each has every so-many-th element. */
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
static const Formula *turn_count(Module *module, const Kernel *kernel, const Type *type)
{
    const Formula *one = formula_uint(module, 1), *last = formula2(module, OP_SUB, element_count(module, type), one);
    if (last->kind == FORMULA_NUMBER && !last->usual)
        return one;
    return formula2(module, OP_ADD, formula2(module, OP_DIV, last, kernel->threads), one);
}

const Type *snapshot_type(Kernels *kernels, const Kernel *kernel, const Global *array)
{
    Module *module = kernels->module;
    const char *stem = format_string(kernels->arena, "%s_per_thread", array->stem);
    const Type *cells = array_of_formula(module, innermost(array->type), turn_count(module, kernel, array->type), stem);
    Key key = KEY(module->context, intern(module->context, "GroupShare"), cells);
    if (!map_get(&kernels->made, key)) {
        Field *field = NEW(kernels->arena, Field);
        *field = (Field){intern(module->context, "cells"), cells, true};
        Type *type = type_struct(module->types, intern(module->context, "GroupShare"), field, 1);
        type->generated = true;
        map_put(&kernels->made, key, type);
    }
    return map_get(&kernels->made, key);
}

Share open_share(Kernels *kernels, Builder *builder, const Kernel *kernel, Global *array, Value *thread)
{
    Module *module = kernels->module;
    const Formula *count = element_count(module, array->type), *threads = kernel->threads;
    Value *turns = build_formula(builder, turn_count(module, kernel, array->type));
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

void close_share(Builder *builder)
{
    builder_leave(builder);
    builder_leave(builder);
}

/* `builder->module` is NULL where the function has been made before. */
static Function *array_function(Kernels *kernels, const Kernel *kernel, const GroupArray *array, const char *verb,
                                const Type *result, Values inputs, Builder *builder)
{
    Key key = KEY(kernels->module->context, intern(kernels->module->context, verb), array);
    Function *function = map_get(&kernels->made, key);
    *builder = (Builder){0};
    if (function)
        return function;
    function = open_function(kernels, builder, format_string(kernels->arena, "%s_%s", verb, array->global->stem),
                             result, inputs);
    function->params.items[0].name = function->body->params.items[0]->name = intern(kernels->module->context, "thread");
    function->span = kernel->entry->span;
    map_put(&kernels->made, key, function);
    return function;
}

Value *build_capture(Kernels *kernels, Builder *builder, const Kernel *kernel, const GroupArray *array)
{
    Module *module = kernels->module;
    Builder inside;
    Value *thread = build_thread_number(builder, kernel);
    Function *function = array_function(kernels, kernel, array, "save", array->snapshot, VALUES(thread), &inside);
    if (inside.module) {
        Name name = intern(module->context, "share");
        Share share = open_share(kernels, &inside, kernel, array->global, function->body->params.items[0]);
        Value *carried = name_value(add_carried(module, share.loop, undefined(module, array->snapshot)), name, true);
        Value *saved = build_insert(&inside, carried, VALUES(constant_int(module, 0), share.turn),
                                    build_load(&inside, build_place(&inside, share.access)));
        set_next(carried, add_if_result(module, share.branch, saved, carried));
        close_share(&inside);
        PUSH(module->arena, function->body->yields, name_value(carried_result(carried), name, true));
        function->is_derived = true;
        simplify(module, function, "saving group memory");
        function->output.comment = "This thread's share of the array, for the backward sweep to put back.";
    }
    return build_call(builder, function, VALUES(thread)).items[0];
}

void build_restore(Kernels *kernels, Builder *builder, const Kernel *kernel, const GroupArray *array, Value *snapshot)
{
    Builder inside;
    Values inputs = VALUES(build_thread_number(builder, kernel), snapshot);
    Function *function = array_function(kernels, kernel, array, "restore", NULL, inputs, &inside);
    if (inside.module) {
        function->params.items[1].name = function->body->params.items[1]->name =
            intern(kernels->module->context, "share");
        Share share = open_share(kernels, &inside, kernel, array->global, function->body->params.items[0]);
        Value *saved = build_extract(&inside, function->body->params.items[1],
                                     VALUES(constant_int(kernels->module, 0), share.turn));
        build_store(&inside, build_place(&inside, share.access), saved);
        close_share(&inside);
        simplify(kernels->module, function, "restoring group memory");
        function->output.comment = "Puts back what this thread saved.";
    }
    build_barrier(builder);
    build_call(builder, function, inputs);
    build_barrier(builder);
}

void build_clear_twins(Kernels *kernels, Builder *builder, const Group *group)
{
    FOR_EACH (i, group->arrays) {
        const Twin *twin = twin_of(group->arrays.items[i]->global);
        if (!twin || !twin->is_used)
            continue;
        Share share = open_share(kernels, builder, group->kernel, declared_global(kernels, twin),
                                 build_thread_number(builder, group->kernel));
        Value *place = build_place(builder, share.access);
        build_store(builder, place, zero(kernels->module, place->type));
        close_share(builder);
    }
    build_barrier(builder);
}
