// Literals are folded as doubles, so they may leave the range of a float on the way.
// at: 1 1 1 1 1 1 1 1 => 2 2 2 2 0 0 0 0
// needs: dxc
float4 f(float4 a, float4 b) { return a * (2e30 * 1e30 / 1e30 / 1e30); }
