#version 120
// This version has no round, and no mix of bools.
// flags: --fwd tile --bwd tile
// compiles: frag
vec3 tile(vec3 p, vec3 period, vec3 top)
{
    return min(mod(p, period), top);
}

void main()
{
    gl_FragColor = vec4(tile(gl_FragCoord.xyz, vec3(2.0), vec3(1.0)), 1.0);
}
