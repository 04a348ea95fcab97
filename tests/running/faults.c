// Wrong calls, and a host and a driver that fail. The linker puts this file between the library and both.
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "support.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
void *__real_dlsym(void *library, const char *name), *__real_calloc(size_t count, size_t size),
    *__real_realloc(void *memory, size_t size);

static _Thread_local long allocations_left = -1; // the one that finds 0 fails
static bool loses_device;

void *__wrap_calloc(size_t count, size_t size)
{
    return allocations_left-- ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *memory, size_t size)
{
    return allocations_left-- ? __real_realloc(memory, size) : NULL;
}

static PFN_vkGetInstanceProcAddr find_in_instance;
static PFN_vkGetDeviceProcAddr find_in_device;
static PFN_vkWaitForFences wait_for_fences;
static PFN_vkAllocateMemory allocate_memory;

static VkResult wait_or_lose(VkDevice own, uint32_t count, const VkFence *fences, VkBool32 all, uint64_t time)
{
    VkResult result = wait_for_fences(own, count, fences, all, time);
    return loses_device ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult allocate_or_fail(VkDevice own, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *calls,
                                 VkDeviceMemory *memory)
{
    return allocations_left-- ? allocate_memory(own, info, calls, memory) : VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static PFN_vkVoidFunction find_device_function(VkDevice own, const char *name)
{
    wait_for_fences = (PFN_vkWaitForFences)find_in_device(own, "vkWaitForFences");
    allocate_memory = (PFN_vkAllocateMemory)find_in_device(own, "vkAllocateMemory");
    return !strcmp(name, "vkWaitForFences")    ? (PFN_vkVoidFunction)wait_or_lose
           : !strcmp(name, "vkAllocateMemory") ? (PFN_vkVoidFunction)allocate_or_fail
                                               : find_in_device(own, name);
}

static PFN_vkVoidFunction find_instance_function(VkInstance instance, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") != 0)
        return find_in_instance(instance, name);
    find_in_device = (PFN_vkGetDeviceProcAddr)find_in_instance(instance, name);
    return (PFN_vkVoidFunction)find_device_function;
}

void *__wrap_dlsym(void *library, const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") != 0)
        return __real_dlsym(library, name);
    find_in_instance = (PFN_vkGetInstanceProcAddr)__real_dlsym(library, name);
    return (void *)find_instance_function;
}
// NOLINTEND(bugprone-reserved-identifier)

static const char shader[] =
    "StructuredBuffer<float3> x; StructuredBuffer<uint> order; Texture2D<float> t; float2 gain;\n"
    "RWTexture2D<float4> y; [numthreads(1, 1, 1)] void main() { y[uint2(0, 0)] = x[order[0]].xyzx * gain.y * "
    "t[uint2(0, 0)]; }";

START_TEST(wrong_arguments_are_named)
{
    dshade_kernel *kernel = kernel_of("a.hlsl", shader, "");
    dshade_array *x = counting(SHAPE(2, 3)), *y = zeros(SHAPE(1, 1, 4)), *order = array_of(NUMBERS(1)),
                 *t = counting(SHAPE(1, 1));
    FAILS(dshade_bind(kernel, "ordre", order), WRONG_NAME, "a.hlsl has no 'ordre'; it has x, order,");
    FAILS(dshade_set_number(kernel, "gain.w", 1), WRONG_NAME, "has no part '.w'");
    FAILS(dshade_set(kernel, "gain", DSHADE_FLOAT64, NUMBERS(1, 2, 3)), WRONG_SHAPE, "takes 2 numbers, not 3");
    FAILS(dshade_set(kernel, "gain", 99, NUMBERS(1)), WRONG_TYPE, "no dshade_type");
    FAILS(dshade_set_number(kernel, "y", 1), WRONG_TYPE, "'y' of a.hlsl: it is an output");
    FAILS(dshade_set_number(kernel, "order", -1), WRONG_TYPE, "is -1, which uint32 cannot hold");
    FAILS(dshade_set_sampler(kernel, "t", NULL, NULL, NULL), WRONG_TYPE, "no sampler");
    FAILS(dshade_bind(NULL, "x", x), WRONG_CALL, "'kernel' is NULL");
    FAILS(dshade_draw(kernel), WRONG_CALL, "needs groups");
    SET(kernel, "gain", 2);
    const struct {
        const char *name;
        dshade_array *array;
        dshade_run_status status;
        const char *words;
    } mistakes[] = {
        {"x", NULL, DSHADE_RUN_UNBOUND, "nothing is bound to 'x' of a.hlsl"},
        {"x", zeros(SHAPE(3, 4)), DSHADE_RUN_WRONG_SHAPE, "elements of 3 numbers, not an array of shape (3, 4)"},
        {"x", zeros(SHAPE((size_t)1 << 40, 3)), DSHADE_RUN_NO_MEMORY, "has at most"},
        {"order", noise(SHAPE(1)), DSHADE_RUN_WRONG_TYPE, "which uint32 cannot hold"},
        {"t", zeros(SHAPE(4)), DSHADE_RUN_WRONG_SHAPE, "(rows, columns, channels), not (4)"},
        {"t", zeros(SHAPE(1, 1 << 20)), DSHADE_RUN_UNSUPPORTED, "1048576 by 1 by 1 texels"},
        {"y", zeros(SHAPE(1, 1, 3)), DSHADE_RUN_WRONG_SHAPE, "it has 4 channels"},
        {"t", x, DSHADE_RUN_WRONG_TYPE, "bound to something of another type or layout too"},
    };
    for (size_t i = 0; i <= COUNT_OF(mistakes); i++) {
        BIND(kernel, "x", x, "order", order, "t", t, "y", y);
        if (i == COUNT_OF(mistakes))
            break;
        BIND(kernel, mistakes[i].name, mistakes[i].array);
        ck_assert_int_eq(dshade_dispatch(kernel, 1, 1, 1), mistakes[i].status);
        ck_assert_msg(strstr(dshade_last_message(), mistakes[i].words), "%s", dshade_last_message());
    }
    FAILS(dshade_dispatch(kernel, 1, SIZE_MAX, 1), UNSUPPORTED, "groups along y");
    OK(dshade_dispatch(kernel, 1, 1, 1));
    HOLDS(y, 8, 10, 12, 8);
}

START_TEST(wrong_arrays_and_shaders_are_named)
{
    ck_assert(!dshade_array_create(device, DSHADE_FLOAT32, SHAPE(1 << 30, 1 << 30, 1 << 30), NULL));
    FAILED(WRONG_SHAPE, "cannot have 1073741824 along axis 1");
    ck_assert(!dshade_array_create_levels(device, DSHADE_FLOAT32, SHAPE(4, 2, 1), 2, 4, NULL));
    FAILED(WRONG_SHAPE, "room for 3 levels");
    FAILS(dshade_array_read(zeros(SHAPE(2, 2)), DSHADE_FLOAT64, NUMBERS(0)), WRONG_SHAPE, "has 4 numbers, not 1");

    ck_assert(!dshade_kernel_compile(device, "missing.comp", NULL, NULL, 0, NULL));
    FAILED(WRONG_SHADER, "cannot read 'missing.comp'");
    ck_assert(!dshade_kernel_compile(device, "a.vert", GLSL("void main() {}"), NULL, 0, NULL));
    FAILED(UNSUPPORTED, "neither a compute nor a fragment shader");
    ck_assert(!dshade_kernel_compile(device, "a.hlsl", shader, NULL, 1, (const char *[]){"--fast"}));
    FAILED(WRONG_CALL, "unknown option '--fast'");
    FAILS(dshade_dispatch(
              kernel_of("a.comp", GLSL("layout(local_size_x = 1024, local_size_y = 1024) in; void main() {}"), ""), 1,
              1, 1),
          UNSUPPORTED, "no groups of 1024 by 1024 by 1 threads");

    dshade_array *x = noise(SHAPE(1));
    dshade_kernel *floats =
        kernel_of("a.hlsl", "RWStructuredBuffer<T> x; [numthreads(1, 1, 1)] void main() { x[0] *= 2; }", "-DT=float");
    dshade_kernel *halves =
        kernel_of("b.hlsl", "RWStructuredBuffer<T> x; [numthreads(1, 1, 1)] void main() { x[0] *= 2; }",
                  "-DT=half -enable-16bit-types");
    BIND(floats, "x", x);
    BIND(halves, "x", x);
    OK(dshade_dispatch(floats, 1, 1, 1));
    FAILS(dshade_dispatch(halves, 1, 1, 1), WRONG_TYPE, "which float16 cannot hold");
}

START_TEST(a_missing_feature_or_device_is_named)
{
    reopen_without("shaderFloat64");
    ck_assert(!dshade_kernel_compile(
        device, "a.hlsl", "RWStructuredBuffer<double> y; [numthreads(1, 1, 1)] void main() { y[0] *= y[1]; }", NULL, 0,
        NULL));
    FAILED(UNSUPPORTED, "a.hlsl needs the feature shaderFloat64, which");
    ck_assert(!dshade_device_open("abacus"));
    FAILED(NO_DEVICE, dshade_device_name(device));
    ck_assert(strstr(dshade_list_devices(), dshade_device_name(device)));
    dshade_device *again = dshade_device_open(_i ? "0" : dshade_device_name(device) + 1);
    ck_assert(again);
    dshade_kernel *kernel = dshade_kernel_compile(again, "a.hlsl", shader, NULL, 0, NULL);
    FAILS(dshade_bind(kernel, "x", zeros(SHAPE(3))), WRONG_CALL, "of another device");
    dshade_device_release(again);
    dshade_kernel_release(kernel);
}

// Gives the first status that is not 0. The gradient is that of the last number of x.
static dshade_run_status differentiate(dshade_kernel *kernel, double *gradient)
{
    double numbers[] = {1, 2, 3, 4};
    dshade_array *x = dshade_array_create(device, DSHADE_FLOAT64, SHAPE(3), numbers);
    dshade_array *t = x ? dshade_array_create(device, DSHADE_FLOAT64, SHAPE(1, 1, 2), numbers + 2) : NULL;
    dshade_array *y = t ? dshade_array_create(device, DSHADE_FLOAT64, SHAPE(1, 1, 4), numbers) : NULL;
    dshade_tape *tape = y ? dshade_tape_create(device, DSHADE_BACKWARD, 64) : NULL;
    bool failed = !tape || dshade_bind(kernel, "x", x) || dshade_bind(kernel, "t", t) || dshade_bind(kernel, "y", y) ||
                  dshade_set_number(kernel, "order", 0) || dshade_set_number(kernel, "gain", 2) ||
                  dshade_tape_begin(tape) || dshade_dispatch(kernel, 1, 1, 1) || dshade_dispatch(kernel, 1, 1, 1) ||
                  dshade_tape_end(tape) || dshade_tape_backward(tape, 1, &y, NULL) ||
                  dshade_array_read(dshade_array_gradient(x), DSHADE_FLOAT64, numbers, 3);
    dshade_run_status status = failed ? dshade_last_status() : DSHADE_RUN_DONE;
    *gradient = numbers[2];
    dshade_clear_arguments(kernel);
    dshade_tape_release(tape);
    dshade_array_release(x);
    dshade_array_release(t);
    dshade_array_release(y);
    return status;
}

START_TEST(memory_may_run_out_anywhere)
{
    double gradient;
    dshade_kernel *kernel = kernel_of("a.hlsl", shader, "");
    OK(differentiate(kernel, &gradient));
    long failures = 0;
    for (long count = 0; allocations_left < 0; count++) {
        OK(dshade_device_wait(device));
        ck_assert_uint_eq(dshade_device_count(device, DSHADE_BYTES), 0);
        allocations_left = count;
        dshade_run_status status = differentiate(kernel, &gradient);
        long left = allocations_left;
        allocations_left = -1;
        ck_assert_msg(status ? status == DSHADE_RUN_NO_MEMORY : gradient == 6, "at %ld: %s", count,
                      dshade_last_message());
        failures += status != DSHADE_RUN_DONE;
        if (left >= 0)
            break;
    }
    ck_assert_int_gt(failures, 40);
    for (long count = 0; count < 400; count++) { // and while a kernel is made
        allocations_left = count;
        dshade_kernel *other = dshade_kernel_compile(device, "a.hlsl", shader, NULL, 0, NULL);
        long left = allocations_left;
        allocations_left = -1;
        ck_assert_msg(other || strstr(dshade_last_message(), "out of memory"), "%s", dshade_last_message());
        dshade_kernel_release(other);
        if (left >= 0)
            break;
    }
}

START_TEST(a_lost_device_stays_lost)
{
    double gradient;
    dshade_kernel *kernel = kernel_of("a.hlsl", shader, "");
    loses_device = true;
    FAILS(differentiate(kernel, &gradient), DEVICE_LOST, "the device was lost");
    loses_device = false;
    FAILS(differentiate(kernel, &gradient), DEVICE_LOST, dshade_device_name(device));
    FAILS(dshade_device_wait(device), DEVICE_LOST, "the device was lost");
}

TCase *fault_tests(void)
{
    TCase *tests = create_case("faults");
    tcase_add_test(tests, wrong_arguments_are_named);
    tcase_add_test(tests, wrong_arrays_and_shaders_are_named);
    tcase_add_loop_test(tests, a_missing_feature_or_device_is_named, 0, 2);
    tcase_add_test(tests, memory_may_run_out_anywhere);
    tcase_add_test(tests, a_lost_device_stays_lost);
    return tests;
}
