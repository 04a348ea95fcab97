#include "formats.h"

#define FORMAT(name, handle, coding, bits, channels, ...)                                                              \
    {                                                                                                                  \
        name, VK_FORMAT_##handle, {coding, bits}, channels,                                                            \
        {                                                                                                              \
            __VA_ARGS__                                                                                                \
        }                                                                                                              \
    }
/* Few devices have formats of three channels. */
#define FAMILY(bits, suffix, ending, coding)                                                                           \
    FORMAT("r" #bits suffix, R##bits##_##ending, coding, bits, 1, 0),                                                  \
        FORMAT("rg" #bits suffix, R##bits##G##bits##_##ending, coding, bits, 2, 0),                                    \
        FORMAT("rgba" #bits suffix, R##bits##G##bits##B##bits##A##bits##_##ending, coding, bits, 4, 0)

static const Format formats[] = {
    FAMILY(32, "f", SFLOAT, FLOAT),
    FAMILY(16, "f", SFLOAT, FLOAT),
    FAMILY(8, "", UNORM, UNORM),
    FAMILY(16, "", UNORM, UNORM),
    FAMILY(8, "_snorm", SNORM, SNORM),
    FAMILY(16, "_snorm", SNORM, SNORM),
    FAMILY(8, "i", SINT, SIGNED),
    FAMILY(16, "i", SINT, SIGNED),
    FAMILY(32, "i", SINT, SIGNED),
    FAMILY(8, "ui", UINT, UNSIGNED),
    FAMILY(16, "ui", UINT, UNSIGNED),
    FAMILY(32, "ui", UINT, UNSIGNED),
    FORMAT("r64i", R64_SINT, SIGNED, 64, 1, 0),
    FORMAT("r64ui", R64_UINT, UNSIGNED, 64, 1, 0),
    FORMAT("r11f_g11f_b10f", B10G11R11_UFLOAT_PACK32, FLOAT, 11, 3, 11, 11, 10),
    FORMAT("rgb10_a2", A2B10G10R10_UNORM_PACK32, UNORM, 10, 4, 10, 10, 10, 2),
    FORMAT("rgb10_a2ui", A2B10G10R10_UINT_PACK32, UNSIGNED, 10, 4, 10, 10, 10, 2),
};

const Format depth_format = FORMAT("depth32f", D32_SFLOAT, FLOAT, 32, 1, 0);

const Format *format_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (is_same(formats[i].name, name))
            return &formats[i];
    return NULL;
}

const Format *format_for(Scalar scalar, size_t channels)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (is_same_scalar(formats[i].scalar, scalar) && formats[i].channels >= channels)
            return &formats[i];
    return NULL;
}

size_t texel_bytes(const Format *format)
{
    return format->packed_bits[0] ? 4 : format->channels * format->scalar.bits / 8;
}

const Layout *texel_layout(Layouts *layouts, const Format *format, size_t channels)
{
    if (!format->packed_bits[0])
        return strided_layout(layouts, format->scalar, channels, texel_bytes(format));
    Layout draft = {.stride = texel_bytes(format)};
    if (!RESERVE(draft.runs, channels))
        return NULL;
    for (size_t i = 0, bit = 0; i < channels; bit += format->packed_bits[i++])
        draft.runs.items[draft.runs.count++] = (Run){bit, 1, {format->scalar.coding, format->packed_bits[i]}};
    return intern_layout(layouts, draft);
}
