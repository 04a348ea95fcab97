// DXC would take it for 0.
extern static const float gain; // <- error: link time
float amplified(float x) { return x * gain; }
