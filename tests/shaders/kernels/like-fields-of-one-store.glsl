#version 450
// The stores of two fields look alike once their bodies are dropped, but each has its own gradient.
// expect: 0 0 3 5 23
struct Two { float first, second; };
layout(binding = 0) buffer Pairs { Two pairs[]; };
[DerivativeOf(pairs)] layout(binding = 1) buffer Gradients { Two d_pairs[]; };

void scatter(float x, int i)
{
    pairs[i] = Two(x * 2.0, x * x);
}

void main()
{
    d_pairs[0] = Two(1.5, 5.0);
    d_pairs[1] = Two(3.0, 5.0);
    DifferentialPair<float> x = diffPair(2.0);
    bwd_diff(scatter)(x, int(gl_GlobalInvocationID.x));
    d_pairs[2].first = x.d;
}
