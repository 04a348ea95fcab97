// Activation functions, for float and its vectors. Each has a finite value and slope at every finite input.
#ifndef DSHADE_ACTIVATIONS_H
#define DSHADE_ACTIVATIONS_H
#include <dshade/language.h>

// gelu is the tanh approximation. Its sigmoid is exactly 0 or 1 beyond 12, and the cube would overflow far out.
#define DSHADE_ACTIVATIONS(T) \
    T identity(T x) { return x; } \
    T relu(T x) { return max(x, 0.0); } \
    T leaky_relu(T x) { return max(x, 0.01 * x); } \
    T elu(T x) { return max(x, 0.0) + (exp(min(x, 0.0)) - 1.0); } \
    T sigmoid(T x) { return 1.0 / (1.0 + exp(-x)); } \
    T silu(T x) { return x * sigmoid(x); } \
    T softplus(T x) { return max(x, 0.0) + log(1.0 + exp(-abs(x))); } \
    T gelu(T x) \
    { \
        T near = clamp(x, -12.0, 12.0); \
        return x * sigmoid(1.5957691 * (near + 0.044715 * near * near * near)); \
    }

DSHADE_FOR_VECTORS(DSHADE_ACTIVATIONS)

#endif
