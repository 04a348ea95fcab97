/* A kernel has parameters, which are the shader's names; arguments for them; and a module for each pass. */
#ifndef DSHADE_HOST_KERNEL_H
#define DSHADE_HOST_KERNEL_H

#include "module.h"

typedef struct Parameter {
    const Binding *plain; /* NULL where only a derivative could use it */
    const char *name;
} Parameter;

/* Any name that has been looked up, with the numbers that it stands for. */
typedef struct Name {
    char *text;
    size_t parameter, element; /* the first is NONE for a part of something that is unused */
    size_t first, count;       /* a count of 0 is the whole */
} Name;

typedef struct Argument {
    size_t parameter;
    dshade_array *array;
    bool *is_unset; /* for each number, until the first dispatch after it was set in parts; else NULL */
    bool is_bits;
    SamplerState sampler;
} Argument;

/* One for each parameter, in order, or more for an array of descriptors. */
typedef VEC(Argument) Arguments;

typedef struct Call {
    dshade_kernel *kernel;
    Arguments arguments;
    uint32_t groups[3];
} Call;

typedef struct SourceFile {
    char *path, *text;
    size_t length;
    dshade_reading reading;
} SourceFile;

enum { PASSES = DSHADE_SECOND + 1 };

struct dshade_kernel {
    size_t references;
    dshade_device *device;
    char *label; /* for messages */

    char *path, *source, *entry; /* no path if it was loaded */
    VEC(char *) flags;
    VEC(SourceFile) files;
    char *warnings;

    Module *passes[PASSES];
    bool has_overdraw;                /* it has been drawn over a mesh on a tape, so its derivatives have --overdraw */
    Module *without_overdraw[PASSES]; /* those that it had until then, which tapes may still use */
    char *refusals[PASSES];           /* why there is none, once that is known */
    dshade_run_status refusal_statuses[PASSES];

    VEC(Parameter) parameters;
    VEC(Name) names;
    Call call;
};

/* The first of that parameter's, and how many it has. */
static inline size_t arguments_of(const Call *call, size_t parameter, size_t *count)
{
    const Argument *all = call->arguments.items;
    size_t first = parameter;
    while (all[first].parameter != parameter)
        first++;
    for (*count = 1; first + *count < call->arguments.count && all[first + *count].parameter == parameter;)
        ++*count;
    return first;
}

#define FOR_ARGUMENTS(a, call, parameter)                                                                              \
    for (size_t count_, a = arguments_of(call, parameter, &count_), end_ = a + count_; a < end_; a++)

/* kernel.c */
/* Compiles it if need be. */
Module *pass_of(dshade_kernel *kernel, dshade_pass pass);

/* compile.c */
Module *compile_pass(dshade_kernel *kernel, dshade_pass pass);
bool compile_vertex_shader(Module *module, const char *source);

/* arguments.c */
/* Fails where a struct is set only in part. */
bool check_members(dshade_kernel *kernel);

/* What a tape gives a pass for one argument. Each has the argument itself first, and then its tangent. A derivative
 * of NULL is 0, and thrown away. */
typedef struct Operand {
    dshade_array *value[2], *saved[2], *gradient[2];
} Operand;

/* launch.c */
/* With no operands, it takes the arguments as they are. */
bool launch(const Call *call, Module *module, const Operand *operands);
/* Likewise, with none of the other draws that a fragment shader's derivative needs. */
bool launch_once(const Call *call, Module *module, const Operand *operands);

/* loop_tape.c */
/* The array for that binding of --tape, which the device keeps. */
dshade_array *find_loop_tape(const Call *call, const Module *module, const Binding *binding);

/* redraw.c */
bool redraw(const Call *call, Module *module, const Operand *operands);

/* helpers.c */
typedef enum Interpolation {
    INTERPOLATION_NONE, /* there is one value for all vertices */
    INTERPOLATION_FLAT,
    INTERPOLATION_LINEAR,
    INTERPOLATION_PERSPECTIVE
} Interpolation;

/* Where some lanes of an input are among the `stride` numbers of each vertex. */
typedef struct VertexLanes {
    uint32_t numbers[4], count, stride;
} VertexLanes;

typedef struct Vertices {
    dshade_array *values, *image;
    dshade_array *positions, *indices, *owners; /* each may be NULL */
    VertexLanes lanes;
    Interpolation interpolation;
} Vertices;

/* Fills the image as the rasterizer would; or, backward, adds to the values what its texels owe them. */
bool move_between_vertices_and_pixels(const Vertices *vertices, bool is_backward);

/* fit.c */
/* Checks the shape of the array, and gives it the layout and the form that the binding wants. */
bool fit(const Call *call, Bound *bound, bool stays_on_host);
bool check_count(const Holding *holding, const dshade_array *array);
/* After the dispatch, gives the owner of a stand-in what that has gained. */
bool settle_stand_in(const Bound *bound);

/* descriptors.c */
/* Fills module->infos and module->accesses, and `push`. A failure is the `culprit`'s. */
bool describe(Module *module, uint8_t *push, const Bound **culprit);
bool find_set(Module *module, Pipeline *pipeline, VkDescriptorSet *set);
/* Copies out what the dispatch wrote to blocks of several members. */
bool take_blocks_apart(Module *module, bool has_run);
/* Of that array of descriptors, in this dispatch. */
size_t length_now(const Module *module, size_t descriptor);

/* samplers.c */
bool parse_sampler(const char *filter, const char *address, const char *comparison, SamplerState *state);
bool find_sampler(dshade_device *device, const Bound *bound, VkSampler *sampler);
void destroy_samplers(dshade_device *device);

/* pipelines.c */
Pipeline *find_pipeline(Module *module);
void destroy_pipelines(Module *module);

/* draw.c */
/* What feeds an input, or the positions, that has no argument and no mesh. */
dshade_array *default_vertices(dshade_device *device, const Binding *binding);
bool has_mesh(const Call *call);
bool is_attachment(const Bound *bound);
bool find_frame(const Call *call, VkExtent2D *frame);
bool check_drawing(const Call *call, const Module *module, VkExtent2D *frame);
bool create_drawing_pipeline(Module *module, Pipeline *pipeline, const VkPipelineShaderStageCreateInfo *fragment);
bool draw(Module *module, const Pipeline *pipeline, VkExtent2D frame);

/* vertex_shader.c */
bool make_vertex_shader(Module *module);

/* record.c */
bool record(dshade_tape *tape, const Call *call);

#endif
