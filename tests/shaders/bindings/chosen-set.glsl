#version 450
// flags: --bwd main --wrt source,target --twin-set 1
// compiles: comp
// contains: layout(std430, set = 1, binding = 4) coherent buffer d_source_block
// stderr: the twin of
layout(local_size_x = 32) in;
layout(binding = 7) coherent buffer Source { float source[]; };
layout(set = 1, binding = 3) buffer Target { float target[]; };

void main() { target[gl_GlobalInvocationID.x] = sin(source[gl_GlobalInvocationID.x]); }
