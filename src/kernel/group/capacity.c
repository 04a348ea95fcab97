/* Twins double a kernel's group memory, of which Direct3D allows 32 KB. */
#include "kernel/checks.h"

enum { MOST_GROUP_BYTES = 32768 };

void check_group_capacity(Kernels *kernels, const Kernel *kernel)
{
    Effects effects = effects_of(kernels->arena, kernel->replacement, EDGES_AS_WRITTEN);
    size_t all = 0, own = 0;
    const Global *largest = NULL;
    FOR_EACH (i, effects.named) {
        const Global *global = effects.named.items[i];
        if (!is_shared(global))
            continue;
        all += type_bytes(global->type);
        own += global->memory->is_twin || global->generated ? 0 : type_bytes(global->type);
        if (!largest || type_bytes(global->type) > type_bytes(largest->type))
            largest = global;
    }
    /* A kernel that was past the limit before is not for Direct3D. */
    if (kernels->options.may_go_to_direct3d && all > MOST_GROUP_BYTES && own <= MOST_GROUP_BYTES)
        refuse_use(kernels, largest->span,
                   format_string(kernels->arena,
                                 "with its twins, the group memory of '%s' takes %zu bytes, and Direct3D allows %d",
                                 kernel->entry->name, all, MOST_GROUP_BYTES),
                   "make it smaller; or, for a Vulkan device that has more, write a .spv file");
}
