// The passes of fit.h.
#include "fit.h"

enum { GROUP = 64, MOST_PIXELS = 256 * 256 };

static Colour colours[MOST_PIXELS];
static uint32_t pixels[MOST_PIXELS];

void fit_open(Fit *fit, Run *run, dshade_kernel *kernel)
{
    size_t floats = 4 * fit->side * fit->side;
    draw_picture((Picture){fit->side, fit->side, colours}, 0, 0, fit->side, run->given);
    fit->run = run;
    fit->kernel = kernel;
    fit->losses = make_array(run, DSHADE_FLOAT32, fit->batch, NULL);
    must(dshade_bind(kernel, "target", fit->target = make_array(run, DSHADE_FLOAT32, floats, colours)));
    must(dshade_bind(kernel, "image", fit->image = make_array(run, DSHADE_FLOAT32, floats, NULL)));
}

// Of as many pixels as there are losses.
static dshade_array *render(const Fit *fit, dshade_array *losses)
{
    must(dshade_set(fit->kernel, "batch", DSHADE_UINT32, pixels, dshade_array_count(losses)));
    must(dshade_bind(fit->kernel, "losses", losses));
    must(dshade_dispatch(fit->kernel, dshade_array_count(losses) / GROUP, 1, 1));
    return losses;
}

double fit_render(Fit *fit)
{
    for (int i = 0; i < fit->side * fit->side; i++)
        pixels[i] = i;
    return mean(render(fit, make_array(fit->run, DSHADE_FLOAT32, fit->side * fit->side, NULL)));
}

bool fit_show(const Fit *fit, const char *label, dshade_array *picture)
{
    read_floats(picture, colours);
    return sheet_add_picture(&fit->run->sheet, label, (Picture){fit->side, fit->side, colours});
}

// One strip from each equal part of the picture: less noise than independent draws, and no pixel twice.
dshade_array *fit_batch(void *model)
{
    const Fit *fit = model;
    uint32_t choices = fit->side * fit->side / fit->batch;
    for (uint32_t i = 0; i < fit->batch; i += fit->strip) {
        uint32_t first = i * choices + fit->strip * (uint32_t)random_between(fit->run, 0, choices - 1e-3F);
        for (uint32_t k = 0; k < fit->strip; k++)
            pixels[i + k] = first + k;
    }
    return render(fit, fit->losses);
}
