#version 450
// A member goes by its path, by its block's type, or by its name alone.
// compiles: comp
// flags: --fwd main --wrt scene.key.colour,Knobs.gain,offset
// stderr: the twin of 'scene'
// contains: d_scene.key.colour
// contains: d_knobs.gain
// contains: d_knobs.offset
// lacks: d_scene.key.power
// lacks: d_scene.fill
// lacks: d_knobs.bias
struct Light { vec3 colour; float power; };
layout(binding = 0) uniform Scene { Light key, fill; } scene;
layout(push_constant) uniform Knobs { float gain, bias, offset; } knobs;
layout(binding = 1) buffer Y { vec3 y[]; };
vec3 shine(Light light) { return light.colour * light.power; }
void main() { y[gl_GlobalInvocationID.x] = (shine(scene.key) + shine(scene.fill)) * knobs.gain + knobs.bias * knobs.offset; }
