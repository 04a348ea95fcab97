// An `out` parameter and a result both come in as one gradient.
// flags: --bwd make
void make(float x, out float2 made) { made = x; }
float2 make(float x) { return x; } // <- error: same parameter types
