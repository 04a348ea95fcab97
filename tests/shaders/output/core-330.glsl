// Matrices and an array indexed at run time need nothing newer than 3.30.
// flags: --fwd skin --bwd skin
// compiles: vert
// contains: skin_fwd(
#version 330 core
uniform mat4 bones[4];
uniform int bone_count;
in vec4 position, weights;

vec4 skin(vec4 p, vec4 w)
{
    vec4 moved[4] = vec4[4](p, p, p, p);
    for (int i = 1; i < bone_count; i++)
        moved[i] = mix(moved[i - 1], bones[i] * moved[i - 1], w[i]);
    return moved[bone_count - 1];
}

void main() { gl_Position = skin(position, weights); }
