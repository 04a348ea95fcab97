// The passes of fit.h.
#include "fit.h"

enum { GROUP = 64 };

bool fit_open(Fit *fit, Run *run, const char *name, FitSettings settings)
{
    int side = settings.side;
    size_t pixels = (size_t)side * side;
    *fit = (Fit){.run = run,
                 .settings = settings,
                 .target = {side, side, host_buffer(run->host, BINDING_TARGET, pixels * sizeof(Colour))},
                 .image = {side, side, host_buffer(run->host, BINDING_IMAGE, pixels * sizeof(Colour))},
                 .batch = host_buffer(run->host, BINDING_BATCH, pixels * sizeof(uint32_t)),
                 .losses = host_buffer(run->host, BINDING_LOSSES, pixels * sizeof(float)),
                 .loss_gradients = host_buffer(run->host, BINDING_LOSS_GRADIENTS, pixels * sizeof(float))};
    if (!fit->target.pixels || !fit->image.pixels || !fit->batch || !fit->losses || !fit->loss_gradients)
        return false;
    draw_picture(fit->target, 0, 0, side, run->given);
    return load_passes(run, name, &fit->passes);
}

bool fit_render(Fit *fit, const char *label, double *loss)
{
    uint32_t pixels = fit->settings.side * fit->settings.side;
    for (uint32_t i = 0; i < pixels; i++)
        fit->batch[i] = i;
    if (!host_dispatch(fit->run->host, fit->passes.forward, pixels / GROUP, 1, 1))
        return false;
    *loss = mean(fit->losses, pixels);
    return !label || sheet_add_picture(&fit->run->sheet, label, fit->image);
}

// One strip from each equal part of the picture: less noise than independent draws, and no pixel twice.
static void choose_batch(Fit *fit)
{
    FitSettings settings = fit->settings;
    uint32_t choices = settings.side * settings.side / settings.batch;
    for (uint32_t i = 0; i < settings.batch; i += settings.strip) {
        uint32_t first = i * choices + settings.strip * (uint32_t)random_between(fit->run, 0, choices - 1e-3F);
        for (uint32_t k = 0; k < settings.strip; k++)
            fit->batch[i + k] = first + k;
    }
}

static bool find_gradient(void *model, double *loss)
{
    Fit *fit = model;
    uint32_t batch = fit->settings.batch;
    choose_batch(fit);
    if (!host_dispatch(fit->run->host, fit->passes.forward, batch / GROUP, 1, 1))
        return false;
    *loss = mean(fit->losses, batch);
    // Each loss gets a gradient of 1, not of 1 / batch, which halves could not carry back. The optimizer divides.
    for (uint32_t i = 0; i < batch; i++)
        fit->loss_gradients[i] = 1;
    fit->run->optimizer.settings->gradient_scale = 1.0F / batch;
    return host_dispatch(fit->run->host, fit->passes.backward, batch / GROUP, 1, 1);
}

bool fit_descend(Fit *fit, const char *label)
{
    return descend(fit->run, label, fit->settings.rate, find_gradient, fit);
}
