/* Reading, writing and adding to twins. */
#include "kernel/access/cells.h"
#include "kernel/access/offsets.h"

/* With no `name`, to the only field. Leaves NULL where there is none. */
static void step_to_field(Module *module, Cell *cell, const Type **type, Name name)
{
    const Type *whole = *type;
    *type = NULL;
    for (uint32_t i = 0; whole->kind == TYPE_STRUCT && i < whole->count && !*type; i++) {
        if (name && whole->fields[i].name != name)
            continue;
        PUSH(module->arena, cell->path, constant_int(module, i));
        *type = whole->fields[i].type;
    }
}

const Type *texels_in_a_row(Types *types, const Global *texture)
{
    return type_array(types, type_vector(types, bound_type(texture)->resource.texel->scalar, texture->memory->channels),
                      0);
}

/* Its type is that of the twin there, or NULL where the twin lacks the field. */
static Cell find_cell(Module *module, Access access)
{
    const Memory *memory = access.global->memory;
    Cell cell = {memory->twin, .descriptor = {access.path.items, memory->rank, 0}};
    const Type *own = bound_type(access.global), *twin = bound_type(cell.twin->global);
    access.path = values_from(access.path, memory->rank);
    if (type_is_texture(own))
        own = texels_in_a_row(module->types, access.global);
    bool is_bare = without_block(own) == own;
    if (is_bare && without_block(twin) != twin)
        step_to_field(module, &cell, &twin, NULL);
    /* --wrt declares a bare array for a block that holds just one. */
    if (!is_bare && twin->kind != TYPE_STRUCT) {
        own = without_block(own);
        access.path = values_from(access.path, 1);
    }
    /* A uniform is element 0 of its twin, unless it is an array and the twin has its elements. */
    if (type_is_open(twin) && !type_is_open(own) &&
        (own->kind != TYPE_ARRAY || twin->element->kind == TYPE_ARRAY || memory->twin_field)) {
        PUSH(module->arena, cell.path, constant_int(module, 0));
        twin = twin->element;
    }
    if (memory->twin_field)
        step_to_field(module, &cell, &twin, memory->twin_field);
    for (size_t i = 0; i < access.path.count && twin; i++) {
        Value *step = access.path.items[i];
        if (own->kind == TYPE_STRUCT) {
            step_to_field(module, &cell, &twin,
                          own->count == 1 && twin->count == 1 ? NULL : own->fields[step->number.integer].name);
            own = own->fields[step->number.integer].type;
        } else {
            PUSH(module->arena, cell.path, step);
            own = own->element;
            twin = twin->element;
        }
    }
    cell.type = twin;
    return cell;
}

Cell cell_for(Builder *builder, Access access, const Type *type)
{
    Cell cell = find_cell(builder->module, access);
    cell.type = type;
    return cell;
}

const Type *type_of_cell(const Kernels *kernels, Access access)
{
    return find_cell(kernels->module, access).type;
}

void note_twin_use(Kernels *kernels, Twin *twin, bool has_atomics)
{
    if (!twin->is_used)
        PUSH(kernels->arena, kernels->twins, twin);
    twin->is_used = true;
    twin->has_atomics |= has_atomics;
}

static const Type *last_type(const Type *type)
{
    while (!type_is_numeric(type) && (type->element || type->kind == TYPE_STRUCT))
        type = type->kind == TYPE_STRUCT ? type->fields[type->count - 1].type : type->element;
    return type;
}

static Cell lane_of(Builder *builder, Cell cell, uint32_t lane)
{
    if (cell.type->kind == TYPE_SCALAR)
        return cell;
    cell.path = values_copy(builder->module->arena, cell.path);
    PUSH(builder->module->arena, cell.path, constant_int(builder->module, lane));
    cell.type = cell.type->element;
    return cell;
}

/* Whether no other thread can have the same word of the twin. */
static bool is_alone(Cell cell, Sharing sharing)
{
    return sharing == SHARING_NONE && !cell.half_shift && !cell.twin->pairs_halves;
}

static bool is_in_words(Cell cell)
{
    return cell.twin->pairs_halves || cell.half_shift || type_is_by_bytes(type_as_declared(cell.twin));
}

/* Two halves share each word. */
static Cell in_half_view(Builder *builder, Cell cell)
{
    Module *module = builder->module;
    uint32_t lanes = last_type(bound_type(cell.twin->global))->count;
    const Type *word = type_scalar(module->types, SCALAR_UINT);
    Value *two = constant(module, word, 2);
    Value *lane = lanes > 1 ? as_scalar(builder, SCALAR_UINT, cell.path.items[--cell.path.count]) : zero(module, word);
    Value *first =
        build2(builder, OP_MUL, constant(module, word, lanes), as_scalar(builder, SCALAR_UINT, LAST(cell.path)));
    Value *half = build2(builder, OP_ADD, first, lane);
    LAST(cell.path) = build2(builder, OP_DIV, half, two);
    cell.half_shift = build2(builder, OP_MUL, constant(module, word, 16), build2(builder, OP_REM, half, two));
    return cell;
}

static Cell in_raw_view(Builder *builder, Cell cell)
{
    ByteOffset offset = {0};
    offset_of_path(builder, cell.twin->in_raw_view, cell.path, &offset);
    cell.path = values_copy(builder->module->arena, VALUES(build_offset(builder, offset, 1)));
    return cell;
}

/* The same cell, with its path in the view. One in a matrix or among halves must be a scalar. */
static Cell in_view(Builder *builder, Cell cell)
{
    const Twin *twin = cell.twin;
    if (!twin->view)
        return cell;
    if (twin->is_raw)
        return in_raw_view(builder, cell);
    Values rest = values_from(cell.path, twin->is_wrapped);
    cell.path = values_copy(builder->module->arena, cell.path);
    if (twin->is_wrapped) {
        cell.path.count = 1;
        PUSH(builder->module->arena, cell.path, constant_int(builder->module, 0));
        FOR_EACH (i, rest)
            PUSH(builder->module->arena, cell.path, rest.items[i]);
    }
    if (cell.twin->pairs_halves)
        return in_half_view(builder, cell);
    bool is_transposed = map_number(&twin->transposed, twin);
    const Type *type = twin->view;
    for (size_t i = 0; i + 1 < cell.path.count; i++) {
        uint32_t index = type->kind == TYPE_STRUCT ? (uint32_t)cell.path.items[i]->number.integer : 0;
        is_transposed |= type->kind == TYPE_STRUCT && map_number(&twin->transposed, &type->fields[index]);
        type = type_part(type, index);
    }
    if (is_transposed && cell.path.count >= 2) {
        Value *column = LAST(cell.path);
        LAST(cell.path) = cell.path.items[cell.path.count - 2];
        cell.path.items[cell.path.count - 2] = column;
    }
    return cell;
}

Global *declared_global(Kernels *kernels, const Twin *twin)
{
    if (!twin->view)
        return twin->global;
    if (!map_get(&kernels->made, twin)) {
        Global *view = NEW(kernels->arena, Global);
        *view = *twin->global;
        view->type = with_bound_type(kernels->module->types, twin->global, twin->view);
        map_put(&kernels->made, twin, view);
    }
    return map_get(&kernels->made, twin);
}

static bool is_by_bytes(Cell cell)
{
    return type_is_by_bytes(type_as_declared(cell.twin));
}

Value *build_cell_place(Kernels *kernels, Builder *builder, Cell cell, size_t steps)
{
    Values path = values_copy(kernels->arena, cell.descriptor);
    for (size_t i = 0; i < steps; i++)
        PUSH(kernels->arena, path, cell.path.items[i]);
    return build_place(builder, (Access){declared_global(kernels, cell.twin), path});
}

static Value *place_of(Kernels *kernels, Builder *builder, Cell cell)
{
    return build_cell_place(kernels, builder, cell, cell.path.count);
}

Value *load_word_or_floats(Kernels *kernels, Builder *builder, Cell cell)
{
    if (!is_by_bytes(cell))
        return build_load(builder, place_of(kernels, builder, cell));
    return build_built_in(builder, BUILT_IN_LOAD_BYTES, scalar_type(kernels, SCALAR_UINT),
                          VALUES(build_cell_place(kernels, builder, cell, 0), cell.path.items[0]));
}

Value *build_unpacked_half(Builder *builder, Value *word, Value *shift)
{
    Value *low = build2(builder, OP_SHIFT_RIGHT, word, shift);
    return build_built_in(builder, BUILT_IN_UNPACK_HALF, type_scalar(builder->module->types, SCALAR_FLOAT),
                          VALUES(low));
}

static Value *joined(Builder *builder, const Type *type, Value **lanes)
{
    return build_construct(builder, type, (Values){lanes, type->count, 0});
}

Value *read_cell(Kernels *kernels, Builder *builder, Cell cell)
{
    Value *lanes[4] = {0};
    if (is_in_words(cell) && cell.type->kind == TYPE_VECTOR) {
        for (uint32_t lane = 0; lane < cell.type->count; lane++)
            lanes[lane] = read_cell(kernels, builder, lane_of(builder, cell, lane));
        return joined(builder, cell.type, lanes);
    }
    cell = in_view(builder, cell);
    Value *value = load_word_or_floats(kernels, builder, cell);
    if (cell.half_shift)
        value = build_unpacked_half(builder, value, cell.half_shift);
    else if (!type_is_float(value->type))
        value = build_bitcast(builder, type_with_scalar(builder->module->types, value->type, SCALAR_FLOAT), value);
    return build_convert(builder, cell.type, value);
}

void write_cell(Kernels *kernels, Builder *builder, Cell cell, Value *value)
{
    if (is_in_words(cell) && cell.type->kind == TYPE_VECTOR) {
        for (uint32_t lane = 0; lane < cell.type->count; lane++) {
            Value *part = build_part(builder, value, lane);
            write_cell(kernels, builder, lane_of(builder, cell, lane), part);
        }
        return;
    }
    /* The other half of the word may be another thread's. */
    if (cell.twin->pairs_halves || cell.half_shift) {
        Value *single = as_scalar(builder, SCALAR_FLOAT, value);
        exchange_in_cell(kernels, builder, in_view(builder, cell), EXCHANGE_STORE, single);
        return;
    }
    cell = in_view(builder, cell);
    Value *place = is_by_bytes(cell) ? NULL : place_of(kernels, builder, cell);
    const Type *type = place ? place->type : scalar_type(kernels, SCALAR_UINT);
    if (type_is_float(type))
        value = build_convert(builder, type, value);
    else
        value = is_number(value, 0) ? zero(builder->module, type)
                                    : build_bitcast(builder, type, as_scalar(builder, SCALAR_FLOAT, value));
    if (place)
        build_store(builder, place, value);
    else
        build_built_in(builder, BUILT_IN_STORE_BYTES, NULL,
                       VALUES(build_cell_place(kernels, builder, cell, 0), cell.path.items[0], value));
}

static bool has_native_atomics(Kernels *kernels, Builder *builder, Cell cell)
{
    return !cell.twin->view && !is_in_words(cell) && type_is_float(place_of(kernels, builder, cell)->type);
}

static Value *native_atomic(Kernels *kernels, Builder *builder, BuiltIn atomic, Cell cell, Value *value)
{
    Value *place = place_of(kernels, builder, cell);
    return build_built_in(builder, atomic, place->type, VALUES(place, build_convert(builder, place->type, value)));
}

static void add_atomically(Kernels *kernels, Builder *builder, Cell cell, Value *value, Sharing sharing)
{
    for (uint32_t lane = 0; lane < cell.type->count; lane++) {
        Cell own = lane_of(builder, cell, lane);
        Value *part = build_part(builder, value, lane);
        if (!has_native_atomics(kernels, builder, own)) {
            Value *real = as_scalar(builder, SCALAR_FLOAT, part);
            exchange_in_cell(kernels, builder, in_view(builder, own), EXCHANGE_ADD, real);
            continue;
        }
        Value *is_worth_it = sharing == SHARING_WAVES
                                 ? constant_bool(builder->module, true)
                                 : build2(builder, OP_NOT_EQUAL, part, zero(builder->module, part->type));
        builder_enter(builder, build_inst(builder, OP_IF, VALUES(is_worth_it))->regions[0]);
        native_atomic(kernels, builder, BUILT_IN_ATOMIC_ADD, own, part);
        builder_leave(builder);
    }
}

void add_to_cell(Kernels *kernels, Builder *builder, Cell cell, Value *value, Sharing sharing)
{
    if (is_alone(cell, sharing)) {
        write_cell(kernels, builder, cell, build2(builder, OP_ADD, read_cell(kernels, builder, cell), value));
        return;
    }
    add_atomically(kernels, builder, cell, value, sharing);
}

Value *take_from_cell(Kernels *kernels, Builder *builder, Cell cell, Sharing sharing)
{
    if (is_alone(cell, sharing)) {
        Value *value = read_cell(kernels, builder, cell);
        write_cell(kernels, builder, cell, zero(builder->module, cell.type));
        return value;
    }
    Value *lanes[4] = {0};
    for (uint32_t lane = 0; lane < cell.type->count; lane++) {
        Cell own = lane_of(builder, cell, lane);
        Value *taken =
            has_native_atomics(kernels, builder, own)
                ? native_atomic(kernels, builder, BUILT_IN_ATOMIC_EXCHANGE, own, zero(builder->module, own.type))
                : exchange_in_cell(kernels, builder, in_view(builder, own), EXCHANGE_TAKE, NULL);
        lanes[lane] = build_convert(builder, own.type, taken);
    }
    return joined(builder, cell.type, lanes);
}
