/* Buffers and images, and the commands that fill and copy them. An image always has Vulkan's general layout. */
#ifndef DSHADE_HOST_STORAGE_H
#define DSHADE_HOST_STORAGE_H

#include "formats.h"
#include "slabs.h"

/* What a storage is. One that is retired can serve again for an equal form. */
typedef struct Form {
    size_t bytes;         /* of an image, those of its texels side by side */
    const Format *format; /* NULL for a buffer, which has nothing of what follows but `is_staging` */
    uint32_t dimensions, extent[3], layers, levels, samples;
    uint32_t is_staging;
} Form;

typedef struct View {
    uint32_t key;
    VkImageView image;
    VkBufferView texels;
} View;

struct Storage {
    Form form;
    VkBuffer buffer;
    VkImage image;
    VkFormatFeatureFlags abilities; /* of an image */
    Slot slot;
    VEC(View) views;
    uint64_t read_epoch, write_epoch; /* of the last commands that did so */
    uint64_t last_batch, write_batch;
    uint64_t retired_batch;
    Storage *next_retired;
};

static inline bool is_same_form(const Form *a, const Form *b)
{
    return !memcmp(a, b, sizeof *a);
}

/* A shader may read the last 16 bytes of a uniform buffer whole. */
static inline Form buffer_form(size_t bytes)
{
    return (Form){.bytes = round_up(MAX(bytes, 1), 16)};
}

/* storage.c */
/* It holds anything. This submits no batch. */
Storage *create_storage(dshade_device *device, Form form);
/* It may be NULL, and commands may still use it. */
void retire(dshade_device *device, Storage *storage);
/* Those that were retired by that batch, and that no command is left to use. */
void destroy_retired(dshade_device *device, uint64_t batch);

/* A view for sampling has every level, and any other the first. With `is_opaque`, its alpha is 1. */
bool view_image(dshade_device *device, Storage *storage, VkImageViewType type, bool is_sampled, bool is_opaque,
                VkImageView *view);
bool view_texels(dshade_device *device, Storage *storage, const Format *format, size_t bytes, VkBufferView *view);
VkImageAspectFlags aspect_of(const Form *form);

/* transfer.c */
typedef struct Staged {
    Storage *storage;
    size_t offset;
    uint8_t *bytes;
} Staged;

/* Memory for the host to fill, which a command of this batch may read. */
bool stage(dshade_device *device, size_t bytes, Staged *staged);

bool clear_storage(dshade_device *device, Storage *storage);
/* Between equal forms, or between a buffer and anything that has the same bytes. */
bool copy_storage(dshade_device *device, Storage *to, Storage *from);
/* What lies past `count` bytes becomes 0. */
bool upload(dshade_device *device, Storage *storage, const void *bytes, size_t count);
/* Waits for its bytes, which last until the next command or storage is made. */
const uint8_t *download(dshade_device *device, Storage *storage);

#endif
