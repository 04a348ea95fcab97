/* What Slang leaves unsaid between a shader and its host, and HLSL needs said: semantics, bindings, offsets, and the
 * sampler of each texture. A .slang file's tokens are changed to say it before anything else reads them, so no later
 * stage knows of any of it. What cannot be said so is marked, and then counts as any other missing feature. */
#ifndef DSHADE_FRONT_RESPELL_RESPELL_H
#define DSHADE_FRONT_RESPELL_RESPELL_H

#include "front/front.h"

/* A --sampler that names a combined sampler comes to name its SamplerState. */
void respell_slang(Context *context, Preprocessed *file, const FrontOptions *options);

#endif
