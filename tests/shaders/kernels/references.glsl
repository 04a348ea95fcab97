#version 450
#extension GL_EXT_buffer_reference : require
// References in a block with an instance: through a local, a helper's parameter, and beside a struct of fields.
// groups: 2
// route: glslang
struct Point { vec2 at; float mass, spin; };
layout(buffer_reference, std430) buffer Floats { float v[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Points { vec4 bias; Point points[]; };
layout(binding = 6) uniform Arguments {
    Points x;
    Floats y;
    [DerivativeOf(x)] Points d_x;
    [DerivativeOf(y)] Floats d_y;
} args;
float pull(Points from, uint i) { return from.points[i].mass * sin(from.points[i + 1u].at.y); }
void put(Floats to, uint i, float value) { to.v[i] = value; }
layout(local_size_x = 16) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    Points points = args.x;
    args.y.v[i] = pull(points, i) * points.bias.z;
    put(args.y, 64u + i, args.x.points[i].spin * args.y.v[i]);
}
