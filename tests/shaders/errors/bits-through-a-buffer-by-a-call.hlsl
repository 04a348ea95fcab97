// The helper stores what looks like a plain integer.
// flags: --fwd f
RWStructuredBuffer<uint> cells;

void put(uint bits) { cells[0] = bits; }

float f(float x)
{
    put(asuint(x));
    return asfloat(cells[0]); // <- error: may be read here
}
