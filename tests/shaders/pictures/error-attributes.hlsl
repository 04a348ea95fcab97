// flags: --bwd unknown --bwd wide --bwd bare --bwd flat
[Edges(q)] float unknown(float2 p, float r) { return step(p.x, r); } // <- error: no input 'q'
[Edges(p)] float wide(float4 p, float r) { return step(p.x, r); }    // <- error: one, two or three floats
[Edges] float bare(float p, float r) { return step(p, r); }          // <- error: expected the name
[Edges(p, 0)] float flat(float p, float r) { return step(p, r); }    // <- error: above 0
