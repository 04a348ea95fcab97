/* libdshade-run: runs shaders and their derivatives on Vulkan. docs/running.md is its manual.
 *
 * A call that fails gives a status other than 0, or NULL, and dshade_last_message names the cause. Nothing ends the
 * process. A device and all that was made from it are for one thread at a time. Handles may be released in any order,
 * since each keeps what it needs, and releasing NULL does nothing.
 *
 * Later versions only add functions and enumerators. */
#ifndef DSHADE_RUN_H
#define DSHADE_RUN_H

#include <dshade.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dshade_device dshade_device;
typedef struct dshade_array dshade_array;
typedef struct dshade_kernel dshade_kernel;
typedef struct dshade_tape dshade_tape;

/* Errors. */

typedef enum dshade_run_status {
    DSHADE_RUN_DONE,
    DSHADE_RUN_WRONG_CALL,
    DSHADE_RUN_WRONG_NAME,
    DSHADE_RUN_WRONG_SHAPE,
    DSHADE_RUN_WRONG_TYPE,
    DSHADE_RUN_UNBOUND,
    DSHADE_RUN_WRONG_SHADER, /* the message is the compiler's */
    DSHADE_RUN_UNSUPPORTED,  /* by the device, or by this library */
    DSHADE_RUN_NO_DEVICE,
    DSHADE_RUN_NO_MEMORY,   /* on the host, on the device, or in a tape's budget */
    DSHADE_RUN_DEVICE_LOST, /* all that can still be done with the device is to release it */
    DSHADE_RUN_DRIVER_FAILED,
    DSHADE_RUN_CALLBACK_FAILED
} dshade_run_status;

/* Of this thread's last call that failed. The message lasts until the next one does. */
dshade_run_status dshade_last_status(void);
const char *dshade_last_message(void);

/* Devices. */

/* A line "NUMBER: NAME" for each. It lasts until this thread asks again. */
const char *dshade_list_devices(void);
/* `choice` is a number from that list, or a part of a name. NULL stands for $DSHADE_DEVICE, or else the most powerful
 * kind of device that there is. */
dshade_device *dshade_device_open(const char *choice);
void dshade_device_release(dshade_device *device);

const char *dshade_device_name(const dshade_device *device);
/* Takes a name as the report has it: of a feature, an extension or a subgroup operation. */
int dshade_device_has(const dshade_device *device, const char *name);
/* As dshade_set_guard, for every kernel that is compiled from now on. */
void dshade_device_set_guard(dshade_device *device, dshade_guard *guard, void *data);
/* Until all that was dispatched has run. Reading an array waits by itself. */
dshade_run_status dshade_device_wait(dshade_device *device);

typedef enum dshade_counter {
    DSHADE_DISPATCHES, /* and draws, those of tapes included */
    DSHADE_BARRIERS,
    DSHADE_SUBMISSIONS,
    DSHADE_PIPELINES,
    DSHADE_BYTES,     /* of the buffers and images that there are now */
    DSHADE_PEAK_BYTES /* the most that those have been */
} dshade_counter;

size_t dshade_device_count(const dshade_device *device, dshade_counter counter);

/* Arrays.
 *
 * An array is a row-major block of numbers, with no padding as the host sees it. It takes the type and layout of what
 * it is bound to. The numbers of a struct are those of its members in order, and those of a matrix go row by row, as
 * the shader's language counts rows. As a texture its shape is (rows, columns, channels), with layers, faces or slices
 * in front. One channel needs no axis. */

typedef enum dshade_type {
    DSHADE_FLOAT16,
    DSHADE_FLOAT32,
    DSHADE_FLOAT64,
    DSHADE_INT8,
    DSHADE_INT16,
    DSHADE_INT32,
    DSHADE_INT64,
    DSHADE_UINT8,
    DSHADE_UINT16,
    DSHADE_UINT32,
    DSHADE_UINT64
} dshade_type;

/* It holds a copy of `numbers`, or zeros for NULL. The rank is from 0 to 8. */
dshade_array *dshade_array_create(dshade_device *device, dshade_type type, size_t rank, const size_t *shape,
                                  const void *numbers);
/* A texture whose numbers go on, level after level. The last axis must be the channels, and each level halves the
 * `dimensions` axes before it. */
dshade_array *dshade_array_create_levels(dshade_device *device, dshade_type type, size_t rank, const size_t *shape,
                                         size_t dimensions, size_t levels, const void *numbers);
/* Gives `array`, which then needs one more release. */
dshade_array *dshade_array_retain(dshade_array *array);
void dshade_array_release(dshade_array *array);

size_t dshade_array_count(const dshade_array *array);
size_t dshade_array_rank(const dshade_array *array);
const size_t *dshade_array_shape(const dshade_array *array);
/* The type that it has taken; DSHADE_FLOAT64 for structs of several. */
dshade_type dshade_array_type(const dshade_array *array);

/* Both convert between `type` and the array's own. `count` must be the array's. Writing NULL writes zeros. */
dshade_run_status dshade_array_write(dshade_array *array, dshade_type type, const void *numbers, size_t count);
dshade_run_status dshade_array_read(dshade_array *array, dshade_type type, void *numbers, size_t count);
/* On the device, between arrays of one count. `to` takes the type of `from`. To a tape it is a write by the host. */
dshade_run_status dshade_array_copy(dshade_array *to, dshade_array *from);

/* Arrays of the same shape, where tapes leave their results. They are zero at first, and belong to `array`. */
dshade_array *dshade_array_gradient(dshade_array *array);
dshade_array *dshade_array_tangent(dshade_array *array);

/* Kernels: compute and fragment shaders. */

/* Compiles the file at `path`, or `source` under that name unless it is NULL. An `entry` of NULL is "main". The flags
 * are the command line's, such as -D and --wrt. A derivative is compiled when a tape first needs it, from the files as
 * they were now. */
dshade_kernel *dshade_kernel_compile(dshade_device *device, const char *path, const char *source, const char *entry,
                                     size_t flag_count, const char *const *flags);
/* From a plain module that was compiled before, and its --report-json. */
dshade_kernel *dshade_kernel_load(dshade_device *device, const void *spirv, size_t bytes, const char *report);
/* Gives a kernel the derivative that --fwd or --bwd made of it, in place of one that it would compile. */
dshade_run_status dshade_kernel_load_derivative(dshade_kernel *kernel, const void *spirv, size_t bytes,
                                                const char *report);
void dshade_kernel_release(dshade_kernel *kernel);

typedef enum dshade_pass {
    DSHADE_PLAIN,
    DSHADE_FORWARD,
    DSHADE_BACKWARD,
    DSHADE_SECOND /* the backward derivative of the forward one */
} dshade_pass;

/* The --report-json of that pass, which is compiled if need be. It lasts as long as the kernel. */
const char *dshade_kernel_report(dshade_kernel *kernel, dshade_pass pass);
/* The compiler's warnings so far. They last until it compiles another pass. */
const char *dshade_kernel_warnings(const dshade_kernel *kernel);

/* Arguments go by the shader's own names, and stay until they are given anew or cleared. `textures[2]` is one of an
 * array of descriptors. A name that the file declares and the entry point does not use is accepted.
 *
 * A fragment shader's inputs and outputs go by name or by semantic. It also has "@depth", an array of (rows, columns)
 * that is tested with <= and written; "@positions", a mesh's vertices in clip space, as (count, 2 to 4); and
 * "@indices", three for each of its triangles. */

/* To anything but a sampler: to a uniform or a constant too, which then has a gradient. NULL unbinds. */
dshade_run_status dshade_bind(dshade_kernel *kernel, const char *name, dshade_array *array);
/* To a buffer that sees the array's bytes, with no conversion, as a byte-address buffer always does. */
dshade_run_status dshade_bind_bits(dshade_kernel *kernel, const char *name, dshade_array *array);
/* Gives numbers to something that the shader only reads, or to a part of it, such as `scene.lights[1].colour`. One
 * number stands for all. */
dshade_run_status dshade_set(dshade_kernel *kernel, const char *name, dshade_type type, const void *numbers,
                             size_t count);
dshade_run_status dshade_set_number(dshade_kernel *kernel, const char *name, double number);
/* The words are those of [SamplerMode]. `comparison` is "<", "<=", "==", "!=", ">=" or ">". Each may be NULL, for what
 * the shader declares, or else "bilinear", "clamp" and "<=". */
dshade_run_status dshade_set_sampler(dshade_kernel *kernel, const char *name, const char *filter, const char *address,
                                     const char *comparison);
void dshade_clear_arguments(dshade_kernel *kernel);
/* Whether the shader may write to what is bound under that name; 0 for a wrong one. */
int dshade_kernel_writes(dshade_kernel *kernel, const char *name);

/* Queues x by y by z groups of a compute shader. */
dshade_run_status dshade_dispatch(dshade_kernel *kernel, size_t x, size_t y, size_t z);
/* Queues a fragment shader, over its mesh or else the whole of its outputs. */
dshade_run_status dshade_draw(dshade_kernel *kernel);

/* Tapes. */

/* DSHADE_BACKWARD records dispatches for dshade_tape_backward. DSHADE_FORWARD runs their forward derivatives in their
 * place, and so finds tangents. DSHADE_SECOND does both, for Hessian-vector products.
 *
 * `budget` is the most bytes that its copies of overwritten arrays may take, or 0 for no limit. */
dshade_tape *dshade_tape_create(dshade_device *device, dshade_pass pass, size_t budget);
void dshade_tape_release(dshade_tape *tape);

/* The device's dispatches go on the tape between these two. One tape records at a time. */
dshade_run_status dshade_tape_begin(dshade_tape *tape);
dshade_run_status dshade_tape_end(dshade_tape *tape);

/* The arrays that dispatches write between these two are constants. Pauses may nest. */
dshade_run_status dshade_tape_pause(dshade_tape *tape);
dshade_run_status dshade_tape_resume(dshade_tape *tape);

/* Sets an input's tangent, before the dispatches that use it. NULL stands for ones. Other tangents start as 0. */
dshade_run_status dshade_tape_set_tangent(dshade_tape *tape, dshade_array *input, dshade_array *tangent);

/* Zeroes the gradient of every array on the tape, sets that of each output to its seed, and runs the backward kernels
 * from last to first. A seed of NULL stands for ones, and so do `seeds` of NULL. It may be called again.
 *
 * With DSHADE_SECOND, an input's gradient is then the Hessian of the seeded sum of the outputs, times the tangents. The
 * gradient of its tangent is the ordinary gradient. */
dshade_run_status dshade_tape_backward(dshade_tape *tape, size_t count, dshade_array *const *outputs,
                                       dshade_array *const *seeds);

/* Adds to the gradients of what a stretch read, from those of what it wrote, and gives 0 if it could. The tape then
 * zeroes the gradient of each array that the stretch wrote before it read it. */
typedef int dshade_backward(void *data);

/* `backward` takes the place of the backward kernels of the dispatches between these two. */
dshade_run_status dshade_tape_begin_stretch(dshade_tape *tape);
dshade_run_status dshade_tape_end_stretch(dshade_tape *tape, dshade_backward *backward, void *data);
/* For that callback: a new array, with what one of the stretch's arrays held at its start or at its end. */
dshade_array *dshade_tape_copy_before(dshade_tape *tape, dshade_array *array);
dshade_array *dshade_tape_copy_after(dshade_tape *tape, dshade_array *array);

/* The most bytes that its copies have taken. */
size_t dshade_tape_peak_bytes(const dshade_tape *tape);

#ifdef __cplusplus
}
#endif

#endif
