/* dshade-vulkan: the part of dshade that needs a device. dshade itself is linked statically, so it cannot load a
 * driver, and it has to outlive a shader that never ends. */
#include <math.h>
#include <stdio.h>

#include "check.h"

enum {
    USUAL_POINTS = 4,
    PATIENT_POINTS = 32,
    MOST_POINTS = 160,
    COMPILING_FACTOR = 30,
    COMPARING_FACTOR = 100,
    SEARCH_FACTOR = 6
};

/* Differences need more bits than these formats of GLSL have. The finer ones clamp as they do. */
static const char *const finer_formats[] = {"-Drgba8=rgba16",
                                            "-Drg8=rg16",
                                            "-Dr8=r16",
                                            "-Drgba8_snorm=rgba16_snorm",
                                            "-Drg8_snorm=rg16_snorm",
                                            "-Dr8_snorm=r16_snorm",
                                            "-Drgba16f=rgba32f",
                                            "-Drg16f=rg32f",
                                            "-Dr16f=r32f",
                                            "-Drgb10_a2=rgba16",
                                            "-Dr11f_g11f_b10f=rgba32f"};

static dshade_kernel *compile(const Check *check)
{
    const Order *order = &check->order;
    return dshade_kernel_compile(check->device, order->path, order->source, order->entry, order->flags.count,
                                 order->flags.items);
}

static bool has_coarse_format(const Module *module)
{
    FOR_EACH (i, module->bindings) {
        const Format *format = module->bindings.items[i].texels.format;
        if (format && !is_integer(format->scalar) && format->scalar.bits < 32 && !module->is_hlsl)
            return true;
    }
    return false;
}

static _Noreturn void pass_on_refusal(void)
{
    printf("refusal %s\n", dshade_last_message());
    end_process();
}

static void compile_subject(Check *check)
{
    Order *order = &check->order;
    if (!(check->subject = compile(check)))
        pass_on_refusal();
    size_t own = order->flags.count;
    for (size_t i = 0; i < COUNT_OF(finer_formats) && has_coarse_format(check->subject->passes[DSHADE_PLAIN]); i++)
        MUST(PUSH(order->flags, finer_formats[i]));
    dshade_kernel *finer = order->flags.count > own ? compile(check) : NULL;
    check->subject = finer ? finer : check->subject;
    order->flags.count = finer ? order->flags.count : own;
    if (!pass_of(check->subject, DSHADE_BACKWARD))
        pass_on_refusal();
    if (!pass_of(check->subject, DSHADE_FORWARD))
        MUST(append_text(&check->forward_refusal, "%s", dshade_last_message()));
}

/* glslang takes a uniform that is declared `const` for a constant 0. */
static bool lacks_uniform(const Module *reference, const Module *plain)
{
    FOR_EACH (i, plain->bindings) {
        const Binding *binding = &plain->bindings.items[i];
        bool is_there = !plain->is_hlsl || !binding->is_active || binding->kind != KIND_UNIFORM_BUFFER;
        FOR_EACH (k, reference->bindings)
            is_there |=
                reference->bindings.items[k].is_active && is_same(reference->bindings.items[k].name, binding->name);
        if (!is_there)
            return true;
    }
    return false;
}

static void compile_reference(Check *check, size_t seconds)
{
    Order *order = &check->order;
    if (attempt(order, seconds, "glslang")) {
        MUST(PUSH(order->flags, "--prefer-glslang"));
        check->reference = compile(check);
        order->flags.count--;
    }
    if (!check->reference ||
        lacks_uniform(check->reference->passes[DSHADE_PLAIN], check->subject->passes[DSHADE_PLAIN]))
        MUST(check->reference = compile(check));
}

static void compile_all(Check *check)
{
    Order *order = &check->order;
    size_t seconds = COMPILING_FACTOR * order->seconds;
    if (!attempt(order, seconds, "compiling"))
        give_up("the driver or glslang crashed, or did not finish in %zu seconds", seconds);
    MUST(check->device = dshade_device_open(NULL));
    check->device->compiles_quickly = true;
    dshade_device_set_guard(check->device, accept_crash, NULL);
    compile_subject(check);
    compile_reference(check, seconds);
    const Module *plain = check->subject->passes[DSHADE_PLAIN];
    check->is_drawn = plain->is_fragment;
    check->has_halves = packs_halves(plain);
    check->computes_in_halves = strstr(plain->report, "shaderFloat16");
    check->asks_lengths = asks_lengths(plain);
    check->has_waves = json_array_size(json_object_get(plain->kernel, "subgroup_operations")) ||
                       strstr(plain->report, "computeDerivativeGroup");
}

static size_t count_stores(Check *check)
{
    size_t count = 0;
    run(check, check->reference, NULL, check->values);
    FOR_EACH (r, check->resources) {
        const Resource *output = &check->resources.items[r];
        for (size_t i = 0; output->is_output && i < output->shape.count; i++)
            count += check->values[output->first_output + i] != output->numbers[i] && field_of(output, i)->has_twin;
    }
    return count;
}

/* Groups along an axis that the shader ignores would all update the same elements, which is a race in any order. A
 * second update may change a few more numbers than the first, but an axis that is used about doubles their count. */
static void drop_idle_axes(Check *check)
{
    for (size_t axis = 1; axis < 3 && check->updates_outputs && !check->are_groups_given; axis++) {
        size_t groups = check->groups[axis], stores = groups > 1 ? count_stores(check) : 0;
        check->groups[axis] = 1;
        if (stores && 3 * count_stores(check) <= 2 * stores)
            check->groups[axis] = groups;
    }
}

/* Whether the untouched shader ends there, and stores something. */
static bool try_point(Check *check)
{
    Order *order = &check->order;
    draw_point(check);
    /* A driver may compile at the first dispatch, which must not count as running. */
    if (!attempt(order, COMPILING_FACTOR * order->seconds, "pipeline"))
        give_up("the driver crashed on the untouched shader, or did not finish compiling it");
    MUST(!(check->is_drawn ? dshade_draw(check->reference) : dshade_dispatch(check->reference, 0, 0, 0)) &&
         !dshade_device_wait(check->device));
    if (!attempt(order, order->seconds, "point %zu", check->point))
        return false;
    free(check->values);
    check->values = must_allocate(check->output_count, sizeof(double));
    drop_idle_axes(check);
    return count_stores(check);
}

static bool are_all_settled(const Check *check, size_t points)
{
    FOR_EACH (i, check->resources)
        if (!is_settled(&check->resources.items[i], points))
            return false;
    return true;
}

/* The first points compare along every input. Later ones look for those that have not shown a slope yet. */
static void compare_at_point(Check *check, bool is_early, size_t points)
{
    bool lacks_outputs = false;
    FOR_EACH (i, check->resources)
        lacks_outputs |= check->resources.items[i].is_output && !is_settled(&check->resources.items[i], 1);
    FOR_EACH (i, check->resources) {
        Resource *input = &check->resources.items[i];
        bool is_due = is_early && !(input->binding->kind == KIND_CONSTANT && input->tally.points);
        if (input->has_twin && !input->fault && input->binding->kind != KIND_DEPTH &&
            (is_due || ((!is_settled(input, points) || lacks_outputs) && (!input->is_output || input->binding->reads) &&
                        has_influence(check, input))))
            compare(check, input);
    }
}

static bool has_fault(const Check *check)
{
    FOR_EACH (i, check->resources)
        if (check->resources.items[i].fault)
            return true;
    return false;
}

static void visit_points(Check *check)
{
    Order *order = &check->order;
    size_t points = order->points ? order->points : USUAL_POINTS, visited = 0;
    double deadline = INFINITY;
    for (; check->point < MAX(MOST_POINTS, 4 * points); check->point++) {
        size_t needed = has_fault(check) ? 0 : check->point < MAX(PATIENT_POINTS, 2 * points) ? points : 1;
        if ((visited >= points && are_all_settled(check, needed)) || (!order->points && seconds_now() > deadline))
            break;
        if (!try_point(check))
            continue;
        if (!attempt(order, COMPARING_FACTOR * order->seconds, "derivatives %zu", check->point))
            give_up("a derivative of '%s' crashed or never ended, though the untouched shader ran\nthat is at point "
                    "%zu, with %s",
                    order->entry, check->point + 1, spell_point(check));
        compare_at_point(check, visited++ < points, needed);
        find_spare_descriptors(check);
        deadline = fmin(deadline, seconds_now() + (double)(SEARCH_FACTOR * order->seconds));
    }
}

int main(int argc, char **argv)
{
    if (argc != 2 || !is_same(argv[1], "--order")) {
        fputs("dshade-vulkan is run by dshade, for --check on an entry point\n", stderr);
        return DSHADE_WRONG_CALL;
    }
    prepare_process();
    static Check check;
    check.order = read_order();
    compile_all(&check);
    list_resources(&check);
    check.reference = create_initialized(&check);
    fill_sampler_arrays(check.subject);
    fill_sampler_arrays(check.reference);
    visit_points(&check);
    give_verdicts(&check);
    end_process();
}
