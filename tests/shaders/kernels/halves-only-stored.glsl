#version 450
// The file may only store halves, so the derivative must not compute with any.
// flags: --wrt x,y
// groups: 2
// input: halves
// twins: 3 4
// stderr: the twin of
// lacks: explicit_arithmetic
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 32) in;
struct Pair { float16_t gain, bias; };
layout(binding = 0) readonly buffer X { Pair x[]; };
layout(binding = 2) buffer Y { float y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = float(x[i / 2u].gain) * sin(float(x[i].bias)) + float(x[i].bias);
}
