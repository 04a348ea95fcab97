/* Parts that are put into a composite and taken out again.
 *
 * No rewrite here reads from an older version of a value that is changed in place: that would keep the old version
 * alive, and cost a copy. */
#include "ir/fold.h"
#include "ir/parts.h"

enum { MOST_INSERTS_SEARCHED = 64, LONGEST_LIST = 8 };

/* LaneSource `index` of a vector, or a scalar. */
typedef struct LaneSource {
    Value *source;
    uint8_t index;
} LaneSource;

bool is_split_struct(const Type *type)
{
    return type->kind == TYPE_STRUCT &&
           (type->pair_of || (!type_contains(type, TYPE_ARRAY) && !type_contains(type, TYPE_RESOURCE)));
}

static bool is_closed(const Builder *builder, const Value *value)
{
    if (builder->opens_variables || !is_kept_whole(value))
        return false;
    return !builder->opens_arrays || !type_contains(value->type, TYPE_ARRAY) || value->inst->statement->is_reversed;
}

/* Its instruction, if that is an `op` which folding may look into; else NULL. */
static const Inst *opened(const Builder *builder, const Value *value, Op op)
{
    return defined_by(value, op) && !is_closed(builder, value) ? value->inst : NULL;
}

static bool is_literal(const Builder *builder, const Value *value)
{
    return !value_region(value) || opened(builder, value, OP_CONSTRUCT) || opened(builder, value, OP_SPLAT);
}

static LaneSource trace_lane(const Builder *builder, Value *value, uint32_t index)
{
    if (is_closed(builder, value))
        return (LaneSource){value, (uint8_t)index};
    if (defined_by(value, OP_SWIZZLE))
        return trace_lane(builder, value->inst->operands.items[0], value->inst->lanes.at[index]);
    Value *scalar = uniform_scalar(builder->module, value);
    if (scalar)
        return scalar == value ? (LaneSource){scalar, 0} : trace_lane(builder, scalar, 0);
    if (defined_by(value, OP_CONSTRUCT))
        for (Value **part = value->inst->operands.items;; index -= (*part++)->type->count)
            if (index < (*part)->type->count)
                return trace_lane(builder, *part, index);
    if (defined_by(value, OP_SET_LANES))
        for (uint32_t i = 0; i < value->inst->lanes.count; i++)
            if (value->inst->lanes.at[i] == index)
                return trace_lane(builder, value->inst->operands.items[1], i);
    return (LaneSource){value, (uint8_t)index};
}

static Value *pick(Builder *builder, Value *source, Lanes lanes)
{
    const Type *type = type_vector(builder->module->types, source->type->scalar, lanes.count);
    if (source->type->kind == TYPE_SCALAR)
        return build_splat(builder, type, source);
    bool whole = type == source->type;
    for (int i = 0; i < lanes.count; i++)
        whole = whole && lanes.at[i] == i;
    return whole ? source : build_verbatim(builder, OP_SWIZZLE, type, VALUES(source), lanes);
}

/* The shortest way to put those lanes side by side. */
static Value *gather(Builder *builder, const Type *type, const LaneSource *lanes)
{
    Value *parts[4] = {0};
    size_t count = 0;
    bool one_source = true;
    for (uint32_t i = 1; i < type->count; i++)
        one_source = one_source && lanes[i].source == lanes[0].source;
    for (uint32_t i = 0; i < type->count;) {
        Value *source = lanes[i].source;
        Lanes run = {0};
        do
            run.at[run.count++] = lanes[i++].index;
        while (i < type->count && lanes[i].source == source && (one_source || source->type->kind == TYPE_VECTOR));
        parts[count++] = pick(builder, source, run);
    }
    return count == 1 ? parts[0] : build_verbatim(builder, OP_CONSTRUCT, type, (Values){parts, count, 0}, (Lanes){0});
}

static Value *fold_vector(Builder *builder, const Type *type, Values parts)
{
    LaneSource lanes[4] = {0};
    uint32_t count = 0;
    FOR_EACH (i, parts)
        for (uint32_t k = 0; k < parts.items[i]->type->count; k++)
            lanes[count++] = trace_lane(builder, parts.items[i], k);
    return gather(builder, type, lanes);
}

static Value *fold_swizzle(Builder *builder, const Type *type, Value *value, Lanes picked)
{
    LaneSource lanes[4] = {0};
    bool mixed = false;
    for (int i = 0; i < picked.count; i++) {
        lanes[i] = trace_lane(builder, value, picked.at[i]);
        mixed = mixed || lanes[i].source != lanes[0].source;
    }
    return mixed && defined_by(value, OP_SET_LANES) ? pick(builder, value, picked) : gather(builder, type, lanes);
}

/* Whether the changes that made `whole` have set each lane that `changed` lacks. Those then go into `lanes`. */
static bool sets_the_rest(const Builder *builder, const Value *whole, Lanes changed, LaneSource *lanes)
{
    unsigned unset = (1U << whole->type->count) - 1;
    for (int i = 0; i < changed.count; i++)
        unset &= ~(1U << changed.at[i]);
    for (size_t step = 0; step < COUNT_OF(changed.at) && opened(builder, whole, OP_SET_LANES); step++) {
        const Inst *change = whole->inst;
        for (uint32_t i = 0; i < change->lanes.count; i++) {
            if (unset >> change->lanes.at[i] & 1)
                lanes[change->lanes.at[i]] = trace_lane(builder, change->operands.items[1], i);
            unset &= ~(1U << change->lanes.at[i]);
        }
        whole = change->operands.items[0];
    }
    return !unset;
}

static Value *fold_set_lanes(Builder *builder, Value *whole, Value *part, Lanes changed)
{
    LaneSource lanes[4] = {0};
    bool differs = false;
    for (uint32_t i = 0; i < whole->type->count; i++)
        lanes[i] = trace_lane(builder, whole, i);
    for (uint32_t i = 0; i < changed.count; i++) {
        LaneSource lane = trace_lane(builder, part, i), *old = &lanes[changed.at[i]];
        differs = differs || lane.source != old->source || lane.index != old->index;
        *old = lane;
    }
    if (!differs)
        return whole;
    if (is_literal(builder, whole) || changed.count == whole->type->count)
        return gather(builder, whole->type, lanes);
    if (sets_the_rest(builder, whole, changed, lanes))
        return gather(builder, whole->type, lanes);
    const Inst *earlier = opened(builder, whole, OP_SET_LANES);
    bool overwrites = earlier && earlier->parent == builder->region && earlier->lanes.count == changed.count;
    for (int i = 0; overwrites && i < changed.count; i++)
        overwrites = earlier->lanes.at[i] == changed.at[i];
    return overwrites ? build_set_lanes(builder, earlier->operands.items[0], changed, part) : NULL;
}

/* The composite that `part` is part number `index` of, or NULL. */
static Value *whole_of(const Value *part, size_t index)
{
    const Inst *extract = is_kept_whole(part) ? NULL : defined_by(part, OP_EXTRACT);
    bool matches = extract && extract->operands.count == 2 && is_number(extract->operands.items[1], (double)index);
    return matches ? extract->operands.items[0] : NULL;
}

static Value *fold_construct(Builder *builder, const Type *type, Values parts)
{
    if (type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR)
        return fold_vector(builder, type, parts);
    Value *whole = parts.count ? whole_of(parts.items[0], 0) : NULL;
    bool all_zero = true;
    FOR_EACH (i, parts) {
        all_zero = all_zero && is_all_zeros(parts.items[i]);
        if (whole_of(parts.items[i], i) != whole)
            whole = NULL;
    }
    if (all_zero)
        return zero(builder->module, type);
    return whole && whole->type == type ? whole : NULL;
}

typedef enum PathOverlap { OVERLAP_NONE, OVERLAP_UNKNOWN, OVERLAP_INSIDE } PathOverlap;

/* Where `path` lies, seen from the part at `outer`. */
static PathOverlap overlap(Values path, Values outer)
{
    PathOverlap found = path.count < outer.count ? OVERLAP_UNKNOWN : OVERLAP_INSIDE;
    for (size_t i = 0; i < path.count && i < outer.count; i++) {
        if (path.items[i] == outer.items[i])
            continue;
        if (path.items[i]->kind == VALUE_CONSTANT && outer.items[i]->kind == VALUE_CONSTANT)
            return OVERLAP_NONE;
        found = OVERLAP_UNKNOWN;
    }
    return found;
}

static bool same_path(Values a, Values b)
{
    return a.count == b.count && overlap(a, b) == OVERLAP_INSIDE;
}

/* Such an index stands only in code that never runs, and compilers reject it even there. */
static bool out_of_range(const Type *type, Values path)
{
    FOR_EACH (i, path) {
        bool known = path.items[i]->kind == VALUE_CONSTANT;
        if (known && type->count && !type->length && (uint64_t)path.items[i]->number.integer >= type->count)
            return true;
        type = type_part(type, known ? (uint32_t)path.items[i]->number.integer : 0);
    }
    return false;
}

static Value *fold_extract(Builder *builder, const Type *type, Value *whole, Values path)
{
    Module *module = builder->module;
    Value *older = whole;
    /* A struct that holds a resource comes apart, so that each use of that shows which resource it is. */
    bool is_float = belongs_to_statement(OP_EXTRACT, type) && !type_contains(whole->type, TYPE_RESOURCE);
    for (int i = 0; i < MOST_INSERTS_SEARCHED && !(is_float && is_closed(builder, older)); i++) {
        if (defined_by(older, OP_COPY)) {
            older = older->inst->operands.items[0];
            continue;
        }
        if (!defined_by(older, OP_INSERT))
            break;
        Values x = older->inst->operands, inserted = values_from(x, 2);
        PathOverlap found = overlap(path, inserted);
        if (found == OVERLAP_INSIDE)
            return build_extract(builder, x.items[1], values_from(path, inserted.count));
        if (found == OVERLAP_UNKNOWN)
            break;
        older = x.items[0];
    }
    if (older->kind == VALUE_UNDEFINED || out_of_range(whole->type, path))
        return undefined(module, type);
    if (older->kind == VALUE_CONSTANT)
        return type_is_numeric(older->type) ? constant_number(module, type, older->number) : zero(module, type);
    bool is_open = !is_float || !is_closed(builder, older);
    if (is_open && defined_by(older, OP_SPLAT))
        return build_splat(builder, type, older->inst->operands.items[0]);
    if (path.items[0]->kind != VALUE_CONSTANT)
        return NULL;
    uint32_t index = (uint32_t)path.items[0]->number.integer;
    if (whole->type->kind != TYPE_VECTOR && is_open && defined_by(older, OP_CONSTRUCT))
        return build_extract(builder, older->inst->operands.items[index], values_from(path, 1));
    bool steps = whole->type->kind == TYPE_VECTOR ||
                 (path.count > 1 && ((is_split_struct(whole->type) && (is_float || !is_closed(builder, whole))) ||
                                     whole->type->kind == TYPE_MATRIX));
    return steps ? build_extract(builder, build_part(builder, whole, index), values_from(path, 1)) : NULL;
}

static Value *rebuild_with(Builder *builder, Value *whole, Value *part, Values path)
{
    Values parts = {0};
    for (uint32_t i = 0; i < whole->type->count; i++) {
        Value *old = build_part(builder, whole, i);
        Value *new = is_number(path.items[0], i) ? build_insert(builder, old, values_from(path, 1), part) : old;
        if (new != old && builder->splits_structs && old->named_by_user &&value_region(new))
            new = name_or_copy(builder, new, old->name);
        PUSH(builder_scratch(builder), parts, new);
    }
    return build_construct(builder, whole->type, parts);
}

static Value *fold_insert(Builder *builder, Value *whole, Value *part, Values path)
{
    const Type *type = whole->type;
    const Inst *extract = defined_by(part, OP_EXTRACT), *earlier = opened(builder, whole, OP_INSERT);
    if (out_of_range(type, path) || (is_all_zeros(whole) && is_all_zeros(part)) ||
        (extract && extract->operands.items[0] == whole && same_path(path, values_from(extract->operands, 1))))
        return whole;
    if (earlier && earlier->parent == builder->region && same_path(path, values_from(earlier->operands, 2)))
        return build_insert(builder, earlier->operands.items[0], path, part);
    if (path.items[0]->kind != VALUE_CONSTANT)
        return NULL;
    if (type->kind == TYPE_VECTOR)
        return build_set_lanes(builder, whole, (Lanes){1, {(uint8_t)path.items[0]->number.integer}}, part);
    /* In a statement of the user's, a struct changes in place unless it has been split already. */
    bool splits = is_split_struct(type) && (!builder->statement || builder->opens_variables || type->pair_of ||
                                            !has_few_parts(type) || opened(builder, whole, OP_CONSTRUCT));
    bool is_short_list = type->kind == TYPE_ARRAY && type_is_numeric(type->element) && type->count <= LONGEST_LIST &&
                         !type->length && builder->statement && builder->statement->is_reversed &&
                         whole->kind != VALUE_UNDEFINED;
    bool rebuilds = is_literal(builder, whole) ? splits || type->kind == TYPE_MATRIX || is_short_list
                                               : splits && builder->splits_structs;
    return rebuilds ? rebuild_with(builder, whole, part, path) : NULL;
}

Value *fold_composite(Builder *builder, Op op, const Type *type, Values operands, Lanes lanes)
{
    Value **x = operands.items;
    switch (op) {
    case OP_CONSTRUCT: return fold_construct(builder, type, operands);
    case OP_SPLAT: return x[0]->kind == VALUE_CONSTANT ? constant_number(builder->module, type, x[0]->number) : NULL;
    case OP_EXTRACT: return fold_extract(builder, type, x[0], values_from(operands, 1));
    case OP_INSERT: return fold_insert(builder, x[0], x[1], values_from(operands, 2));
    case OP_SWIZZLE: return fold_swizzle(builder, type, x[0], lanes);
    default: return fold_set_lanes(builder, x[0], x[1], lanes);
    }
}
