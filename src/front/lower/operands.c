/* Reading and writing operands, and going down into them: fields, swizzles and indices. */
#include <string.h>

#include "front/lower/calls.h"
#include "front/lower/operands.h"
#include "front/lower/quotes.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "ir/formula.h"

Operand of_value(Value *value, uint32_t token)
{
    return (Operand){.type = value->type, .value = value, .token = token};
}

Operand of_place(Value *place, const Type *type, uint32_t token)
{
    return (Operand){.type = type, .place = place, .token = token};
}

Operand of_nothing(Front *front, uint32_t token)
{
    return (Operand){.type = type_void(front->types), .token = token};
}

Builder *builder_on(Front *front, uint32_t token)
{
    front->now.builder->span = span_at(front, token);
    return front->now.builder;
}

bool is_assignable(Operand operand)
{
    return (operand.place || operand.accessor) && !operand.read_only;
}

Operand this_object(Front *front, uint32_t token)
{
    Body *body = front->now.body;
    Decl *owner = enclosing_struct(front->now.scope);
    if (!body->object.type && !body->function && owner) {
        const Type *type = decl_type(front, owner);
        body->object = of_place(build_variable(front->now.builder, type, NULL), type, token);
    }
    if (!body->object.type)
        fail(front, token, "'%s' needs an object, and there is none here", text_at(front, token));
    Operand object = body->object;
    object.token = token;
    return object;
}

Value *detached(Front *front, Value *value)
{
    return type_differential(front->types, value->type) ? build1(front->now.builder, OP_DETACH, value) : value;
}

static Value *row_place(Front *front, Operand cells, int index)
{
    return build_element(front->now.builder, cells.place, constant_int(front->module, cells.rows.at[index]));
}

static Value *pick_cells(Front *front, Value *matrix, Lanes rows, Lanes columns)
{
    Builder *builder = front->now.builder;
    Value *cells[4] = {0};
    for (int i = 0; i < rows.count; i++)
        cells[i] = build_part(builder, build_part(builder, matrix, rows.at[i]), columns.at[i]);
    return build_construct(builder, type_vector(front->types, matrix->type->scalar, rows.count),
                           (Values){cells, rows.count, 0});
}

Value *load(Front *front, Operand operand)
{
    if (operand.value)
        return operand.value;
    if (operand.accessor)
        return call_getter(front, operand);
    if (operand.list)
        unsupported(front, operand.token, "a list in braces here", "initialize a variable with it first");
    if (!operand.place)
        fail(front, operand.token, "expected a value, but this gives 'void'");
    if (operand.type->kind == TYPE_ARRAY && !operand.type->count)
        unsupported(front, operand.token, "a copy of an array whose length dshade does not know",
                    "use its elements where they are");
    const Span *span = front->now.builder->span;
    Builder *builder = builder_on(front, operand.token);
    Value *value = build_load(builder, operand.place);
    if (operand.rows.count)
        value = pick_cells(front, value, operand.rows, operand.lanes);
    else if (operand.lanes.count)
        value = build_swizzle(builder, value, operand.lanes);
    value = operand.no_diff ? detached(front, value) : value;
    builder->span = span;
    return value;
}

Operand loaded(Front *front, Operand operand)
{
    if (operand.place || operand.accessor)
        operand.value = load(front, operand);
    return operand;
}

/* Unity's compiler lets a function change one. */
static bool is_uniform_of_unity(const Front *front, Operand target)
{
    const Inst *root = target.place ? defined_by(place_root(target.place), OP_GLOBAL) : NULL;
    const Decl *decl = root ? map_get(&front->decl_of, root->global) : NULL;
    return (front->dialect.engine == ENGINE_UNITY || front->dialect.engine == ENGINE_SHADERLAB) && decl &&
           !(decl->qualifiers & QUALIFIER(W_CONST)) && !type_contains(root->global->type, TYPE_RESOURCE);
}

void note_write(Front *front, Operand target)
{
    if (!is_assignable(target) && is_uniform_of_unity(front, target))
        unsupported(front, target.token, "an assignment to a uniform", "work in a local copy of it");
    if (!is_assignable(target))
        fail(front, target.token, "this cannot be assigned to");
    Value *root = place_root(target.place);
    const Decl *local = table_get(&front->statics.locals, root->serial);
    if (local) {
        move_static(front, local); /* if it can be moved, the function is read again and this message is dropped */
        unsupported(front, target.token, "a static local that changes", "declare it outside the function");
    }
    if (root == front->now.body->object.place)
        front->now.body->writes_object = true;
    if (defined_by(root, OP_GLOBAL) && !front->now.typing_only)
        root->inst->global->written = true;
}

void store(Front *front, Operand target, Value *value)
{
    if (target.accessor) {
        call_setter(front, target, value);
        return;
    }
    note_write(front, target);
    Builder *builder = builder_on(front, target.token);
    if (!target.rows.count)
        build_store_lanes(builder, target.place, target.lanes, value);
    for (int i = 0; i < target.rows.count; i++) {
        Value *row = row_place(front, target, i);
        Lanes column = {row->type->kind == TYPE_VECTOR, {target.lanes.at[i]}};
        build_store_lanes(builder, row, column, build_part(builder, value, (uint32_t)i));
    }
}

static bool repeats(Lanes rows, Lanes lanes)
{
    for (int i = 0; i < lanes.count; i++)
        for (int j = 0; j < i; j++)
            if (lanes.at[i] == lanes.at[j] && rows.at[i] == rows.at[j])
                return true;
    return false;
}

static Operand swizzle(Front *front, Operand whole, Lanes lanes)
{
    if (whole.type->kind == TYPE_SCALAR && lanes.count == 1)
        return whole;
    if (!whole.place || whole.type->kind == TYPE_SCALAR) {
        Operand result = of_value(build_swizzle(front->now.builder, load(front, whole), lanes), whole.token);
        result.is_literal = whole.is_literal;
        return result;
    }
    Operand part = whole;
    part.type = type_vector(front->types, whole.type->scalar, lanes.count);
    part.value = whole.value ? build_swizzle(front->now.builder, whole.value, lanes) : NULL;
    part.lanes = lanes;
    part.rows.count = whole.rows.count ? lanes.count : 0;
    for (int i = 0; whole.lanes.count && i < lanes.count; i++) {
        part.lanes.at[i] = whole.lanes.at[lanes.at[i]];
        part.rows.at[i] = whole.rows.at[lanes.at[i]];
    }
    part.read_only = whole.read_only || repeats(part.rows, part.lanes);
    return part;
}

static bool read_lanes(Front *front, const char *name, uint32_t count, Lanes *lanes)
{
    static const char *const sets[] = {"xyzw", "rgba", "stpq"};
    size_t length = strlen(name);
    for (size_t set = 0; set < (front->hlsl ? 2 : COUNT_OF(sets)) && length <= 4; set++) {
        if (strspn(name, sets[set]) != length)
            continue;
        for (; *name; name++)
            if ((lanes->at[lanes->count++] = (uint8_t)(strchr(sets[set], *name) - sets[set])) >= count)
                return false;
        note_letters(front, sets[set]);
        return true;
    }
    return false;
}

/* `_m01_m10`, or `_12_21`. */
static bool read_cells(const char *name, const Type *matrix, Lanes *rows, Lanes *columns)
{
    for (; *name == '_' && rows->count < 4; name += 2) {
        char origin = name[1] == 'm' ? '0' : '1';
        name += name[1] == 'm' ? 2 : 1;
        if (!name[0] || (uint32_t)(name[0] - origin) >= matrix->count ||
            (uint32_t)(name[1] - origin) >= matrix->element->count)
            return false;
        rows->at[rows->count++] = (uint8_t)(name[0] - origin);
        columns->at[columns->count++] = (uint8_t)(name[1] - origin);
    }
    return !*name;
}

static Operand cells_of(Front *front, Operand matrix, Lanes rows, Lanes columns)
{
    matrix.value = matrix.value ? pick_cells(front, matrix.value, rows, columns) : NULL;
    matrix.type = type_vector(front->types, matrix.type->scalar, rows.count);
    matrix.rows = rows;
    matrix.lanes = columns;
    matrix.read_only = matrix.read_only || repeats(rows, columns);
    return matrix;
}

static Operand step_into(Front *front, Operand whole, Value *index)
{
    Builder *builder = front->now.builder;
    Operand part = {.read_only = whole.read_only, .no_diff = whole.no_diff, .token = whole.token};
    if (whole.value || whole.lanes.count)
        part.value = build_extract(builder, load(front, whole), VALUES(index));
    if (whole.place && !whole.lanes.count)
        part.place = build_element(builder, whole.place, index);
    part.type = type_part(whole.type, whole.type->kind == TYPE_STRUCT ? (uint32_t)index->number.integer : 0);
    return part;
}

static Operand field_of(Front *front, Operand whole, Name name, uint32_t token)
{
    const Type *type = whole.type;
    Names names = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        if (type->fields[i].name != name)
            continue;
        Operand field = step_into(front, whole, constant_int(front->module, i));
        field.no_diff = field.no_diff || type->fields[i].no_diff;
        return field;
    }
    for (uint32_t i = 0; i < type->count; i++)
        PUSH(front->arena, names, type->fields[i].name);
    report_error(front->context, span_at(front, token), "'%s' has no field '%s'", spell(front, type), name);
    suggest(front, name, names);
    give_up(front);
}

static Operand block_behind(Front *front, Operand reference)
{
    Value *place = build_element(front->now.builder, load(front, reference), constant_int(front->module, 0));
    Operand block = of_place(place, place->type, reference.token);
    block.read_only = !reference.type->writable;
    block.no_diff = reference.no_diff;
    return block;
}

Operand member_of(Front *front, Operand whole, Name name, uint32_t token)
{
    const Type *type = whole.type;
    Lanes rows = {0}, lanes = {0};
    builder_on(front, token);
    if (has_accessor(front, type, name))
        return property_of(front, whole, name, token);
    if (whole.accessor)
        return part_of_property(front, whole, name, NULL, token);
    if (type->kind == TYPE_STRUCT || type->is_reference)
        return field_of(front, type->is_reference ? block_behind(front, whole) : whole, name, token);
    if ((type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR) && read_lanes(front, name, type->count, &lanes))
        return swizzle(front, whole, lanes);
    if (type->kind == TYPE_MATRIX && front->hlsl && read_cells(name, type, &rows, &lanes))
        return cells_of(front, whole, rows, lanes);
    if (type->kind == TYPE_ARRAY && front->hlsl && !strcmp(name, "Length"))
        return of_value(build_formula(builder_on(front, token), length_formula(front->module, type)), token);
    if (type->kind == TYPE_RESOURCE)
        unsupported(front, token, format_string(front->arena, "'.%s' of a resource", name), NULL);
    fail(front, token, "'%s' has no member '%s'", spell(front, type), name);
}

static Value *as_index(Front *front, Operand index, uint32_t lanes)
{
    if (!type_is_numeric(index.type))
        fail(front, index.token, "expected an integer as the index, found '%s'", spell(front, index.type));
    return convert(front, index,
                   type_vector(front->types, scalar_is_unsigned(index.type->scalar) ? SCALAR_UINT : SCALAR_INT, lanes));
}

Operand element_of(Front *front, Operand whole, Operand index)
{
    const Type *type = whole.type;
    Builder *builder = builder_on(front, whole.token);
    if (whole.accessor)
        return part_of_property(front, whole, NULL, &index, index.token);
    if (type->kind == TYPE_STRUCT)
        return call_operator(front, "[]", (Operands){(Operand[]){whole, index}, 2, 0}, index.token);
    if (!type->element && !(front->hlsl && type->kind == TYPE_SCALAR))
        fail(front, index.token, "'%s' cannot be indexed", spell(front, type));
    if (type->is_reference)
        unsupported(front, index.token, "arithmetic on a buffer reference", "give its block an array, and index that");
    if (type->kind == TYPE_RESOURCE) {
        Value *resource = load(front, whole);
        Value *place = build_element(builder, resource, as_index(front, index, size_lanes(type)));
        return as_object(
            front,
            (Operand){.type = type->element, .place = place, .read_only = !type->writable, .token = whole.token});
    }
    Value *at = as_index(front, index, 1);
    if (at->kind == VALUE_CONSTANT && type->count && !type->length && (uint64_t)at->number.integer >= type->count)
        fail(front, index.token, "index %lld is outside '%s'", (long long)at->number.integer, spell(front, type));
    if (type->kind == TYPE_SCALAR)
        return whole;
    if (type->kind == TYPE_VECTOR && at->kind == VALUE_CONSTANT)
        return swizzle(front, whole, (Lanes){1, {(uint8_t)at->number.integer}});
    return step_into(front, whole, at);
}
