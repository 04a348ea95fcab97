#include "system.h"

#include <dlfcn.h>

#include "base.h"

PFN_vkGetInstanceProcAddr open_vulkan_loader(void)
{
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    void *address = loader ? dlsym(loader, "vkGetInstanceProcAddr") : NULL;
    if (!address)
        note_failure(DSHADE_RUN_NO_DEVICE, "cannot open the Vulkan loader (Debian: libvulkan1): %s", dlerror());
    return (PFN_vkGetInstanceProcAddr)address;
}
