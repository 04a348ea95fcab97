/* --check on an entry point. docs/check.md says what it does for a user.
 *
 * A point is one choice of all that the shader is given. At each, every resource that has a twin is moved along a
 * random direction. Finite differences of the untouched shader must then give the forward derivative's slope at each
 * output, and a random sum of those slopes must be what the backward derivative gives. */
#ifndef DSHADE_CHECK_CHECK_H
#define DSHADE_CHECK_CHECK_H

#include "kernel.h"
#include "order.h"

/* What the name of a uniform suggests. */
typedef enum Hint { HINT_NONE, HINT_OFFSET, HINT_SIZE, HINT_INVERSE_SIZE } Hint;

/* One of the numbers of a resource's fixed part, or of its element. */
typedef struct Field {
    char *label; /* such as "light.colour.x"; an element has no index in it */
    size_t lane;
    Scalar scalar;
    Hint hint;
    bool has_twin;
} Field;

typedef struct Tally {
    size_t agreed;   /* slopes that were not 0 */
    size_t points;   /* where those were not few beside the next */
    size_t left_out; /* slopes at kinks, or too noisy to judge */
    size_t racing, not_finite;
    bool was_written;
} Tally;

typedef struct Resource {
    char *name;
    const Binding *binding;
    bool is_output, has_twin;
    bool is_twin_used; /* by the backward derivative */
    bool is_bits;      /* it has words, which are given floats */
    bool may_be_halves;
    bool is_spare; /* it is in an array of descriptors, of which the shader has used only others */
    VEC(Field) fields;
    size_t fixed_count, element_count;
    size_t vertex_count; /* of a fragment shader's input: the triangle's 3, or 1 that all share */

    /* At the point in hand. */
    Shape shape;
    dshade_array *array;
    double *numbers;
    double *units;       /* the scale of each number's steps */
    size_t float_bits;   /* of its narrowest float */
    size_t first_output; /* where it starts among the numbers of all outputs */

    Tally tally;
    char *fault;
} Resource;

typedef struct Check {
    Order order;
    dshade_device *device;
    dshade_kernel *subject, *reference, *mirror;
    char *forward_refusal; /* NULL if there is a forward derivative */
    VEC(Resource) resources;
    size_t group_size[3]; /* a fragment shader has one group, which is its frame */
    bool is_drawn;        /* it is a fragment shader */
    bool has_waves, has_halves, computes_in_halves;
    bool asks_lengths; /* of buffers, and so may loop over all of one */

    bool updates_outputs; /* it reads something that it writes */

    size_t point, groups[3], mirror_groups[3];
    bool are_groups_given;
    bool is_guess;       /* words at this point may be taken for the wrong floats */
    size_t output_count; /* of all outputs' numbers */
    double *values;      /* that the untouched shader gives them */
} Check;

static inline const Field *field_of(const Resource *resource, size_t number)
{
    size_t fixed = resource->fixed_count;
    return &resource->fields.items[number < fixed ? number : fixed + (number - fixed) % resource->element_count];
}

/* resources.c */
void list_resources(Check *check);
/* Gives each array of samplers that has no length as many as other such arrays get. */
void fill_sampler_arrays(dshade_kernel *kernel);
/* Such as "particles[3].place.x". It lasts until the second call after this. */
const char *label_of(const Resource *resource, size_t number);

/* points.c */
/* From 0 to 1, and the same for the same keys. */
double random_of(uint64_t seed, uint64_t first, uint64_t second);
/* Makes every resource's numbers and array, for check->point. */
void draw_point(Check *check);
void bind_resources(const Check *check, dshade_kernel *kernel);
/* The sizes and integers that it has, as options. */
char *spell_point(const Check *check);

/* compare.c */
/* With a `step` along `direction`, unless that is NULL. */
void load(const Resource *resource, const double *direction, double step);
/* Resets the outputs, except one that is `loaded` already. */
void run(Check *check, dshade_kernel *kernel, const Resource *loaded, double *values);
/* Whether moving it moves any output. */
bool has_influence(Check *check, Resource *input);
/* Adds to the tallies, or gives the input a fault. */
void compare(Check *check, Resource *input);

/* slopes.c */
enum { STEPS = 7 };
extern const double steps[STEPS];

typedef enum Verdict { SLOPE_LEFT_OUT, SLOPE_ZERO, SLOPE_AGREES, SLOPE_DISAGREES } Verdict;

/* One output, at the point and on both sides of it. */
typedef struct Samples {
    double centre, above[STEPS], below[STEPS];
    size_t count;   /* of the steps that were taken */
    double quantum; /* the least change that the output can show */
} Samples;

typedef struct Estimate {
    double slope, error;
    bool is_settled; /* no smaller step says otherwise */
} Estimate;

Estimate estimate_slope(const Samples *samples);
Verdict judge_slope(const Samples *samples, Estimate estimate, double slope, double tolerance);
/* Whether the largest steps bear the slope out on one side. Then rounding may have made a staircase of some term, and
 * the small steps stay on one tread of it. */
bool may_be_on_tread(const Samples *samples, Estimate estimate, double slope);

/* reference.c */
/* The untouched shader, in which each thread does the work of the one opposite it in the dispatch. */
dshade_kernel *create_mirror(const Check *check);
/* The untouched shader, in which a local variable that is read before it is set is 0, as it is in the derivatives. */
dshade_kernel *create_initialized(const Check *check);
bool packs_halves(const Module *module);
bool has_atomics(const Module *module);
bool asks_lengths(const Module *module);
/* If not, a derivative takes level 0 of a texture unless its filter is trilinear. */
bool can_count_levels(const Module *module);

/* verdicts.c */
/* It has all the points that it needs, or needs none. */
void find_spare_descriptors(Check *check);
bool is_settled(const Resource *resource, size_t points);
void give_verdicts(Check *check);

#endif
