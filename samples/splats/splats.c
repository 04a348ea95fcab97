// Fits 2D Gaussians to a picture.
#include <math.h>

#include "fit.h"
#include "shape.h"

typedef struct {
    float x, y, log_width, log_height, angle, red, green, blue, opacity;
} Splat;

static void scatter(Run *run, Splat *splats)
{
    for (int i = 0; i < SPLATS; i++) {
        Splat *splat = &splats[i];
        splat->x = random_between(run, 0, 1 / PLACE_UNIT);
        splat->y = random_between(run, 0, 1 / PLACE_UNIT);
        splat->log_width = logf(random_between(run, 0.02F, 0.05F));
        splat->log_height = logf(random_between(run, 0.02F, 0.05F));
        splat->angle = random_between(run, 0, 3);
        splat->red = random_between(run, 0, 1);
        splat->green = random_between(run, 0, 1);
        splat->blue = random_between(run, 0, 1);
    }
}

static bool train(Run *run)
{
    Splat splats[SPLATS] = {0};
    scatter(run, splats);
    dshade_array *parameters = make_array(run, DSHADE_FLOAT32, SPLATS * sizeof(Splat) / sizeof(float), splats);
    Fit fit = {SIDE, .batch = 1024, .strip = 4};
    fit_open(&fit, run, load_kernel(run, "splats/splats.hlsl", "splats,losses"));
    must(dshade_bind(fit.kernel, "splats", parameters));
    run->first_loss = fit_render(&fit);
    if (!fit_show(&fit, "target", fit.target) || !fit_show(&fit, "start", fit.image) ||
        !descend(run, "", (Descent){parameters, .rate = 0.05F, .beta2 = 0.99F, fit_batch, &fit}))
        return false;
    run->last_loss = fit_render(&fit);
    return fit_show(&fit, "result", fit.image);
}

int main(int argc, char **argv)
{
    return sample_main(&(Sample){"Fits 2D Gaussians to a picture.", true, 200, train}, argc, argv);
}
