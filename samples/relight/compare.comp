#version 450
// The loss of each pixel of the frame.
#include <dshade/losses.h>
layout(local_size_x = 64) in;
layout(binding = 0) uniform sampler2D frame;
layout(binding = 1) readonly buffer Photo { vec4 photo[]; };
layout(binding = 2) writeonly buffer Losses { float losses[]; };

void main()
{
    int pixel = int(gl_GlobalInvocationID.x), width = textureSize(frame, 0).x;
    losses[pixel] = squared_error(texelFetch(frame, ivec2(pixel % width, pixel / width), 0).rgb, photo[pixel].rgb) / 3.0;
}
