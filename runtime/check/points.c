/* Chooses the groups, the sizes and the numbers of each point.
 *
 * Nothing says which integers make a shader do its work. So the first points give all of them one value in turn, as
 * suits counts, sizes and strides, and 0 to those that are named as offsets. Later ones draw each by itself. */
#include <math.h>
#include <stdio.h>

#include "check.h"

enum {
    FRAME_SIDE = 16,
    ELEMENTS = 2048,
    FEW_ELEMENTS = 48,
    MOST_NUMBERS = 1 << 16,
    MOST_CHOSEN = 1 << 24,
    EXTENT = -1
};
enum { VAST_NUMBERS = 1 << 18, VAST_INDICES = 1 << 16 };

typedef enum Indices { INDICES_IN_ORDER, INDICES_RANDOM, INDICES_FEW, INDICES_RISING, INDEX_PATTERNS } Indices;

typedef struct Plan {
    int integer; /* EXTENT for as many as there are threads */
    Indices indices;
    double low, high;
    size_t groups[3];
    bool has_levels;
    bool is_mixed; /* each uniform chooses for itself */
    bool is_vast;  /* inputs are long and indices large, for a shader that has its sizes built in */
} Plan;

static const Plan first_plans[] = {
    {EXTENT, INDICES_IN_ORDER, 0.05, 0.95, {1, 1, 1}, .has_levels = false},
    {16, INDICES_RANDOM, -1, 1, {2, 2, 1}, .has_levels = true},
    {4, INDICES_RISING, 0.05, 0.95, {3, 1, 1}, .has_levels = false},
    {1, INDICES_FEW, -1, 1, {2, 1, 1}, .has_levels = true},
    {EXTENT, INDICES_RANDOM, -1, 1, {2, 1, 1}, .has_levels = false},
    {2, INDICES_IN_ORDER, 0.5, 4, {1, 2, 2}, .has_levels = true},
    {64, INDICES_RISING, 0.05, 0.95, {1, 1, 1}, .has_levels = false},
    {256, INDICES_FEW, 0.05, 0.95, {1, 1, 1}, .has_levels = true},
};

double random_of(uint64_t seed, uint64_t first, uint64_t second)
{
    uint64_t bits = seed;
    for (size_t i = 0; i < 3; i++) {
        bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15 + (i == 0 ? first : i == 1 ? second : 0) + 1;
        bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
    }
    return ldexp((double)(bits >> 11), -53);
}

static size_t choice_of(const Check *check, uint64_t key, size_t count)
{
    return (size_t)(random_of(check->order.seed, check->point, ~key) * (double)count);
}

static Plan plan_of(const Check *check)
{
    if (check->point < COUNT_OF(first_plans))
        return first_plans[check->point];
    Plan plan = first_plans[choice_of(check, 0, COUNT_OF(first_plans))];
    const Plan *other = &first_plans[choice_of(check, 1, COUNT_OF(first_plans))];
    plan.low = other->low;
    plan.high = other->high;
    plan.indices = (Indices)choice_of(check, 2, INDEX_PATTERNS);
    plan.is_mixed = true;
    plan.is_vast = check->point % 8 == 0 && !check->order.fatal.count;
    return plan;
}

static bool names(const Placement *placement, const char *label)
{
    size_t length = strlen(placement->name);
    return length && !strncmp(label, placement->name, length) && strchr(".[", label[length]);
}

/* Changes those of the sizes that `--at NAME.SUFFIX` gives. */
static void take_sizes(Check *check, const char *name, const char *suffix, size_t *sizes, size_t count)
{
    FOR_EACH (i, check->order.placements) {
        Placement *placement = &check->order.placements.items[i];
        if (strncmp(placement->name, name, strlen(name)) != 0 || !is_same(placement->name + strlen(name), suffix))
            continue;
        placement->is_used = true;
        for (size_t k = 0; k < placement->numbers.count; k++) {
            double number = placement->numbers.items[k];
            if (placement->is_range || k >= count || number < 1 || number > MOST_CHOSEN || number != floor(number))
                give_up("'%s' takes up to %zu whole numbers from 1 to %d, after --at", placement->name, count,
                        MOST_CHOSEN);
            sizes[k] = (size_t)number;
        }
    }
}

static size_t threads_along(const Check *check, size_t axis)
{
    return check->groups[axis] * check->group_size[axis];
}

static size_t thread_count(const Check *check)
{
    return threads_along(check, 0) * threads_along(check, 1) * threads_along(check, 2);
}

static void choose_groups(Check *check, const Plan *plan)
{
    const json_t *report = check->subject->passes[DSHADE_PLAIN]->kernel;
    for (size_t axis = 0; axis < 3; axis++) {
        const json_t *id = json_array_get(json_object_get(report, "group_size_ids"), axis);
        check->group_size[axis] =
            (size_t)json_number_value(json_array_get(json_object_get(report, "default_group_size"), axis));
        FOR_EACH (i, check->resources) {
            const Resource *resource = &check->resources.items[i];
            if (resource->binding->kind == KIND_CONSTANT &&
                json_equal(id, json_object_get(resource->binding->item, "id")))
                check->group_size[axis] = (size_t)fmax(resource->numbers[0], 1);
        }
        check->groups[axis] = plan->groups[axis];
    }
    if (thread_count(check) < 8)
        check->groups[0] *= 4;
    FOR_EACH (i, check->order.placements)
        check->are_groups_given |= is_same(check->order.placements.items[i].name, "groups");
    for (size_t axis = 0; axis < 3 && check->are_groups_given; axis++)
        check->groups[axis] = 1;
    take_sizes(check, "", "groups", check->groups, 3);
}

static void choose_frame(Check *check)
{
    for (size_t axis = 0; axis < 3; axis++) {
        check->groups[axis] = 1;
        check->group_size[axis] = axis < 2 ? FRAME_SIDE : 1;
    }
    take_sizes(check, "", "frame", check->group_size, 2);
}

/* The side of the images. The threads stay inside them. */
static size_t side_of(const Check *check, size_t dimensions)
{
    size_t side = dimensions == 3 ? 8 : 16;
    while (side < MAX(threads_along(check, 0), threads_along(check, 1)) && side < (dimensions == 3 ? 32 : 64))
        side *= 2;
    return side;
}

static Shape shape_of_image(Check *check, const Resource *resource, const Plan *plan)
{
    const Binding *binding = resource->binding;
    const Texels *texels = &binding->texels;
    size_t side = side_of(check, texels->dimensions), extent[] = {side, side, side};
    take_sizes(check, resource->name, ".size", extent, texels->dimensions);
    Shape shape = {.levels = 1, .halved_axes = texels->dimensions};
    if (texels->is_arrayed)
        shape.axes[shape.rank++] = 2;
    if (texels->is_cube)
        shape.axes[shape.rank++] = 6;
    for (size_t axis = texels->dimensions; axis--;)
        shape.axes[shape.rank++] = extent[axis];
    if (texels->is_multisampled)
        shape.axes[shape.rank++] = 4;
    shape.axes[shape.rank++] = resource->element_count;
    bool is_sampled = binding->kind == KIND_COMBINED || binding->kind == KIND_SAMPLED_IMAGE;
    bool may_have_levels =
        has_text(binding->item, "filter", "trilinear") || can_count_levels(check->subject->passes[DSHADE_PLAIN]);
    while (plan->has_levels && may_have_levels && is_sampled && !texels->is_multisampled && extent[0] >> shape.levels)
        shape.levels++;
    return shape;
}

static Shape shape_of(Check *check, const Resource *resource, const Plan *plan)
{
    size_t element = resource->element_count;
    Kind kind = resource->binding->kind;
    if (kind == KIND_TARGET || kind == KIND_DEPTH || kind == KIND_INPUT_ATTACHMENT)
        return (Shape){3, {check->group_size[1], check->group_size[0], element}, .levels = 1};
    if (kind == KIND_INPUT)
        return (Shape){2, {resource->vertex_count, element}, .levels = 1};
    if (has_texels(resource->binding) && resource->binding->texels.dimensions)
        return shape_of_image(check, resource, plan);
    if (!element)
        return flat_shape(resource->fixed_count);
    size_t length = MAX(MIN(MAX(ELEMENTS, 4 * thread_count(check)), MOST_NUMBERS / element), 2);
    if (check->asks_lengths && !resource->is_output && check->point % 8 < 7)
        length = FEW_ELEMENTS;
    else if (plan->is_vast && !resource->is_output && !has_texels(resource->binding))
        length = MAX(length, VAST_NUMBERS / element);
    take_sizes(check, resource->name, ".length", &length, 1);
    if (resource->fixed_count)
        return flat_shape(resource->fixed_count + length * element);
    return (Shape){2, {length, element}, .levels = 1};
}

static double extent_for(const Check *check, const Field *field)
{
    FOR_EACH (i, check->resources)
        if (has_texels(check->resources.items[i].binding) && check->resources.items[i].binding->texels.dimensions)
            return (double)side_of(check, check->resources.items[i].binding->texels.dimensions);
    return (double)(field->lane ? MAX(threads_along(check, field->lane % 3), 2) : threads_along(check, 0));
}

/* Each point that never ended makes later ones more careful. */
static double draw_integer(const Check *check, const Plan *plan, const Field *field, uint64_t key)
{
    static const int choices[] = {0, 1, 1, 2, 3, 4, 8, 16, 32, 64, EXTENT, EXTENT};
    size_t hangs = check->order.fatal.count;
    bool is_own = plan->is_mixed && choice_of(check, key, 3);
    if (field->hint == HINT_OFFSET)
        return is_own && !choice_of(check, key + 1, 4) ? (double)choice_of(check, key + 2, 3) : 0;
    int chosen = is_own ? choices[choice_of(check, key + 1, COUNT_OF(choices))] : plan->integer;
    double number = chosen == EXTENT ? extent_for(check, field) : chosen;
    return hangs ? fmin(fmax(number, 1), 64 >> 2 * MIN(hangs - 1, 2)) : number;
}

static double draw_index(const Check *check, const Plan *plan, size_t element, double random)
{
    if (plan->is_vast)
        return floor(random * VAST_INDICES);
    switch (plan->indices) {
    case INDICES_IN_ORDER: return (double)element;
    case INDICES_RANDOM: return floor(random * (double)MAX(thread_count(check), 4));
    case INDICES_FEW: return floor(random * 4);
    default: return floor(((double)element + random) * 2);
    }
}

static double draw_uniform_float(const Check *check, const Plan *plan, const Field *field, uint64_t key, double random)
{
    double extent = extent_for(check, field), usual = plan->low + (plan->high - plan->low) * random;
    size_t choice = plan->is_mixed ? choice_of(check, key, 8) : 2;
    Hint hint = choice == 0 ? HINT_SIZE : choice == 1 ? HINT_INVERSE_SIZE : choice == 3 ? HINT_NONE : field->hint;
    /* A whole number is apt to lie on a jump, and no other makes a good stride. */
    double size = extent + (check->point % 2 ? 0.1 + 0.2 * random : 0);
    return hint == HINT_SIZE ? size : hint == HINT_INVERSE_SIZE ? (0.9 + 0.1 * random) / extent : usual;
}

/* Switches and modes take a few other settings in later points. Any other constant may be a size that others rely on.
 */
static double draw_constant(const Check *check, const Binding *binding)
{
    const json_t *usual = json_object_get(binding->item, "default");
    size_t setting = check->point / COUNT_OF(first_plans) % 4;
    if (json_is_boolean(usual))
        return json_is_true(usual) != (setting == 1 || (setting && (number_at(binding->item, "id") + setting) % 2));
    return json_number_value(usual) == 0 && is_integer(scalar_in(binding->type)) ? (double)setting
                                                                                 : json_number_value(usual);
}

static double draw_number(const Check *check, const Resource *resource, const Plan *plan, size_t number, double random)
{
    const Field *field = field_of(resource, number);
    const Binding *binding = resource->binding;
    uint64_t key = 8 + 4 * (number + ((uint64_t)(resource - check->resources.items) << 24));
    bool is_uniform = number < resource->fixed_count;
    if (binding->kind == KIND_CONSTANT)
        return draw_constant(check, binding);
    if (binding->kind == KIND_DEPTH)
        return 1; /* so that every fragment passes */
    if (is_integer(field->scalar)) {
        double whole =
            is_uniform ? (resource->is_output ? 0 : draw_integer(check, plan, field, key))
                       : draw_index(check, plan, (number - resource->fixed_count) / resource->element_count, random);
        return fmod(whole, ldexp(1, (int)field->scalar.bits - 1));
    }
    if (field->scalar.coding >= UNORM || field->scalar.bits < 16 || binding->texels.compares)
        return 0.15 + 0.7 * random;
    return is_uniform ? draw_uniform_float(check, plan, field, key, random)
                      : plan->low + (plan->high - plan->low) * random;
}

static double unit_for(double size)
{
    return size > 0 ? exp2(ceil(log2(size))) : 1;
}

/* Floats lie on a grid, as their steps do, so that a step is exact. */
static double on_grid(const Field *field, double number, double unit)
{
    double spacing = ldexp(unit, field->scalar.bits > 16 ? -20 : -10);
    return is_integer(field->scalar) ? floor(number) : spacing * round(number / spacing);
}

static bool applies(const Placement *placement, const Resource *resource, size_t number)
{
    const Field *field = field_of(resource, number);
    if (!*placement->name)
        return !is_integer(field->scalar) && resource->binding->kind != KIND_CONSTANT;
    return names(placement, field->label) ||
           (strchr(placement->name, '[') && names(placement, label_of(resource, number)));
}

static void place_numbers(const Check *check, Resource *resource, Placement *placement, uint64_t seed)
{
    const double *given = placement->numbers.items;
    size_t count = 0;
    for (size_t i = 0; i < resource->shape.count; i++) {
        const Field *field = field_of(resource, i);
        if (!applies(placement, resource, i))
            continue;
        double *number = &resource->numbers[i], *unit = &resource->units[i];
        *number = given[count++ % placement->numbers.count];
        *unit = unit_for(placement->is_range ? fmax(fabs(given[0]), fabs(given[1])) : fabs(*number));
        if (placement->is_range) {
            double width = given[1] - given[0] + is_integer(field->scalar);
            *number = on_grid(field, given[0] + width * random_of(seed, check->point, i), *unit);
        }
    }
    placement->is_used |= count || !*placement->name;
    if (count && !placement->is_range && !resource->element_count && placement->numbers.count != 1 &&
        placement->numbers.count != count)
        give_up("--at gives %zu numbers, but '%s' takes %zu", placement->numbers.count, placement->name, count);
}

static void bind_to(dshade_kernel *kernel, const Resource *resource)
{
    dshade_run_status status =
        (resource->is_bits ? dshade_bind_bits : dshade_bind)(kernel, resource->name, resource->array);
    MUST(!status || status == DSHADE_RUN_WRONG_NAME); /* the other route may not have kept it */
}

static dshade_type type_for(const Resource *resource)
{
    Scalar scalar = resource->fields.items[0].scalar;
    if (resource->is_bits)
        return type_of_scalar(scalar);
    return resource->binding->is_by_bytes ? DSHADE_UINT32 : DSHADE_FLOAT64;
}

static void draw_resource(Check *check, Resource *resource, const Plan *plan)
{
    if (resource->may_be_halves)
        resource->fields.items[0].scalar.bits = check->point % 2 ? 16 : 32;
    check->is_guess |= resource->may_be_halves;
    Shape shape = shape_of(check, resource, plan);
    dshade_array_release(resource->array);
    MUST(resource->array = dshade_array_create_levels(check->device, type_for(resource), shape.rank, shape.axes,
                                                      shape.halved_axes, shape.levels, NULL));
    resource->shape = resource->array->shape;
    size_t count = resource->shape.count;
    if (count > MOST_CHOSEN)
        give_up("checking '%s' with %zu numbers is not supported; give it a smaller size", resource->name, count);
    free(resource->numbers);
    resource->numbers = must_allocate(2 * count, sizeof(double));
    resource->units = resource->numbers + count;
    resource->float_bits = 64;
    uint64_t seed = check->order.seed + ((uint64_t)(resource - check->resources.items + 1) << 32);
    for (size_t i = 0; i < count; i++) {
        const Field *field = field_of(resource, i);
        double number = draw_number(check, resource, plan, i, random_of(seed, check->point, i));
        resource->units[i] =
            unit_for(i < resource->fixed_count && fabs(number) < 0.1 ? 4 * fabs(number) : fmax(fabs(number), 1));
        resource->numbers[i] =
            resource->binding->kind == KIND_CONSTANT ? number : on_grid(field, number, resource->units[i]);
        resource->float_bits = field->has_twin ? MIN(resource->float_bits, field->scalar.bits) : resource->float_bits;
    }
    FOR_EACH (i, check->order.placements)
        place_numbers(check, resource, &check->order.placements.items[i], seed);
    load(resource, NULL, 0);
    bind_to(check->subject, resource);
    bind_to(check->reference, resource);
}

void bind_resources(const Check *check, dshade_kernel *kernel)
{
    fill_sampler_arrays(kernel);
    FOR_EACH (i, check->resources)
        bind_to(kernel, &check->resources.items[i]);
}

/* Constants come first, since they may give the size of a group. */
void draw_point(Check *check)
{
    Plan plan = plan_of(check);
    check->is_guess = false;
    check->output_count = 0;
    FOR_EACH (i, check->resources)
        if (check->resources.items[i].binding->kind == KIND_CONSTANT)
            draw_resource(check, &check->resources.items[i], &plan);
    if (check->is_drawn)
        choose_frame(check);
    else
        choose_groups(check, &plan);
    FOR_EACH (i, check->resources) {
        Resource *resource = &check->resources.items[i];
        if (resource->binding->kind != KIND_CONSTANT)
            draw_resource(check, resource, &plan);
        resource->first_output = check->output_count;
        check->output_count += resource->is_output ? resource->shape.count : 0;
    }
    FOR_EACH (i, check->order.placements) {
        const Placement *placement = &check->order.placements.items[i];
        if (!placement->is_used)
            give_up("%s names '%s', which is no input of what is checked", placement->is_range ? "--range" : "--at",
                    placement->name);
    }
}

char *spell_point(const Check *check)
{
    enum { MOST_SPELT = 24 };
    char *text = NULL;
    size_t count = 0;
    MUST(check->is_drawn
             ? append_text(&text, "--at frame=%zu,%zu", check->group_size[0], check->group_size[1])
             : append_text(&text, "--at groups=%zu,%zu,%zu", check->groups[0], check->groups[1], check->groups[2]));
    FOR_EACH (i, check->resources) {
        const Resource *resource = &check->resources.items[i];
        for (size_t k = 0; k < resource->fixed_count; k++)
            if (is_integer(field_of(resource, k)->scalar) && count++ < MOST_SPELT)
                MUST(append_text(&text, " --at %s=%.0f", label_of(resource, k), resource->numbers[k]));
    }
    MUST(count <= MOST_SPELT || append_text(&text, " and %zu more integers", count - MOST_SPELT));
    return text;
}
