// Each member of an OpenGL uniform that holds samplers has a twin and a mode of its own.
// compiles: frag
// flags: --stage frag --bwd main --sampler material=bilinear,repeat --sampler material.bumps.heights=nearest,clamp
// stderr: the twin of 'material.diffuse' is 'd_material_diffuse'
// stderr: the twin of 'material.bumps.heights' is 'd_material_bumps_heights'
// stderr: the twin of 'material.shininess' is 'd_material_shininess'
// lacks: d_material_bumps_scale
#version 430
struct Bumps { sampler2D heights; no_diff float scale; };
struct Material { sampler2D diffuse; Bumps bumps; float shininess; };
uniform Material material;
in vec2 uv;
out vec4 colour;

float height(Bumps bumps, vec2 at) { return bumps.scale * texture(bumps.heights, at).x; }

void main() { colour = material.shininess * texture(material.diffuse, uv + height(material.bumps, uv)); }
