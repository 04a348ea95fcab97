// flags: --bwd slope
[Edges(p)] float ramp(float p, float r) { return step(p, r) * r; } // <- error: derivative of its derivative

float slope(float p, float r) { return fwd_diff(ramp)(diffPair(p), diffPair(r, 1.0)).d; }
