/* The formats of texels. */
#ifndef DSHADE_HOST_FORMATS_H
#define DSHADE_HOST_FORMATS_H

#include "layout.h"
#include "system.h"

typedef struct Format {
    const char *name; /* as GLSL spells it */
    VkFormat handle;
    Scalar scalar; /* of its first channel */
    uint32_t channels;
    uint8_t packed_bits[4]; /* of each channel, where they differ */
} Format;

extern const Format depth_format;

/* Each gives NULL, with no message, where there is none. */
const Format *format_named(const char *name);
/* With at least that many channels. */
const Format *format_for(Scalar scalar, size_t channels);

size_t texel_bytes(const Format *format);
/* Of an array that has only the first `channels`. */
const Layout *texel_layout(Layouts *layouts, const Format *format, size_t channels);

#endif
