/* Calls of the built-ins in ir/built_in_table.h.
 *
 * The user's call has the form that it was written in, and is printed so. A call that a pass builds has no form: it
 * means the same in both languages, and back/text/built_ins.c spells it. The language must have a form of it, or that
 * file a case. Its operands are those of its forms, except:
 *
 *   ATOMIC_…        (place, value), or (byte-address buffer, offset, value); its result is the old value
 *   ATOMIC_COMPARE_EXCHANGE   likewise, with the expected value before the new one
 *   PACK_HALF       (float) gives a uint with the half in its low bits, and UNPACK_HALF the reverse
 *   FETCH           (texture, position, level), in ints; the level counts only where there are levels
 *   STORE_TEXEL     (image, position, texel), with the sample before the texel if it is multisampled
 *   SAMPLE_LEVEL    (texture, HLSL's sampler, coordinates, level), and any reference after those. GLSL compares in
 *                   level 0 unless shadow_takes_level, and in an array of cubes in whichever level it likes.
 *   TEXTURE_SIZE    (texture) gives the size of level 0, in ints
 *   BUFFER_LENGTH   (buffer, or the place of an open array) gives a uint: its elements, or a byte-address buffer's
 * bytes a system value  has none; HLSL can spell only those that are functions there */
#ifndef DSHADE_IR_BUILT_IN_CALL_H
#define DSHADE_IR_BUILT_IN_CALL_H

#include "ir/build.h"

/* What it calls; BUILT_IN_NONE for any other instruction. */
BuiltIn built_in_of(const Inst *inst);
BuiltInRule built_in_rule(const Inst *inst);

/* Makes that built-in of a function that has its parameters. `form` may be NULL. */
void mark_built_in(Function *function, BuiltIn built_in, const BuiltInForm *form);

/* `result` is NULL for none, and then this gives NULL. */
Value *build_built_in(Builder *builder, BuiltIn built_in, const Type *result, Values operands);
/* For back ends. After the operands come `out` parameters like `outputs`. Gives all of the call's outputs. */
Values build_form(Builder *builder, BuiltIn built_in, const BuiltInForm *form, const Type *result, Values operands,
                  const Param *outputs, size_t output_count);

#endif
