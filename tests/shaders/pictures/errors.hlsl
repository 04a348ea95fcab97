// flags: --bwd stores --bwd discards --bwd votes
RWStructuredBuffer<float> seen;

[Edges(p)] float stores(float2 p, float r)
{
    seen[0] = r; // <- error: stores to memory
    return step(p.x, r);
}

[Edges(p)] float discards(float2 p, float r)
{
    if (p.x > r) discard; // <- error: no value to jump to
    return r;
}

[Edges(p)] float votes(float2 p, float r)
{
    return WaveActiveSum(step(p.x, r)); // <- error: other threads
}
