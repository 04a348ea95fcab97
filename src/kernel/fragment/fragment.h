/* The derivative of a fragment shader.
 *
 * What is differentiated is a function around the shader. It passes each input that has a twin through an accessor, and
 * gives the outputs to one more. Their rules use the twins at the fragment's pixel. */
#ifndef DSHADE_KERNEL_FRAGMENT_FRAGMENT_H
#define DSHADE_KERNEL_FRAGMENT_FRAGMENT_H

#include "ir/fragment.h"
#include "kernel/accessors.h"

/* drawing.c */
/* Gives that function its body, and makes it the kernel's entry point. */
void surround_shader(Kernels *kernels, Kernel *kernel);
/* In a backward kernel, once the calls that store are inlined: a fragment whose store had no effect takes no gradient.
 */
void guard_stores(Kernels *kernels, const Kernel *kernel);
/* Two integers. In HLSL the builder must be in the body of a fragment kernel's entry point. */
Value *build_pixel(Kernels *kernels, Builder *builder);

/* frame.c */
/* The same value, with the tangent that its twin has at the pixel. */
Value *build_moved_input(Kernels *kernels, Builder *builder, const Kernel *kernel, size_t input, Value *value);
/* `outputs` has a value for each output that has a twin. `primitive` is NULL unless the pixels have owners. */
void build_outputs(Kernels *kernels, Builder *builder, const Kernel *kernel, Value *primitive, Values outputs);
Value *build_is_helper_lane(Builder *builder);
/* After differentiation, and before the accessors are inlined. */
void finish_frame(Kernels *kernels, const Kernel *kernel);

/* helper_lanes.c */
/* Likewise, for a backward kernel whose gradients pass between the lanes of a quad. */
void add_for_helper_lanes(Kernels *kernels, const Kernel *kernel);

#endif
