// The layers of a network on plain arrays of floats. A buffer of weights that has a twin gets their gradients.
#ifndef DSHADE_LAYERS_H
#define DSHADE_LAYERS_H
#include "activations.h"
#include "unrolling.h"

// The elements of a dense layer in its buffer: a row of weights for each output, then the biases.
#define DENSE_SIZE(inputs, outputs) (uint((inputs) + 1) * uint(outputs))

// Defines void name(float x[inputs], uint first, out float y[outputs]), for the layer that starts at weights[first].
#define DENSE_LAYER(name, weights, inputs, outputs, activation) \
    void name(float dense_x[inputs], DSHADE_UINT dense_first, out float dense_y[outputs]) \
    { \
        DSHADE_FOR_ROWS (DSHADE_UINT dense_row = 0u; dense_row < uint(outputs); dense_row++) { \
            DSHADE_FLOAT dense_sum = float(weights[dense_first + uint(inputs) * uint(outputs) + dense_row]); \
            DSHADE_FOR_COLUMNS (uint dense_column = 0u; dense_column < uint(inputs); dense_column++) \
                dense_sum += float(weights[dense_first + dense_row * uint(inputs) + dense_column]) * \
                             dense_x[dense_column]; \
            dense_y[dense_row] = activation(dense_sum); \
        } \
    }

#define FREQUENCY_FEATURES(dimensions, octaves) (2 * (dimensions) * (octaves))

// Defines void name(float x[dimensions], out float features[FREQUENCY_FEATURES(dimensions, octaves)]).
// For each x in turn they are sin(pi x), cos(pi x), sin(2 pi x), cos(2 pi x), sin(4 pi x) and so on.
// Whole turns are taken off first, since Vulkan promises the accuracy of sin and cos only from -pi to pi.
#define FREQUENCY_ENCODING(name, dimensions, octaves) \
    void name(float x[dimensions], out float features[FREQUENCY_FEATURES(dimensions, octaves)]) \
    { \
        for (int axis = 0; axis < (dimensions); axis++) \
            for (int octave = 0; octave < (octaves); octave++) { \
                DSHADE_FLOAT part = x[axis], turns = 0.5 * float(1 << octave) * part; \
                float angle = 6.28318531 * (turns - round(turns)); \
                features[2 * (axis * (octaves) + octave)] = sin(angle); \
                features[2 * (axis * (octaves) + octave) + 1] = cos(angle); \
            } \
    }

#endif
