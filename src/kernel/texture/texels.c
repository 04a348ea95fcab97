/* Loads and stores of single texels, and the accessors of a texture's twin.
 *
 * A load stays as it is, and gains a term that is 0 and has the gradient of its texel. */
#include "kernel/access/cells.h"
#include "kernel/atomics/atomics.h"
#include "kernel/texture/texture.h"

Value *cloned_part(const Cloner *cloner, LookupPart part, Scalar scalar)
{
    Builder *builder = cloner->builder;
    return part.value ? build_swizzle(builder, as_scalar(builder, scalar, cloned(cloner, part.value)), part.lanes)
                      : NULL;
}

const Type *wide_texel(Texture texture)
{
    return type_with_scalar(texture.kernels->module->types, texture.handle->type->resource.texel, SCALAR_FLOAT);
}

typedef enum Action { ACTION_READ, ACTION_ADD, ACTION_WRITE, ACTION_TAKE } Action;

/* One of an accessor's rules, as it is built. */
typedef struct TwinAction {
    Texture texture;
    const Accessor *accessor;
    Values indices; /* of the texture, in an array of them */
    Values inputs;  /* after those */
    Action action;
    Value *value; /* NULL unless it is added or written */
} TwinAction;

static TwinAction twin_action(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    Values indices = {inputs.items, accessor->global->memory->rank, 0};
    Texture texture = {kernels, builder, .handle = build_place(builder, (Access){accessor->global, indices})};
    return (TwinAction){texture, accessor, indices, .inputs = values_from(inputs, indices.count)};
}

static Value *act_on_cell(const TwinAction *act, Cell cell, Value *value)
{
    Kernels *kernels = act->texture.kernels;
    Builder *builder = act->texture.builder;
    switch (act->action) {
    case ACTION_READ: return read_cell(kernels, builder, cell);
    case ACTION_TAKE: return take_from_cell(kernels, builder, cell, act->accessor->sharing);
    case ACTION_ADD: add_to_cell(kernels, builder, cell, value, act->accessor->sharing); break;
    case ACTION_WRITE: write_cell(kernels, builder, cell, value); break;
    }
    return zero(builder->module, cell.type);
}

/* The twin has a vector for each texel, perhaps of fewer lanes, or else a float for each lane. */
static Value *act_on_number(const TwinAction *act, Value *number)
{
    Builder *builder = act->texture.builder;
    Module *module = builder->module;
    Twin *twin = twin_of(act->accessor->global);
    const Type *buffer = bound_type(twin->global);
    uint32_t channels = act->accessor->global->memory->channels, width = without_block(buffer)->element->count;
    uint32_t step = width <= channels ? width : 1;
    Value *result = zero(module, wide_texel(act->texture));
    for (uint32_t first = 0; first < (step == 1 ? channels : step); first += step) {
        Lanes lanes = {(uint8_t)step, {(uint8_t)first, 1, 2, 3}};
        Value *lane = constant_int(module, first);
        Cell cell = {twin, .type = type_vector(module->types, SCALAR_FLOAT, step), .descriptor = act->indices};
        if (buffer->kind == TYPE_STRUCT)
            PUSH(module->arena, cell.path, constant_int(module, 0));
        Value *start = build2(builder, OP_MUL, constant_int(module, channels), number);
        PUSH(module->arena, cell.path, width == 1 ? build2(builder, OP_ADD, start, lane) : number);
        if (width > step)
            PUSH(module->arena, cell.path, lane);
        Value *part = act_on_cell(act, cell, act->value ? build_swizzle(builder, act->value, lanes) : NULL);
        result = build_set_lanes(builder, result, lanes, part);
    }
    return result;
}

static Value *unless_zero(Value *value)
{
    return value && !is_number(value, 0) ? value : NULL;
}

/* An accessor's variant: its inputs are a texel's number, or else a position, a level and a sample. */
enum { BY_POSITION, BY_NUMBER };

/* A texel outside the texture has no gradient. */
static Value *act_on_twin(TwinAction act, Action action, Value *value)
{
    Builder *builder = act.texture.builder;
    Value *const *x = act.inputs.items;
    act.action = action;
    act.value = value ? as_scalar(builder, SCALAR_FLOAT, value) : NULL;
    if (act.accessor->variant == BY_NUMBER)
        return act_on_number(&act, x[0]);
    Texel texel = {x[0], unless_zero(x[1]), unless_zero(x[2])};
    Inst *branch = build_inst(builder, OP_IF, VALUES(build_texel_exists(act.texture, texel)));
    builder_enter(builder, branch->regions[0]);
    Value *result = act_on_number(&act, build_texel_number(act.texture, texel));
    builder_leave(builder);
    return add_if_result(builder->module, branch, result, zero(builder->module, result->type));
}

static Value *term_tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangent)
{
    return act_on_twin(twin_action(kernels, builder, accessor, inputs), ACTION_READ, tangent);
}

static Value *term_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                            Value *gradient)
{
    return act_on_twin(twin_action(kernels, builder, accessor, inputs), ACTION_ADD, gradient);
}

static Value *run_store(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    TwinAction act = twin_action(kernels, builder, accessor, inputs);
    Value *image = act.texture.handle, *const *x = act.inputs.items;
    Values operands = image->type->resource.is_multisampled ? VALUES(image, x[0], x[2], LAST(inputs))
                                                            : VALUES(image, x[0], LAST(inputs));
    return build_built_in(builder, BUILT_IN_STORE_TEXEL, NULL, operands);
}

static Value *store_tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangent)
{
    return act_on_twin(twin_action(kernels, builder, accessor, inputs), ACTION_WRITE, tangent);
}

static Value *store_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                             Value *gradient)
{
    return build_convert(builder, LAST(inputs)->type,
                         act_on_twin(twin_action(kernels, builder, accessor, inputs), ACTION_TAKE, gradient));
}

static Value *sum_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *gradient)
{
    return build_convert(builder, LAST(inputs)->type, term_tangent(kernels, builder, accessor, inputs, gradient));
}

/* These two do the twin's part of an atomic, which stays beside them. */
static const AccessorKind SUM = {give_zero, term_gradient, sum_gradient, .only_adds = false};
static const AccessorKind EXCHANGE = {give_zero, store_tangent, store_gradient, .only_adds = false};
static const AccessorKind TERM = {give_zero, term_tangent, term_gradient, .only_adds = true};
static const AccessorKind STORE = {run_store, store_tangent, store_gradient, .only_adds = false};

static Value *call_on_texture(Texture texture, Accessor accessor, Values inputs)
{
    Kernels *kernels = texture.kernels;
    Access access = texture_access(kernels, texture.handle);
    FOR_EACH (i, inputs)
        PUSH(kernels->arena, access.path, inputs.items[i] ? inputs.items[i] : constant_int(kernels->module, 0));
    accessor.global = access.global;
    note_twin_use(kernels, twin_of(access.global),
                  accessor.kind == &SUM ? kernels->has_forward
                                        : kernels->has_backward && accessor.sharing != SHARING_NONE);
    return call_accessor(kernels, texture.builder, accessor, access.path);
}

static Value *build_term(Texture texture, int variant, Values inputs)
{
    return call_on_texture(
        texture, (Accessor){&TERM, .sharing = SHARING_SOME, .variant = variant, .result = wide_texel(texture)}, inputs);
}

Value *build_twin_term(Texture texture, Value *number)
{
    return build_term(texture, BY_NUMBER, VALUES(number));
}

/* `texture[position]`, perhaps with a lane after it. */
static TexelUse indexed_use(const Inst *inst)
{
    const Inst *element = defined_by(inst->operands.items[0], OP_ELEMENT);
    const Inst *outer = element && inst->op == OP_LOAD ? defined_by(element->operands.items[0], OP_ELEMENT) : NULL;
    if (!element || inst->lanes.count)
        return (TexelUse){0};
    Value *const *x = (outer ? outer : element)->operands.items;
    return (TexelUse){x[0],
                      {x[1], {(uint8_t)size_lanes(x[0]->type), {0, 1, 2}}},
                      .lane = outer ? element->operands.items[1] : NULL,
                      .stored = inst->op == OP_STORE ? inst->operands.items[1] : NULL};
}

static TexelUse called_use(Kernels *kernels, const Inst *inst)
{
    Lookup lookup = lookup_of(kernels->module, inst);
    if (built_in_info(lookup.built_in)->rule != RULE_TEXEL)
        return (TexelUse){0};
    return (TexelUse){lookup.texture, lookup.coordinates, lookup.offset,
                      lookup.level,   lookup.sample,      .stored = lookup.stored};
}

static TexelUse use_of_kind(Kernels *kernels, const Inst *inst, bool has_floats)
{
    TexelUse use = inst->op == OP_LOAD || inst->op == OP_STORE ? indexed_use(inst) : called_use(kernels, inst);
    bool is_of_kind = use.handle && type_is_texture(use.handle->type) &&
                      type_is_float(use.handle->type->resource.texel) == has_floats;
    return is_of_kind ? use : (TexelUse){0};
}

TexelUse texel_use(Kernels *kernels, const Inst *inst)
{
    return use_of_kind(kernels, inst, true);
}

TexelUse integer_texel_use(Kernels *kernels, const Inst *inst)
{
    return use_of_kind(kernels, inst, false);
}

Texture cloned_texture(Kernels *kernels, const Cloner *cloner, Value *handle)
{
    return (Texture){kernels, cloner->builder, .handle = cloned(cloner, handle)};
}

Texel cloned_texel(Texture texture, const Cloner *cloner, TexelUse use)
{
    Value *position = cloned_part(cloner, use.position, SCALAR_INT),
          *offset = cloned_part(cloner, use.offset, SCALAR_INT);
    if (offset) {
        Value *no_layer = position->type != offset->type ? constant_int(texture.kernels->module, 0) : NULL;
        position = build2(texture.builder, OP_ADD, position, build_vector(texture, VALUES(offset, no_layer)));
    }
    return (Texel){position, unless_zero(cloned_part(cloner, use.level, SCALAR_INT)),
                   unless_zero(cloned_part(cloner, use.sample, SCALAR_INT))};
}

static void expose_load(Texture texture, Cloner *cloner, Inst *inst, TexelUse use)
{
    Builder *builder = cloner->builder;
    Texel texel = cloned_texel(texture, cloner, use);
    clone_inst(cloner, inst);
    Value *loaded = cloned(cloner, inst->results.items[0]);
    Value *term = build_term(texture, BY_POSITION, VALUES(texel.position, texel.level, texel.sample));
    if (use.lane)
        term = build_extract(builder, term, VALUES(cloned(cloner, use.lane)));
    bind_value(cloner, inst->results.items[0],
               build2(builder, OP_ADD, loaded, build_convert(builder, loaded->type, term)));
}

static void expose_atomic(Exposer *exposer, Inst *inst)
{
    Cloner *cloner = &exposer->cloner;
    Builder *builder = cloner->builder;
    bool is_sum = built_in_of(inst) == BUILT_IN_ATOMIC_ADD, has_floats = type_is_float(LAST(inst->operands)->type);
    const Inst *indexing = inst->callee->params.items[0].is_place ? inst->operands.items[0]->inst : inst;
    Value *const *x = indexing->operands.items;
    if (!has_floats || has_used_result(inst) || !type_is_texture(x[0]->type) || x[0]->type->resource.is_multisampled ||
        (!is_sum && built_in_of(inst) != BUILT_IN_ATOMIC_EXCHANGE)) {
        if (!adds_integers(inst))
            refuse_atomic(exposer->kernels, exposer->addresses.uniformity.kernel, inst);
        clone_inst(cloner, inst);
        return;
    }
    Texture texture = cloned_texture(exposer->kernels, cloner, x[0]);
    Values operands = cloned_all(cloner, inst->operands);
    Value *texel = build_splat(builder, x[0]->type->resource.texel, LAST(operands));
    call_on_texture(texture, (Accessor){is_sum ? &SUM : &EXCHANGE, .sharing = SHARING_SOME},
                    VALUES(as_scalar(builder, SCALAR_INT, cloned(cloner, x[1])), NULL, NULL, texel));
    LAST(operands) = build1(builder, OP_DETACH, LAST(operands));
    bind_values(cloner, inst->results, build_call(builder, inst->callee, operands));
}

bool expose_texel(Exposer *exposer, Inst *inst)
{
    Kernels *kernels = exposer->kernels;
    Cloner *cloner = &exposer->cloner;
    const Global *changed = is_atomic(inst) ? written_global(kernels->arena, inst) : NULL;
    if (twin_of(changed) && type_is_texture(bound_type(changed))) {
        expose_atomic(exposer, inst);
        return true;
    }
    TexelUse use = texel_use(kernels, inst);
    if (!use.handle || !twin_of(texture_access(kernels, use.handle).global))
        return false;
    Texture texture = cloned_texture(kernels, cloner, use.handle);
    if (!use.stored) {
        expose_load(texture, cloner, inst, use);
        return true;
    }
    Texel texel = cloned_texel(texture, cloner, use);
    Value *stored = as_scalar(cloner->builder, use.handle->type->resource.texel->scalar, cloned(cloner, use.stored));
    call_on_texture(texture, (Accessor){&STORE, .sharing = store_sharing(&exposer->addresses, inst)},
                    VALUES(texel.position, NULL, texel.sample, stored));
    return true;
}
