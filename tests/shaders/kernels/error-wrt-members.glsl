#version 450
// flags: --stage comp --fwd main --wrt gain,a.count,a.missing,items.mass
// stderr: 'gain' may be in 'a' or in 'b'
// stderr: 'a.count' carries no gradient
// stderr: 'missing', and there is no such field
struct Item { float mass, speed; };
layout(binding = 0) uniform A { float gain; int count; } a;
layout(binding = 1) uniform B { float gain; } b;
layout(binding = 2) buffer Items { Item items[]; };
void main()
{
    items[0].speed = items[1].mass * a.gain * b.gain; // <- error: only some fields
}
