#version 450
// flags: --stage frag --bwd lit --wrt scene,gain
layout(input_attachment_index = 0, binding = 0) uniform subpassInput scene;
vec4 lit(float gain) { return gain * subpassLoad(scene); } // <- error: fragment entry point
