/* Loads and stores of single texels. A texture's twin is a buffer, row by row, slice by slice and level by level. */
#include "kernel/texture/texels.h"
#include "kernel/access/cells.h"
#include "kernel/exposer.h"

Texture texture_of(Kernels *kernels, Value *handle)
{
    Access access = access_of(kernels->arena, handle);
    const Type *type = handle->type;
    if (!access.global || access.path.count || !texture_dimensions(type) || !type_is_float(type->resource.texel))
        return (Texture){0};
    return (Texture){access.global, type->resource.kind == RESOURCE_COMBINED ? access.global : NULL,
                     texture_dimensions(type), type->resource.texel};
}

Value *cloned_part(const Cloner *cloner, LookupPart part, Scalar scalar)
{
    Builder *builder = cloner->builder;
    return part.value ? build_swizzle(builder, as_scalar(builder, scalar, cloned(cloner, part.value)), part.lanes)
                      : NULL;
}

Value *build_texture_size(Kernels *kernels, Builder *builder, Texture texture, Value *level)
{
    Module *module = kernels->module;
    Value *size =
        build_built_in(builder, BUILT_IN_TEXTURE_SIZE, type_vector(module->types, SCALAR_INT, texture.dimensions),
                       VALUES(build_handle(builder, texture.global)));
    name_value(size, intern(module->context, "size"), false);
    if (is_number(level, 0))
        return size;
    size = build2(builder, OP_MAX, build2(builder, OP_SHIFT_RIGHT, size, level), constant_int(module, 1));
    return name_value(size, intern(module->context, "level_size"), false);
}

bool can_count_levels(const Kernels *kernels)
{
    Dialect dialect = kernels->dialect;
    return kernels->is_hlsl || !dialect.version || (!dialect.es && dialect.version >= 430);
}

static Value *count_of_all_levels(Kernels *kernels, Builder *builder, Texture texture)
{
    Module *module = kernels->module;
    Value *size = build_texture_size(kernels, builder, texture, constant_int(module, 0));
    Value *longest = build_part(builder, size, 0);
    for (uint32_t axis = 1; axis < texture.dimensions; axis++)
        longest = build2(builder, OP_MAX, longest, build_part(builder, size, axis));
    longest = as_scalar(builder, SCALAR_FLOAT, longest);
    Value *halvings = build1(builder, OP_LOG2, build2(builder, OP_ADD, longest, constant(module, longest->type, 0.5)));
    return build2(builder, OP_ADD, as_scalar(builder, SCALAR_INT, halvings), constant_int(module, 1));
}

Value *build_level_count(Kernels *kernels, Builder *builder, Texture texture)
{
    if (!can_count_levels(kernels))
        return count_of_all_levels(kernels, builder, texture);
    return build_built_in(builder, BUILT_IN_LEVEL_COUNT, scalar_type(kernels, SCALAR_INT),
                          VALUES(build_handle(builder, texture.global)));
}

static Texture texture_in(Kernels *kernels, Builder *builder, const Accessor *accessor)
{
    return texture_of(kernels, build_handle(builder, accessor->global));
}

static Value *fetch(Builder *builder, Texture texture, Value *position, Value *level)
{
    return build_built_in(builder, BUILT_IN_FETCH, texture.texel,
                          VALUES(build_handle(builder, texture.global), position, level));
}

static Value *product_of_lanes(Builder *builder, Value *vector)
{
    Value *product = build_part(builder, vector, 0);
    for (uint32_t lane = 1; lane < vector->type->count; lane++)
        product = build2(builder, OP_MUL, product, build_part(builder, vector, lane));
    return product;
}

static Value *texels_before(Kernels *kernels, Builder *builder, Texture texture, Value *level)
{
    Module *module = kernels->module;
    Inst *loop = build_loop(builder, constant_int(module, 0), (Counter){OP_LESS, 1}, level);
    Value *sum = add_carried(module, loop, constant_int(module, 0));
    builder_enter(builder, loop->regions[0]);
    Value *size = build_texture_size(kernels, builder, texture, loop->regions[0]->params.items[0]);
    set_next(sum, build2(builder, OP_ADD, sum, product_of_lanes(builder, size)));
    builder_leave(builder);
    return name_value(carried_result(sum), intern(module->context, "level_start"), false);
}

typedef enum Action { ACTION_READ, ACTION_ADD, ACTION_WRITE, ACTION_TAKE } Action;

static Value *act(Kernels *kernels, Builder *builder, const Accessor *accessor, Cell cell, Action action, Value *value)
{
    if (action == ACTION_ADD)
        add_to_cell(kernels, builder, cell, value, accessor->sharing);
    else if (action == ACTION_WRITE)
        write_cell(kernels, builder, cell, value);
    else
        return action == ACTION_READ ? read_cell(kernels, builder, cell)
                                     : take_from_cell(kernels, builder, cell, accessor->sharing);
    return zero(builder->module, cell.type);
}

/* The twin has a vector for each texel, perhaps of fewer lanes, or else a float for each lane. */
static Value *act_on_lanes(Kernels *kernels, Builder *builder, const Accessor *accessor, const Type *texel,
                           Value *index, Action action, Value *value)
{
    Module *module = kernels->module;
    Twin *twin = twin_of(accessor->global);
    const Type *buffer = twin->global->type;
    uint32_t channels = accessor->global->memory->channels, width = without_block(buffer)->element->count;
    uint32_t step = width <= channels ? width : 1;
    Value *result = zero(module, texel);
    for (uint32_t first = 0; first < (step == 1 ? channels : step); first += step) {
        Lanes lanes = {(uint8_t)step, {(uint8_t)first, 1, 2, 3}};
        Value *lane = constant_int(module, first);
        Cell cell = {twin, .type = type_vector(module->types, texel->scalar, step)};
        if (buffer->kind == TYPE_STRUCT)
            PUSH(module->arena, cell.path, constant_int(module, 0));
        Value *start = build2(builder, OP_MUL, constant_int(module, channels), index);
        PUSH(module->arena, cell.path, width == 1 ? build2(builder, OP_ADD, start, lane) : index);
        if (width > step)
            PUSH(module->arena, cell.path, lane);
        result = build_set_lanes(
            builder, result, lanes,
            act(kernels, builder, accessor, cell, action, value ? build_swizzle(builder, value, lanes) : NULL));
    }
    return result;
}

Value *build_texel_number(Kernels *kernels, Builder *builder, Texture texture, Value *position, Value *level)
{
    Value *size = build_texture_size(kernels, builder, texture, level);
    Value *index = build_part(builder, position, texture.dimensions - 1);
    for (uint32_t axis = texture.dimensions - 1; axis--;) {
        index = build2(builder, OP_MUL, index, build_part(builder, size, axis));
        index = build2(builder, OP_ADD, index, build_part(builder, position, axis));
    }
    if (!is_number(level, 0))
        index = build2(builder, OP_ADD, index, texels_before(kernels, builder, texture, level));
    return name_value(index, intern(kernels->module->context, "texel"), false);
}

Value *build_texel_exists(Kernels *kernels, Builder *builder, Texture texture, Value *position, Value *level)
{
    Value *size = as_scalar(builder, SCALAR_UINT, build_texture_size(kernels, builder, texture, level));
    Value *exists = build1(builder, OP_ALL, build2(builder, OP_LESS, as_scalar(builder, SCALAR_UINT, position), size));
    if (is_number(level, 0))
        return exists;
    Value *count = as_scalar(builder, SCALAR_UINT, build_level_count(kernels, builder, texture));
    return build2(builder, OP_AND, exists, build2(builder, OP_LESS, as_scalar(builder, SCALAR_UINT, level), count));
}

/* The inputs are a position, a level, and any value. A texel outside the texture has no gradient. */
static Value *act_on_twin(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Action action,
                          Value *value)
{
    Module *module = kernels->module;
    Texture texture = texture_in(kernels, builder, accessor);
    Value *index = build_texel_number(kernels, builder, texture, inputs.items[0], inputs.items[1]);
    if (accessor->variant)
        return act_on_lanes(kernels, builder, accessor, texture.texel, index, action, value);
    Value *exists = build_texel_exists(kernels, builder, texture, inputs.items[0], inputs.items[1]);
    Inst *branch = build_inst(builder, OP_IF, VALUES(exists));
    builder_enter(builder, branch->regions[0]);
    Value *result = act_on_lanes(kernels, builder, accessor, texture.texel, index, action, value);
    builder_leave(builder);
    return add_if_result(module, branch, result, zero(module, texture.texel));
}

static Value *run_load(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    return fetch(builder, texture_in(kernels, builder, accessor), inputs.items[0], inputs.items[1]);
}

static Value *load_tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangent)
{
    return act_on_twin(kernels, builder, accessor, inputs, ACTION_READ, tangent);
}

static Value *load_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                            Value *gradient)
{
    return act_on_twin(kernels, builder, accessor, inputs, ACTION_ADD, gradient);
}

static Value *run_store(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    (void)kernels;
    return build_built_in(builder, BUILT_IN_STORE_TEXEL, NULL,
                          VALUES(build_handle(builder, accessor->global), inputs.items[0], LAST(inputs)));
}

static Value *store_tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangent)
{
    return act_on_twin(kernels, builder, accessor, inputs, ACTION_WRITE, tangent);
}

static Value *store_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                             Value *gradient)
{
    return act_on_twin(kernels, builder, accessor, inputs, ACTION_TAKE, gradient);
}

static const AccessorKind LOAD = {run_load, load_tangent, load_gradient, .only_adds = true};
static const AccessorKind STORE = {run_store, store_tangent, store_gradient, .only_adds = false};

static Value *load_texel(Kernels *kernels, Builder *builder, Texture texture, Value *position, Value *level,
                         bool is_inside)
{
    if (!twin_of(texture.global))
        return fetch(builder, texture, position, level);
    note_twin_use(kernels, twin_of(texture.global), kernels->has_backward);
    return call_accessor(
        kernels, builder,
        (Accessor){&LOAD, texture.global, .sharing = SHARING_SOME, .variant = is_inside, .result = texture.texel},
        VALUES(position, level));
}

Value *build_fetch(Kernels *kernels, Builder *builder, Texture texture, Value *position, Value *level)
{
    return load_texel(kernels, builder, texture, position, level, true);
}

/* `texture[position]`, perhaps with a lane after it. */
static TexelUse indexed_use(Kernels *kernels, const Inst *inst)
{
    const Inst *element = defined_by(inst->operands.items[0], OP_ELEMENT);
    const Inst *outer = element && inst->op == OP_LOAD ? defined_by(element->operands.items[0], OP_ELEMENT) : NULL;
    if (!element || inst->lanes.count)
        return (TexelUse){0};
    Value *const *x = (outer ? outer : element)->operands.items;
    Texture texture = texture_of(kernels, x[0]);
    return (TexelUse){texture,
                      {x[1], {(uint8_t)texture.dimensions, {0, 1, 2}}},
                      .lane = outer ? element->operands.items[1] : NULL,
                      .stored = inst->op == OP_STORE ? inst->operands.items[1] : NULL};
}

TexelUse texel_use(Kernels *kernels, const Inst *inst)
{
    if (inst->op == OP_LOAD || inst->op == OP_STORE)
        return indexed_use(kernels, inst);
    Lookup lookup = lookup_of(kernels->module, inst);
    if (built_in_info(lookup.built_in)->rule != RULE_TEXEL || lookup.offset.value || lookup.has_status)
        return (TexelUse){0};
    return (TexelUse){texture_of(kernels, lookup.texture), lookup.coordinates, lookup.level, .stored = lookup.stored};
}

Value *cloned_position(const Cloner *cloner, TexelUse use, Value **level)
{
    Value *position = cloned_part(cloner, use.position, SCALAR_INT);
    *level = use.level.value ? cloned_part(cloner, use.level, SCALAR_INT) : constant_int(cloner->builder->module, 0);
    return position;
}

bool expose_texel(Exposer *exposer, const Inst *inst)
{
    Kernels *kernels = exposer->kernels;
    Cloner *cloner = &exposer->cloner;
    Builder *builder = cloner->builder;
    TexelUse use = texel_use(kernels, inst);
    Texture texture = use.texture;
    if (!twin_of(texture.global))
        return false;
    Value *level = NULL, *position = cloned_position(cloner, use, &level);
    if (!use.stored) {
        Value *texel = load_texel(kernels, builder, texture, position, level, false);
        bind_value(cloner, inst->results.items[0],
                   use.lane ? build_extract(builder, texel, VALUES(cloned(cloner, use.lane))) : texel);
        return true;
    }
    Sharing sharing = store_sharing(&exposer->addresses, inst);
    note_twin_use(kernels, twin_of(texture.global), kernels->has_backward && sharing != SHARING_NONE);
    call_accessor(kernels, builder, (Accessor){&STORE, texture.global, .sharing = sharing},
                  VALUES(position, level, as_scalar(builder, texture.texel->scalar, cloned(cloner, use.stored))));
    return true;
}
