#include "system.h"

#include <dlfcn.h>

#include "base.h"

#ifdef __APPLE__
#define LOADER "libvulkan.1.dylib"
#else
#define LOADER "libvulkan.so.1"
#endif

PFN_vkGetInstanceProcAddr open_vulkan_loader(void)
{
    void *loader = dlopen(LOADER, RTLD_NOW | RTLD_LOCAL);
    void *address = loader ? dlsym(loader, "vkGetInstanceProcAddr") : NULL;
    if (!address)
        note_failure(DSHADE_RUN_NO_DEVICE, "cannot open the Vulkan loader (Debian: libvulkan1): %s", dlerror());
    return (PFN_vkGetInstanceProcAddr)address;
}

FILE *open_to_read(const char *path)
{
    return fopen(path, "rb");
}
