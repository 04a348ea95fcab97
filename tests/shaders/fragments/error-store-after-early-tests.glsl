#version 450
// flags: --stage frag --bwd main
layout(early_fragment_tests) in;
layout(binding = 0) uniform Look { float gain; };
layout(binding = 1) buffer Seen { float seen[]; };
void main() { seen[gl_PrimitiveID] = gain; } // <- error: early tests
