// Linked into every program of a build with sanitizers, so that LeakSanitizer blames us for no Vulkan driver's memory.
#include <dlfcn.h>
#include <sanitizer/lsan_interface.h>

// What a driver keeps in its globals would look leaked once it was unloaded.
int dlclose(void *handle)
{
    (void)handle;
    return 0;
}

// The LLVM of a recent lavapipe leaks a little with each shader.
const char *__lsan_default_suppressions(void) // NOLINT(bugprone-reserved-identifier)
{
    return "leak:libLLVM";
}

// GCC 12's LeakSanitizer guesses the size of a driver's thread-local variables, and crashes if they happen to start
// 16 bytes into a page. It scans them without that guess too, as memory that the dynamic linker allocated.
const char *__lsan_default_options(void) // NOLINT(bugprone-reserved-identifier)
{
    return "print_suppressions=0:intercept_tls_get_addr=0";
}
