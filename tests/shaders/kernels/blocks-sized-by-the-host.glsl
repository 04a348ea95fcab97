#version 450
// groups: 4
// specialize: 0:64
// input: uniforms
// flags: --wrt weights,result
// twins: 3 4
// stderr: the twin of 'weights' is
layout(local_size_x = 16) in;
layout(constant_id = 0) const int COUNT = 2;
layout(binding = 0) uniform Weights { vec4 weights[COUNT]; };
layout(binding = 2) buffer Result { vec4 cells[COUNT]; } result;

void main()
{
    uint i = gl_GlobalInvocationID.x, far = 40u;
    result.cells[i] = weights[i] * weights[weights.length() - 1 - int(i)].yzwx + weights[far];
}
