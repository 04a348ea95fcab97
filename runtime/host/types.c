#include "types.h"

#include <ctype.h>
#include <stdio.h>

static bool is_kind(const json_t *type, const char *kind)
{
    return has_text(type, "kind", kind);
}

static bool is_open(const json_t *type)
{
    return is_kind(type, "array") && !number_at(type, "length");
}

static const json_t *members_of(const json_t *type)
{
    return json_object_get(type, "members");
}

static const json_t *type_of(const json_t *member)
{
    return json_object_get(member, "type");
}

Scalar scalar_in(const json_t *type)
{
    for (dshade_type known = 0; known <= DSHADE_UINT64; known++)
        if (has_text(type, "scalar", name_of_type(known)))
            return scalar_of_type(known);
    return (Scalar){UNSIGNED, 32};
}

const json_t *member_named(const json_t *type, const char *name, size_t length)
{
    for (size_t i = 0; i < json_array_size(members_of(type)); i++) {
        const json_t *member = json_array_get(members_of(type), i);
        const char *own = text_at(member, "name");
        if (name && own && !strncmp(own, name, length) && !own[length])
            return member;
    }
    return NULL;
}

static const json_t *sole_member(const json_t *type)
{
    return json_array_size(members_of(type)) == 1 ? json_array_get(members_of(type), 0) : NULL;
}

const json_t *sole_array(const json_t *type)
{
    return is_open(type) ? type : is_open(type_of(sole_member(type))) ? type_of(sole_member(type)) : NULL;
}

size_t count_in(const json_t *type)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(members_of(type)); i++)
        count += count_in(type_of(json_array_get(members_of(type), i)));
    if (is_kind(type, "array"))
        return number_at(type, "length") * count_in(json_object_get(type, "element"));
    if (is_kind(type, "matrix"))
        return number_at(type, "rows") * number_at(type, "columns");
    return is_kind(type, "vector") ? number_at(type, "length") : is_kind(type, "scalar") ? 1 : count;
}

/* A walk takes the numbers of one type in order, and finds each in another, which may be the same. */
typedef struct Walk {
    Layout draft;
    bool is_twin, has_element;
    size_t references;
} Walk;

static bool add_absent(Walk *walk, size_t count)
{
    return !count || add_run(&walk->draft.runs, walk->draft.head_runs, (Run){.count = count});
}

static bool add_numbers(Walk *walk, const json_t *own, const json_t *place, size_t offset)
{
    Scalar scalar = scalar_in(place);
    if (walk->is_twin && scalar_in(own).coding != FLOAT)
        return add_absent(walk, count_in(own));
    scalar.coding = walk->is_twin ? FLOAT : scalar.coding;
    if (count_in(own) != count_in(place))
        return fail(DSHADE_RUN_UNSUPPORTED, "its twin has another shape");
    size_t columns = number_at(place, "columns"), row_stride = number_at(place, "row_stride"),
           column_stride = number_at(place, "column_stride"), count = count_in(own);
    for (size_t i = 0; i < count; i++) {
        size_t at =
            column_stride && columns ? i / columns * row_stride + i % columns * column_stride : i * scalar.bits / 8;
        if (!add_run(&walk->draft.runs, walk->draft.head_runs, (Run){8 * (offset + at), 1, scalar}))
            return false;
    }
    return true;
}

static bool add_type(Walk *walk, const json_t *own, const json_t *place, size_t offset);

static bool add_members(Walk *walk, const json_t *own, const json_t *place, size_t offset)
{
    for (size_t i = 0; i < json_array_size(members_of(own)); i++) {
        const json_t *member = json_array_get(members_of(own), i);
        const char *name = text_at(member, "name");
        const json_t *found = own == place ? member : member_named(place, name, name ? strlen(name) : 0);
        found = found || !sole_member(own) ? found : sole_member(place);
        if (walk->has_element)
            return fail(DSHADE_RUN_UNSUPPORTED, "'%s' comes after an array whose length is not fixed", name);
        if (found ? !add_type(walk, type_of(member), type_of(found), offset + number_at(found, "offset"))
                  : !add_absent(walk, count_in(type_of(member))))
            return false;
    }
    return true;
}

static bool add_elements(Walk *walk, const json_t *own, const json_t *place, size_t offset)
{
    const json_t *element = json_object_get(own, "element"), *other = json_object_get(place, "element");
    size_t length = number_at(own, "length"), stride = number_at(place, "stride");
    stride = stride ? stride : count_in(other) * scalar_in(other).bits / 8; /* an input has no strides */
    if (!length) {
        if (walk->has_element || walk->draft.stride)
            return fail(DSHADE_RUN_UNSUPPORTED, "it has more than one array whose length is not fixed");
        walk->draft.head_runs = walk->draft.runs.count;
        walk->draft.head_bytes = offset;
        walk->draft.stride = stride;
        return walk->has_element = add_type(walk, element, other, 0);
    }
    for (size_t i = 0; i < length; i++)
        if (!add_type(walk, element, other, offset + i * stride))
            return false;
    return true;
}

/* A twin may have a block around it that its resource lacks, or lack one, or have the resource as its element 0. */
static bool add_type(Walk *walk, const json_t *own, const json_t *place, size_t offset)
{
    if (is_kind(own, "reference"))
        return ++walk->references;
    if (is_open(place) && sole_array(own) && !is_open(own))
        return add_type(walk, sole_array(own), place, offset);
    if (is_open(place) && !is_kind(own, "array"))
        return add_type(walk, own, json_object_get(place, "element"), offset);
    if (sole_member(place) && (!members_of(own) || (sole_array(place) && !sole_array(own))))
        return add_type(walk, own, type_of(sole_member(place)), offset + number_at(sole_member(place), "offset"));
    if (is_kind(own, "array") != is_kind(place, "array") || is_kind(own, "struct") != is_kind(place, "struct"))
        return fail(DSHADE_RUN_UNSUPPORTED, "its twin has another shape");
    return is_kind(own, "array")    ? add_elements(walk, own, place, offset)
           : is_kind(own, "struct") ? add_members(walk, own, place, offset)
                                    : add_numbers(walk, own, place, offset);
}

static bool hold(Layouts *layouts, Walk *walk, const json_t *own, const json_t *place, Holding *holding)
{
    Layout *draft = &walk->draft;
    bool is_walked = add_type(walk, own, place, 0);
    *holding = (Holding){.references = walk->references};
    if (!is_walked || draft->runs.count == draft->head_runs) {
        free(draft->runs.items);
        return is_walked;
    }
    FOR_EACH (i, draft->runs) {
        const Run *run = &draft->runs.items[i];
        bool repeats = walk->has_element && i >= draft->head_runs;
        *(repeats ? &holding->element_count : &holding->fixed_count) += run->count;
        if (!walk->has_element) /* the whole is one element, with no padding that could cover a neighbour */
            draft->stride = MAX(draft->stride, (run->first_bit + run->count * run->scalar.bits) / 8);
    }
    return (holding->layout = intern_layout(layouts, *draft));
}

bool find_holding(Layouts *layouts, const json_t *type, Holding *holding)
{
    return hold(layouts, &(Walk){0}, type, type, holding);
}

bool find_twin_holding(Layouts *layouts, const json_t *primal, const json_t *twin, Holding *holding)
{
    return hold(layouts, &(Walk){.is_twin = true}, primal, twin, holding);
}

bool follow_path(const json_t *type, const char *path, size_t *first, size_t *count)
{
    *first = 0;
    while (*path == '.' || (*path == '[' && isdigit((unsigned char)path[1]))) {
        if (*path++ == '.') {
            size_t length = strcspn(path, ".[");
            const json_t *member = member_named(type, path, length);
            if (!member)
                return false;
            for (size_t i = 0; json_array_get(members_of(type), i) != member; i++)
                *first += count_in(type_of(json_array_get(members_of(type), i)));
            type = type_of(member);
            path += length;
            continue;
        }
        char *end;
        size_t index = strtoull(path, &end, 10);
        if (*end != ']' || !is_kind(type, "array") || index >= number_at(type, "length"))
            return false;
        type = json_object_get(type, "element");
        *first += index * count_in(type);
        path = end + 1;
    }
    *count = count_in(type);
    return !*path && *count;
}

size_t spell_path(const json_t *type, size_t number, char path[MOST_PATH_BYTES], const json_t **leaf)
{
    *path = 0;
    for (size_t length = 0; is_kind(type, "array") || members_of(type); length = strlen(path)) {
        const json_t *member = NULL;
        for (size_t i = 0; i < json_array_size(members_of(type)); number -= count_in(type_of(member))) {
            member = json_array_get(members_of(type), i++);
            if (number < count_in(type_of(member)) || i == json_array_size(members_of(type)))
                break;
        }
        type = member ? type_of(member) : json_object_get(type, "element");
        size_t count = MAX(count_in(type), 1);
        if (member) {
            snprintf(path + length, MOST_PATH_BYTES - length, ".%s", text_at(member, "name"));
        } else {
            snprintf(path + length, MOST_PATH_BYTES - length, "[%zu]", number / count);
            number %= count;
        }
    }
    *leaf = type;
    return number;
}
