// With no option to choose one, it is an error.
// stderr: with --entry
RWStructuredBuffer<float> y;
[numthreads(1, 1, 1)] void fill(uniform float value) { y[0] = value; }
[numthreads(1, 1, 1)] void clear(uint index) { y[index] = 0; } // <- error: second list
