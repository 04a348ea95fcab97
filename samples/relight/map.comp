#version 450
// Makes one of the maps from its logits, which keeps each number between 0 and 1.
#include <dshade/activations.h>
layout(local_size_x = 64) in;
layout(push_constant) uniform Part { uint first; };
layout(binding = 0) readonly buffer Logits { float logits[]; };
layout(binding = 1) writeonly buffer Map { float map[]; };

void main()
{
    map[gl_GlobalInvocationID.x] = sigmoid(logits[first + gl_GlobalInvocationID.x]);
}
