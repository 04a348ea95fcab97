#include "painter.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>

#define OWN(name) "dshade_fit_" name

enum { LANES = 4, MOST_NAME_BYTES = 512 };

/* Gives values to all that the user's shader takes from a host. */
typedef struct Supplier {
    const Painter *painter;
    FitOrder *order;
    dshade_kernel *kernel;
    bool warns;
} Supplier;

static const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool is_resolution(const char *name)
{
    char lower[MOST_NAME_BYTES] = {0};
    for (size_t i = 0; name[i] && i + 1 < sizeof lower; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    size_t length = strlen(lower), wanted = strlen("resolution");
    return length >= wanted && is_same(lower + length - wanted, "resolution") && !strstr(lower, "inv");
}

static bool take_given(const Supplier *supplier, const char *name)
{
    bool is_given = false;
    FOR_EACH (i, supplier->order->uniforms) {
        Placement *given = &supplier->order->uniforms.items[i];
        if (!is_same(given->name, name))
            continue;
        MUST(!dshade_set(supplier->kernel, name, DSHADE_FLOAT64, given->numbers.items, given->numbers.count));
        is_given = given->is_used = true;
    }
    return is_given;
}

static void supply_uniform(const Supplier *supplier, const char *name, const json_t *type)
{
    if (take_given(supplier, name))
        return;
    const json_t *members = json_object_get(type, "members");
    for (size_t i = 0; i < json_array_size(members); i++) {
        char path[MOST_NAME_BYTES];
        snprintf(path, sizeof path, "%s.%s", name, text_in(json_array_get(members, i), "name"));
        supply_uniform(supplier, path, json_object_get(json_array_get(members, i), "type"));
    }
    if (members)
        return;
    if (is_resolution(name) && is_same(text_in(type, "kind"), "vector")) {
        double size[LANES] = {(double)supplier->painter->width, (double)supplier->painter->height, 1, 1};
        MUST(!dshade_set(supplier->kernel, name, DSHADE_FLOAT64, size,
                         (size_t)json_integer_value(json_object_get(type, "length"))));
        return;
    }
    bool is_rate = is_same(name, "iFrameRate"), is_delta = is_same(name, "iTimeDelta");
    MUST(!dshade_set_number(supplier->kernel, name,
                            is_rate    ? 60
                            : is_delta ? 1 / 60.0
                                       : is_same(name, "iSampleRate") * 44100));
    if (supplier->warns &&
        place_among(name,
                    "iTime iMouse iDate iTimeDelta iFrameRate iSampleRate iFrame iChannelTime iChannelResolution") < 0)
        printf("warning the uniform '%s' is taken to be 0; --at %s=A,B gives it numbers\n", name, name);
}

static void supply_binding(const Supplier *supplier, const json_t *binding)
{
    const char *name = text_in(binding, "name"), *kind = text_in(binding, "kind");
    if (!strncmp(name, OWN(""), strlen(OWN(""))) || is_same(kind, "sampler"))
        return;
    if (is_same(kind, "uniform_buffer") || is_same(kind, "push_constants")) {
        supply_uniform(supplier, name, json_object_get(binding, "type"));
        return;
    }
    if (is_same(text_in(binding, "access"), "none"))
        return;
    if (place_among(kind, "sampled_image combined_image_sampler") < 0 || !is_same(text_in(binding, "dimension"), "2D"))
        give_up("--fit has nothing to bind to '%s'\nit supplies only uniforms and 2D textures", name);
    dshade_array *black =
        dshade_array_create(supplier->painter->device, DSHADE_FLOAT32, 3, (size_t[]){1, 1, LANES}, NULL);
    MUST(black && !dshade_bind(supplier->kernel, name, black));
    dshade_array_release(black);
    if (supplier->warns)
        printf("warning the texture '%s' is taken to be black\n", name);
}

static dshade_kernel *compile(const Painter *painter, FitOrder *order, bool warns)
{
    Supplier supplier = {painter, order, .warns = warns};
    MUST(supplier.kernel = dshade_kernel_compile(painter->device, "<--fit>", order->source, "main", order->flags.count,
                                                 order->flags.items));
    json_t *report = json_loads(dshade_kernel_report(supplier.kernel, DSHADE_PLAIN), 0, NULL);
    const json_t *bindings = json_object_get(json_array_get(json_object_get(report, "kernels"), 0), "bindings");
    for (size_t i = 0; i < json_array_size(bindings); i++)
        supply_binding(&supplier, json_array_get(bindings, i));
    FOR_EACH (i, order->uniforms)
        if (warns && !order->uniforms.items[i].is_used)
            printf("warning --at: the shader reads no uniform '%s' from its host\n", order->uniforms.items[i].name);
    json_decref(report);
    MUST(!dshade_set(supplier.kernel, OWN("size"), DSHADE_FLOAT64,
                     (double[]){(double)painter->width, (double)painter->height}, 2));
    return supplier.kernel;
}

Painter open_painter(FitOrder *order, size_t width, size_t height)
{
    Painter painter = {.width = width, height, order->numbers.count};
    MUST(painter.device = dshade_device_open(NULL));
    dshade_device_set_guard(painter.device, accept_crash, NULL);
    painter.colours = compile(&painter, order, true);
    static const char *const more[] = {"-DDSHADE_FIT_SLOPES", "--bwd", OWN("shade")};
    for (size_t i = 0; i < COUNT_OF(more); i++)
        MUST(PUSH(order->flags, more[i]));
    painter.slopes = compile(&painter, order, false);
    return painter;
}

Grid grid_with_stride(const Painter *painter, size_t stride)
{
    size_t width = MAX(painter->width / stride, 1), height = MAX(painter->height / stride, 1);
    return (Grid){stride, width, height, width * height};
}

static void aim(const Painter *painter, dshade_kernel *kernel)
{
    const Grid *grid = &painter->grid;
    MUST(!dshade_bind(kernel, OWN("colour"), painter->frame) &&
         !dshade_bind(kernel, OWN("slopes"), painter->stored_slopes) &&
         !dshade_set_number(kernel, OWN("stride"), (double)grid->stride) &&
         !dshade_set(kernel, OWN("grid"), DSHADE_FLOAT64, (double[]){(double)grid->width, (double)grid->height}, 2));
}

void use_grid(Painter *painter, Grid grid)
{
    dshade_array_release(painter->frame);
    dshade_array_release(painter->stored_slopes);
    free(painter->texels);
    painter->grid = grid;
    painter->texels = must_allocate(grid.area * LANES, sizeof(float));
    MUST(painter->frame =
             dshade_array_create(painter->device, DSHADE_FLOAT32, 3, (size_t[]){grid.height, grid.width, LANES}, NULL));
    MUST(painter->stored_slopes = dshade_array_create(painter->device, DSHADE_FLOAT32, 1,
                                                      (size_t[]){grid.area * painter->number_count}, NULL));
    aim(painter, painter->colours);
    aim(painter, painter->slopes);
}

static void draw_with(const Painter *painter, dshade_kernel *kernel, const double *numbers)
{
    MUST(!dshade_set(kernel, OWN("numbers"), DSHADE_FLOAT64, numbers, painter->number_count) && !dshade_draw(kernel));
}

static float or_zero(float number)
{
    return isfinite(number) ? number : 0;
}

void paint(Painter *painter, const double *numbers, float *planes)
{
    size_t area = painter->grid.area;
    draw_with(painter, painter->colours, numbers);
    MUST(!dshade_array_read(painter->frame, DSHADE_FLOAT32, painter->texels, area * LANES));
    for (size_t channel = 0; channel < CHANNELS; channel++)
        for (size_t i = 0; i < area; i++)
            planes[channel * area + i] = or_zero(painter->texels[i * LANES + channel]);
}

void paint_slopes(Painter *painter, const double *numbers, size_t channel, float *planes)
{
    size_t count = painter->grid.area * painter->number_count;
    float seed[CHANNELS] = {0};
    seed[channel] = 1;
    MUST(!dshade_set(painter->slopes, OWN("channel"), DSHADE_FLOAT32, seed, CHANNELS));
    draw_with(painter, painter->slopes, numbers);
    MUST(!dshade_array_read(painter->stored_slopes, DSHADE_FLOAT32, planes, count));
    for (size_t i = 0; i < count; i++)
        planes[i] = or_zero(planes[i]);
}
