/* The formats that a storage image can be declared with. */
#ifndef DSHADE_IR_FORMATS_H
#define DSHADE_IR_FORMATS_H

#include <stdbool.h>

#include "ir/resource.h"

typedef struct ImageFormat {
    const char *name;     /* as GLSL spells it */
    const char *dxc_name; /* as [[vk::image_format]] does */
    uint32_t in_spirv;
    uint32_t channels;
    Norm norm;
    bool is_basic;          /* it needs no capability of its own */
    bool is_never_negative; /* though it holds floats */
} ImageFormat;

/* By either name; NULL for any other. */
const ImageFormat *image_format_named(const char *name);
const ImageFormat *image_format_in_spirv(uint32_t number);

#endif
