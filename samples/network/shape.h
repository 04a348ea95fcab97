// For both the host and the shaders. The buffer holds the three layers in turn, each as its rows and then its biases.
#define SIDE 128
#define OCTAVES 4
#define FEATURES (4 * OCTAVES)
#define WIDTH 32

#define SECOND_LAYER ((FEATURES + 1) * WIDTH)
#define THIRD_LAYER (SECOND_LAYER + (WIDTH + 1) * WIDTH)
#define WEIGHTS (THIRD_LAYER + (WIDTH + 1) * 3)
