/* Loads, stores and atomic sums on memory that has a twin, and on group memory.
 *
 * Forward, the twin is read and written along. Backward, a load adds to the twin, a store takes its gradient from
 * there and leaves 0, and an atomic sum only reads it. */
#include "ir/formula.h"
#include "kernel/access/cells.h"
#include "kernel/atomics/atomics.h"
#include "kernel/group/group.h"

/* The inputs are a snapshot or chain where there is a Group, then the path, then any value. */
static Access access_in(const Accessor *accessor, Values inputs, bool has_value)
{
    Values path = values_from(inputs, accessor->group != NULL);
    path.count -= has_value;
    return (Access){accessor->global, path};
}

static Value *run_load(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    Access access = access_in(accessor, inputs, false);
    Value *value = accessor->group ? build_group_load(kernels, builder, inputs.items[0], access)
                                   : build_load(builder, build_place(builder, access));
    return build_convert(builder, accessor->result, value);
}

static Value *load_tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangent)
{
    (void)tangent;
    return read_cell(kernels, builder, cell_for(builder, access_in(accessor, inputs, false), accessor->result));
}

/* Enters the side of an IF where threads may share the cell. NULL, and no IF, where the shader has no test for that. */
static Inst *open_shared_side(Builder *builder, const Accessor *accessor)
{
    if (!accessor->ownership_test)
        return NULL;
    Value *is_alone = build_call(builder, accessor->ownership_test, NO_VALUES).items[0];
    Inst *branch =
        build_inst(builder, OP_IF, VALUES(name_value(is_alone, intern(builder->module->context, "is_alone"), false)));
    builder_enter(builder, branch->regions[1]);
    return branch;
}

static Value *load_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                            Value *gradient)
{
    Cell cell = cell_for(builder, access_in(accessor, inputs, false), accessor->result);
    const Inst *branch = open_shared_side(builder, accessor);
    add_to_cell(kernels, builder, cell, gradient, accessor->sharing);
    if (branch) {
        builder_enter(builder, branch->regions[0]);
        add_to_cell(kernels, builder, cell, gradient, SHARING_NONE);
        builder_leave(builder);
    }
    return NULL;
}

static Value *run_store(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    Access access = access_in(accessor, inputs, true);
    if (accessor->group)
        return build_group_store(kernels, builder, inputs.items[0], access, LAST(inputs), accessor->callee);
    Value *place = build_place(builder, access);
    if (accessor->callee)
        build_call(builder, accessor->callee, VALUES(place, LAST(inputs)));
    else
        build_store(builder, place, build_convert(builder, place->type, LAST(inputs)));
    return NULL;
}

static bool is_sum(const Function *atomic)
{
    return atomic && atomic->built_in == BUILT_IN_ATOMIC_ADD;
}

static Value *store_tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangent)
{
    Cell cell = cell_for(builder, access_in(accessor, inputs, true), tangent->type);
    if (is_sum(accessor->callee))
        add_to_cell(kernels, builder, cell, tangent, SHARING_SOME);
    else
        write_cell(kernels, builder, cell, tangent);
    return NULL;
}

static Value *store_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                             Value *gradient)
{
    (void)gradient;
    Cell cell = cell_for(builder, access_in(accessor, inputs, true), LAST(inputs)->type);
    if (is_sum(accessor->callee))
        return read_cell(kernels, builder, cell);
    Inst *branch = open_shared_side(builder, accessor);
    Value *shared = take_from_cell(kernels, builder, cell, accessor->sharing);
    if (!branch)
        return shared;
    builder_enter(builder, branch->regions[0]);
    Value *own = take_from_cell(kernels, builder, cell, SHARING_NONE);
    builder_leave(builder);
    return add_if_result(builder->module, branch, own, shared);
}

static const AccessorKind LOAD = {run_load, load_tangent, load_gradient, .only_adds = true};
static const AccessorKind STORE = {run_store, store_tangent, store_gradient, .stores = true};

static Values joined(Arena *arena, Value *first, Values path, Value *last)
{
    Values all = {0};
    for (size_t i = 0; i < path.count + 2; i++) {
        Value *value = !i ? first : i <= path.count ? path.items[i - 1] : last;
        if (value)
            PUSH(arena, all, value);
    }
    return all;
}

/* One access of the source, as it is taken apart. */
typedef struct SourceAccess {
    Exposer *exposer;
    const Inst *inst;
    Sharing sharing;
    Group *group;
    Function *ownership_test;
} SourceAccess;

static bool has_gradient(const SourceAccess *use, Access access, const Type *type)
{
    const Kernels *kernels = use->exposer->kernels;
    return twin_of(access.global) && type_differential(kernels->module->types, type) &&
           (type_is_texture(access.global->type) || type_of_cell(kernels, access)) && !is_in_no_diff_field(access);
}

/* A twin may hold a matrix by columns, so it goes number by number. */
static bool is_leaf(const Type *type, bool in_matrix)
{
    return type->kind == TYPE_SCALAR || (type->kind == TYPE_VECTOR && !in_matrix);
}

static Access step_into(const SourceAccess *use, Access access, Value *step)
{
    return (Access){access.global, joined(use->exposer->kernels->arena, NULL, access.path, step)};
}

static Value *load_leaf(const SourceAccess *use, Access access, const Type *type, bool carries)
{
    Kernels *kernels = use->exposer->kernels;
    Builder *builder = use->exposer->cloner.builder;
    Value *snapshot = use->group ? snapshot_for_load(use->exposer, access.global) : NULL;
    if (!carries)
        return snapshot ? build_group_load(kernels, builder, snapshot, access)
                        : build_load(builder, build_place(builder, access));
    note_twin_use(kernels, twin_of(access.global), kernels->has_backward && use->sharing != SHARING_NONE);
    /* The gradients of halves are summed as floats. */
    const Type *wide =
        type->scalar == SCALAR_HALF ? type_with_scalar(kernels->module->types, type, SCALAR_FLOAT) : type;
    Accessor accessor = {
        &LOAD, access.global, .sharing = use->sharing, use->ownership_test, .group = use->group, .result = wide};
    return build_convert(
        builder, type, call_accessor(kernels, builder, accessor, joined(kernels->arena, snapshot, access.path, NULL)));
}

static Value *load_parts(const SourceAccess *use, Access access, const Type *type, bool in_matrix, bool no_diff)
{
    Builder *builder = use->exposer->cloner.builder;
    Module *module = builder->module;
    bool carries = !no_diff && has_gradient(use, access, type);
    if (!carries || is_leaf(type, in_matrix))
        return load_leaf(use, access, type, carries);
    if (type->kind == TYPE_ARRAY) {
        Inst *loop = build_loop(builder, constant_int(module, 0), (Counter){OP_LESS, 1}, build_length(builder, type));
        Value *index = loop->regions[0]->params.items[0], *cells = add_carried(module, loop, undefined(module, type));
        builder_enter(builder, loop->regions[0]);
        set_next(cells, build_insert(builder, cells, VALUES(index),
                                     load_parts(use, step_into(use, access, index), type->element, false, false)));
        builder_leave(builder);
        return carried_result(cells);
    }
    Values parts = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        Value *part = load_parts(use, step_into(use, access, constant_int(module, i)), type_part(type, i),
                                 type->kind == TYPE_MATRIX, type->kind == TYPE_STRUCT && type->fields[i].no_diff);
        if (type->kind == TYPE_STRUCT && defined_by(part, OP_CALL))
            part->name = intern_format(module->context, "%s_%s", access.global->stem, type->fields[i].name);
        PUSH(module->arena, parts, part);
    }
    return build_construct(builder, type, parts);
}

static void store_leaf(const SourceAccess *use, Access access, Value *value, bool carries)
{
    Kernels *kernels = use->exposer->kernels;
    Builder *builder = use->exposer->cloner.builder;
    Function *atomic = use->inst->op == OP_CALL ? use->inst->callee : NULL;
    Value *chain = use->group ? chain_for_store(use->exposer, access.global) : NULL;
    if (carries) {
        /* The accessor narrows a float itself, so that the gradient stays one. */
        const Inst *narrowing =
            value->type->scalar == SCALAR_HALF && !chain && !atomic ? defined_by(value, OP_CONVERT) : NULL;
        if (narrowing && narrowing->operands.items[0]->type->scalar == SCALAR_FLOAT)
            value = narrowing->operands.items[0];
        note_twin_use(kernels, twin_of(access.global),
                      is_sum(atomic) ? kernels->has_forward : kernels->has_backward && use->sharing != SHARING_NONE);
        chain = call_accessor(kernels, builder,
                              (Accessor){&STORE, access.global, atomic, use->sharing, use->ownership_test,
                                         .is_unordered = is_marked(&use->exposer->unordered_stores, use->inst->serial),
                                         .group = use->group, .result = chain ? chain->type : NULL},
                              joined(kernels->arena, chain, access.path, value));
    } else if (chain) {
        chain = build_group_store(kernels, builder, chain, access, value, atomic);
    } else {
        build_store(builder, build_place(builder, access), value);
    }
    if (chain)
        note_chain(use->exposer, access.global, chain);
}

static void store_parts(const SourceAccess *use, Access access, Value *value, bool in_matrix, bool no_diff)
{
    Builder *builder = use->exposer->cloner.builder;
    Module *module = builder->module;
    const Type *type = value->type;
    bool carries = !no_diff && has_gradient(use, access, type);
    if (!carries || is_leaf(type, in_matrix)) {
        store_leaf(use, access, value, carries);
    } else if (type->kind == TYPE_ARRAY && (!use->group || type->length)) {
        Inst *loop = build_loop(builder, constant_int(module, 0), (Counter){OP_LESS, 1}, build_length(builder, type));
        Value *index = loop->regions[0]->params.items[0];
        builder_enter(builder, loop->regions[0]);
        Value *element = build_extract(builder, value, VALUES(index));
        store_parts(use, step_into(use, access, index), element, false, false);
        builder_leave(builder);
    } else {
        for (uint32_t i = 0; i < type->count; i++) {
            Value *part = build_part(builder, value, i);
            store_parts(use, step_into(use, access, constant_int(module, i)), part, type->kind == TYPE_MATRIX,
                        type->kind == TYPE_STRUCT && type->fields[i].no_diff);
        }
    }
}

static bool is_in_matrix(const Value *place)
{
    return defined_by(place, OP_ELEMENT) && place->inst->operands.items[0]->type->kind == TYPE_MATRIX;
}

static void expose_atomic(const SourceAccess *use, Access access)
{
    Exposer *exposer = use->exposer;
    const Inst *inst = use->inst;
    bool carries = has_gradient(use, access, inst->operands.items[0]->type) && !is_in_no_diff_field(access) &&
                   !is_settled(exposer->kernels, inst);
    if (!carries && !use->group) {
        clone_inst(&exposer->cloner, (Inst *)inst);
        return;
    }
    bool has_rule = is_sum(inst->callee) || built_in_of(inst) == BUILT_IN_ATOMIC_EXCHANGE;
    const Kernel *kernel = exposer->addresses.uniformity.kernel;
    bool has_result = has_used_result(inst),
         is_refused = inst->operands.count != 2 || (carries && !has_rule) ||
                      (has_result && !(use->group && only_fills_group_memory(exposer->kernels->arena, inst)));
    if (is_refused)
        refuse_atomic(exposer->kernels, kernel, inst);
    store_leaf(use, access, cloned(&exposer->cloner, inst->operands.items[1]), carries);
    FOR_EACH (i, inst->results)
        bind_value(&exposer->cloner, inst->results.items[i],
                   has_result && !is_refused ? build_convert(exposer->cloner.builder, inst->results.items[i]->type,
                                                             chain_for_store(exposer, access.global))
                                             : zero(exposer->kernels->module, inst->results.items[i]->type));
}

static const Inst *part_taken(const Value *value)
{
    return defined_by(value, OP_EXTRACT) ? value->inst : defined_by(value, OP_SWIZZLE);
}

/* The same part of the floats that an accessor gave for some halves; NULL where they came from no accessor. */
static Value *before_narrowing(Builder *builder, const Value *halves)
{
    const Inst *part = part_taken(halves);
    if (!part)
        return defined_by(halves, OP_CONVERT) ? halves->inst->operands.items[0] : NULL;
    Values operands = values_copy(builder_scratch(builder), part->operands);
    operands.items[0] = before_narrowing(builder, operands.items[0]);
    const Type *type = type_with_scalar(builder->module->types, halves->type, SCALAR_FLOAT);
    return operands.items[0] ? build_op(builder, part->op, type, operands, part->lanes) : NULL;
}

/* A half that is widened as it was loaded is the accessor's own float, so its gradient is never cut to a half. */
static bool expose_widening(Exposer *exposer, const Inst *inst)
{
    const Value *source = inst->operands.items[0], *whole = source, *result = inst->results.items[0];
    while (part_taken(whole))
        whole = whole->inst->operands.items[0];
    if (source->type->scalar != SCALAR_HALF || !defined_by(whole, OP_LOAD))
        return false;
    Value *wide = before_narrowing(exposer->cloner.builder, cloned(&exposer->cloner, inst->operands.items[0]));
    if (wide)
        bind_value(&exposer->cloner, inst->results.items[0],
                   build_convert(exposer->cloner.builder, result->type, wide));
    return wide;
}

bool expose_access(Exposer *exposer, const Inst *inst)
{
    Kernels *kernels = exposer->kernels;
    Builder *builder = exposer->cloner.builder;
    if (inst->op == OP_CONVERT)
        return expose_widening(exposer, inst);
    bool is_on_place = is_atomic(inst) && inst->callee->params.items[0].is_place;
    if (inst->op != OP_LOAD && inst->op != OP_STORE && !is_on_place)
        return false;
    Access original = access_of(kernels->arena, inst->operands.items[0]);
    const Type *type = inst->operands.items[0]->type;
    SourceAccess use = {exposer, inst, SHARING_NONE, is_shared(original.global) ? exposer->group : NULL,
                        table_get(&exposer->addresses.tests, inst->serial)};
    if (type->kind == TYPE_RESOURCE || (!use.group && !has_gradient(&use, original, type)))
        return false;
    if (type_is_texture(bound_type(original.global)))
        return false;
    Access access = {original.global, cloned_all(&exposer->cloner, original.path)};
    bool in_matrix = is_in_matrix(inst->operands.items[0]), no_diff = is_in_no_diff_field(access);
    use.sharing = inst->op == OP_LOAD ? load_sharing(&exposer->addresses, inst, original.path)
                                      : store_sharing(&exposer->addresses, inst);
    if (is_on_place) {
        expose_atomic(&use, access);
    } else if (inst->op == OP_LOAD) {
        bind_value(&exposer->cloner, inst->results.items[0], load_parts(&use, access, type, in_matrix, no_diff));
    } else if (!inst->lanes.count) {
        store_parts(&use, access, cloned(&exposer->cloner, inst->operands.items[1]), in_matrix, no_diff);
    }
    for (uint32_t i = 0; i < inst->lanes.count; i++) {
        Value *lane = build_part(builder, cloned(&exposer->cloner, inst->operands.items[1]), i);
        Access own = type->kind == TYPE_SCALAR
                         ? access
                         : step_into(&use, access, constant_int(kernels->module, inst->lanes.at[i]));
        store_parts(&use, own, lane, false, no_diff);
    }
    return true;
}
