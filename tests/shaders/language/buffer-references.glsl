#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
// A list that is walked in a loop, so that references are carried, saved and returned early.
// flags: --fwd f --bwd f --check f
// compiles: comp
// route: glslang
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) readonly buffer Weights { vec4 rows[]; };
layout(buffer_reference, std430) buffer Node { Node next; Weights weights; float gain; };
struct Cursor { Node node; float scale; };
layout(push_constant) uniform Push { Node first; uvec2 table; int count; } push;
Node skip(Node node, float by)
{
    if (by < 0.3) return node;
    for (int i = 0; i < 3; i++)
        if (node.gain > by) return node.next;
    return node.next.next;
}
vec4 f(vec4 a, vec4 b)
{
    Node unset;
    Cursor cursor = Cursor(push.first, a.x), before = Cursor(unset, 0.0);
    for (int i = 0; i < min(push.count, 9); i++) {
        a = sin(a * cursor.node.weights.rows[i] + cursor.scale * cursor.node.gain * b.yzwx);
        if (i > 0) a *= before.node.gain + before.scale;
        before = cursor;
        cursor.node = skip(cursor.node, a.y);
    }
    return a * Weights(push.table).rows[2] + b * push.first.gain;
}
layout(local_size_x = 1) in;
void main() { push.first.gain = f(vec4(push.first.gain), vec4(1.0)).x; }
