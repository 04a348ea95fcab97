#include "ir/formats.h"

#include <string.h>

#include "base/arena.h"

/* In the order of their numbers in SPIR-V. */
static const ImageFormat formats[] = {
    {"unknown", "unknown", 0, 1, NORM_UNSIGNED, true, false},
    {"rgba32f", "rgba32f", 1, 4, NORM_NONE, true, false},
    {"rgba16f", "rgba16f", 2, 4, NORM_NONE, true, false},
    {"r32f", "r32f", 3, 1, NORM_NONE, true, false},
    {"rgba8", "rgba8", 4, 4, NORM_UNSIGNED, true, false},
    {"rgba8_snorm", "rgba8snorm", 5, 4, NORM_SIGNED, true, false},
    {"rg32f", "rg32f", 6, 2, NORM_NONE, false, false},
    {"rg16f", "rg16f", 7, 2, NORM_NONE, false, false},
    {"r11f_g11f_b10f", "r11g11b10f", 8, 3, NORM_NONE, false, true},
    {"r16f", "r16f", 9, 1, NORM_NONE, false, false},
    {"rgba16", "rgba16", 10, 4, NORM_UNSIGNED, false, false},
    {"rgb10_a2", "rgb10a2", 11, 4, NORM_UNSIGNED, false, false},
    {"rg16", "rg16", 12, 2, NORM_UNSIGNED, false, false},
    {"rg8", "rg8", 13, 2, NORM_UNSIGNED, false, false},
    {"r16", "r16", 14, 1, NORM_UNSIGNED, false, false},
    {"r8", "r8", 15, 1, NORM_UNSIGNED, false, false},
    {"rgba16_snorm", "rgba16snorm", 16, 4, NORM_SIGNED, false, false},
    {"rg16_snorm", "rg16snorm", 17, 2, NORM_SIGNED, false, false},
    {"rg8_snorm", "rg8snorm", 18, 2, NORM_SIGNED, false, false},
    {"r16_snorm", "r16snorm", 19, 1, NORM_SIGNED, false, false},
    {"r8_snorm", "r8snorm", 20, 1, NORM_SIGNED, false, false},
    {"rgba32i", "rgba32i", 21, 4, NORM_NONE, true, false},
    {"rgba16i", "rgba16i", 22, 4, NORM_NONE, true, false},
    {"rgba8i", "rgba8i", 23, 4, NORM_NONE, true, false},
    {"r32i", "r32i", 24, 1, NORM_NONE, true, false},
    {"rg32i", "rg32i", 25, 2, NORM_NONE, false, false},
    {"rg16i", "rg16i", 26, 2, NORM_NONE, false, false},
    {"rg8i", "rg8i", 27, 2, NORM_NONE, false, false},
    {"r16i", "r16i", 28, 1, NORM_NONE, false, false},
    {"r8i", "r8i", 29, 1, NORM_NONE, false, false},
    {"rgba32ui", "rgba32ui", 30, 4, NORM_NONE, true, false},
    {"rgba16ui", "rgba16ui", 31, 4, NORM_NONE, true, false},
    {"rgba8ui", "rgba8ui", 32, 4, NORM_NONE, true, false},
    {"r32ui", "r32ui", 33, 1, NORM_NONE, true, false},
    {"rgb10_a2ui", "rgb10a2ui", 34, 4, NORM_NONE, false, false},
    {"rg32ui", "rg32ui", 35, 2, NORM_NONE, false, false},
    {"rg16ui", "rg16ui", 36, 2, NORM_NONE, false, false},
    {"rg8ui", "rg8ui", 37, 2, NORM_NONE, false, false},
    {"r16ui", "r16ui", 38, 1, NORM_NONE, false, false},
    {"r8ui", "r8ui", 39, 1, NORM_NONE, false, false},
    {"r64ui", "r64ui", 40, 1, NORM_NONE, false, false},
    {"r64i", "r64i", 41, 1, NORM_NONE, false, false},
};

const ImageFormat *image_format_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (!strcmp(name, formats[i].name) || !strcmp(name, formats[i].dxc_name))
            return &formats[i];
    return NULL;
}

const ImageFormat *image_format_in_spirv(uint32_t number)
{
    return &formats[number < COUNT_OF(formats) ? number : 0];
}
