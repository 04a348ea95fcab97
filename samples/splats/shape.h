// For both the host and the shader.
#define SIDE 128
#define SPLATS 200
// Adam moves every parameter at about the same rate, which would be too fast for places in picture widths.
#define PLACE_UNIT 0.15
