/* The buffer of --tape. A kernel leaves all its pages free, so one serves every kernel of a device, and is zeroed only
 * when it is made. */
#include "kernel.h"

/* The last is the range that every device can bind. */
enum { EXPECTED_TRIPS = 1024, FEWEST_THREADS = 1024, MOST_RESIDENT_THREADS = 1 << 17, MOST_TAPE_BYTES = 1 << 27 };

/* Those that may hold pages at one time. */
static double resident_threads(const Call *call, const Module *module)
{
    if (module->device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        return FEWEST_THREADS;
    const json_t *size = json_object_get(module->kernel, "default_group_size");
    double threads = 1;
    for (size_t axis = 0; axis < 3; axis++)
        threads *= call->groups[axis] * json_number_value(json_array_get(size, axis));
    return MIN(MAX(threads, FEWEST_THREADS), MOST_RESIDENT_THREADS);
}

dshade_array *find_loop_tape(const Call *call, const Module *module, const Binding *binding)
{
    dshade_device *device = module->device;
    double bytes = resident_threads(call, module) * EXPECTED_TRIPS * (double)number_at(binding->item, "bytes_per_trip");
    Shape shape = flat_shape((size_t)MIN(MAX(bytes, sizeof(uint32_t)), MOST_TAPE_BYTES) / sizeof(uint32_t));
    if (device->loop_tape && device->loop_tape->shape.count >= shape.count)
        return device->loop_tape;
    dshade_array *larger = create_zeros(device, &shape, layout_of_type(&device->layouts, DSHADE_UINT32));
    if (!larger)
        return NULL;
    /* The device's own array does not keep it open. */
    if (device->loop_tape)
        dshade_array_release(device->loop_tape);
    else
        device->references--;
    return device->loop_tape = larger;
}
