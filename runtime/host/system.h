/* All that the library needs of the operating system, beyond standard C. */
#ifndef DSHADE_HOST_SYSTEM_H
#define DSHADE_HOST_SYSTEM_H

#include <stdio.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

/* The loader stays open, since drivers may leave threads in it. */
PFN_vkGetInstanceProcAddr open_vulkan_loader(void);
/* The path is UTF-8. NULL, with errno set, where it fails. */
FILE *open_to_read(const char *path);

#endif
