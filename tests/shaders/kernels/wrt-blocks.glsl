#version 450
// --wrt on a uniform block's instance, and on a block with a header.
// groups: 1
// input: uniforms count=24
// flags: --wrt scene,result
// twins: 3 4
// stderr: the twin of 'result' is 'd_result', at binding 4
const int FIRST = 1;
layout(binding = 0) uniform Scene { mat4 view; vec4 lights[2]; } scene;
layout(binding = FIRST + 1) buffer Result { vec4 header; vec4 colours[]; } result;
layout(local_size_x = 32) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    result.colours[i] = sin(scene.view * scene.lights[i % 2u] + 0.02 * float(i));
    result.header = scene.lights[0] * scene.lights[1];
}
