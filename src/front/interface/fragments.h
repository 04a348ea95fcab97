/* Fragment entry points. */
#ifndef DSHADE_FRONT_INTERFACE_FRAGMENTS_H
#define DSHADE_FRONT_INTERFACE_FRAGMENTS_H

#include "front/interface/kernels.h"
#include "ir/fragment.h"

/* stage_values.c */
/* Whether the function can be a fragment shader's entry point, and nothing says that it is anything else. */
bool is_fragment_entry(Front *front, Function *function);
/* With its values listed, the same one each time. */
Fragment *fragment_of(Front *front, Function *entry);
/* Marks the values that a name of --wrt stands for. False if there are none. */
bool choose_stage_values(Front *front, Function *entry, Name name);

/* fragments.c */
/* The function that is differentiated for the shader. kernel/ gives it its body. */
Function *declare_drawing(Front *front, Kernel *kernel, bool is_backward);
bool has_named_output(const Fragment *fragment);
/* Once the resources have their twins. With `takes_outputs`, all outputs get one. Tells whether any has. */
bool declare_frame_twins(Front *front, const Kernel *kernel, const Effects *effects, bool takes_outputs);

#endif
