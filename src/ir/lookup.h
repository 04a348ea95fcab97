/* A call that samples, gathers, fetches or stores texels, in one shape for all its forms in both languages. */
#ifndef DSHADE_IR_LOOKUP_H
#define DSHADE_IR_LOOKUP_H

#include "ir/ir.h"

/* Those lanes of an operand, whose scalar is as the user gave it. A scalar stands for each of its lanes. The value is
 * NULL where the call has no such part, and a constant where its form implies one. */
typedef struct LookupPart {
    Value *value;
    Lanes lanes;
} LookupPart;

typedef struct Lookup {
    BuiltIn built_in; /* of FAMILY_LOOKUP */
    /* Also where GLSL combines the two on the spot. The sampler is NULL where the texture has its own, or needs none.
     */
    Value *texture, *sampler;
    LookupPart coordinates; /* with the layer last, where there is one and it counts */
    LookupPart divisor;     /* of the coordinates and the reference, in a projection */
    LookupPart reference;   /* that texels are compared with */
    LookupPart level, bias, least_level, gradients[2];
    LookupPart offset, sample;
    LookupPart component;     /* of a gather; or which of FIND_LEVEL's two results it gives, unless it gives both */
    Value *corner_offsets[4]; /* of a gather; or the first is an array of all four */
    Value *stored;
    bool has_status; /* its last output tells whether the texels were resident */
} Lookup;

/* Of BUILT_IN_NONE for any other instruction, for a call with no form, and for one whose arguments do not fit. */
Lookup lookup_of(Module *module, const Inst *inst);
/* The `t` of `sampler2D(t, s)`; any other value is its own. */
Value *bare_texture(Value *value);

/* A gather with four offsets is four gathers, one for each lane of its result. From each, GLSL takes this lane, and
 * Direct3D the result's own. So does DXC's SPIR-V, unless all the offsets are constants. */
enum { LANE_OF_FIRST_TEXEL = 3 };
bool takes_own_corners_in_spirv(const Lookup *lookup);

#endif
