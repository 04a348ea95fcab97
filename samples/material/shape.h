// For both the host and the shader. The picture is two by two views.
#define SIDE 256
#define TEXTURE_SIDE 48

// The parameters are logits, which keeps each value between 0 and 1. The albedo's texels come last, as red, green,
// blue.
#define PLASTIC_ROUGHNESS 0
#define PLASTIC_SPECULAR 1
#define METAL_ROUGHNESS 2
#define METAL_TINT 3
#define ALBEDO 6
#define PARAMETERS (ALBEDO + 3 * TEXTURE_SIDE * TEXTURE_SIDE)
