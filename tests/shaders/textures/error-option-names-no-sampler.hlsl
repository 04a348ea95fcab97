// flags: --bwd f --sampler picture=bilinear,clamp --sampler nothing=nearest,clamp
// stderr: the file has no sampler 'nothing'
Texture2D<float> picture; // <- error: not a sampler
float f(float x) { return x * x; }
