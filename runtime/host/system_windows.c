#include "system.h"

#include <errno.h>
#include <windows.h>

#include "base.h"

PFN_vkGetInstanceProcAddr open_vulkan_loader(void)
{
    HMODULE loader = LoadLibraryA("vulkan-1.dll");
    FARPROC address = loader ? GetProcAddress(loader, "vkGetInstanceProcAddr") : NULL;
    if (!address)
        note_failure(DSHADE_RUN_NO_DEVICE,
                     "cannot open the Vulkan loader, vulkan-1.dll, which comes with a GPU's driver");
    return (PFN_vkGetInstanceProcAddr)(void (*)(void))address;
}

FILE *open_to_read(const char *path)
{
    wchar_t wide[1 << 15];
    DWORD attributes = MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, COUNT_OF(wide)) ? GetFileAttributesW(wide)
                                                                                       : INVALID_FILE_ATTRIBUTES;
    errno = ENOENT;
    return attributes == INVALID_FILE_ATTRIBUTES || attributes & FILE_ATTRIBUTE_DIRECTORY ? NULL : _wfopen(wide, L"rb");
}
