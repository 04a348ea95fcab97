// The kernel for fit.h. It goes after a form's own `vec3 network(float features[FEATURES])`.
#include <dshade/losses.h>

layout(binding = 5) buffer Losses { float losses[]; };
[DerivativeOf(losses)] layout(binding = 6) buffer LossGradients { float d_losses[]; };
layout(binding = 7) readonly buffer Batch { uint batch[]; };
layout(binding = 8) readonly buffer Target { vec4 target[]; };
layout(binding = 9) writeonly buffer Image { vec4 image[]; };

FREQUENCY_ENCODING(encode, 2, OCTAVES)

layout(local_size_x = 64) in;
void main()
{
    uint pixel = batch[gl_GlobalInvocationID.x];
    float place[2] = {float(pixel % SIDE) / SIDE, float(pixel / SIDE) / SIDE}, features[FEATURES];
    encode(place, features);
    vec3 colour = network(features);
    image[pixel] = vec4(colour, 0.0);
    losses[gl_GlobalInvocationID.x] = squared_error(colour, target[pixel].rgb) / 3.0;
}
