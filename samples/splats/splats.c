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
    Fit fit;
    if (!start_adam(run, SPLATS * sizeof(Splat) / sizeof(float)) ||
        !fit_open(&fit, run, "splats", (FitSettings){.side = SIDE, .batch = 1024, .strip = 4, .rate = 0.05F}))
        return false;
    scatter(run, (Splat *)run->optimizer.parameters);
    return sheet_add_picture(&run->sheet, "target", fit.target) && fit_render(&fit, "start", &run->first_loss) &&
           fit_descend(&fit, "") && fit_render(&fit, "result", &run->last_loss);
}

int main(int argc, char **argv)
{
    return sample_main(&(Sample){"Fits 2D Gaussians to a picture.", true, 200, train}, argc, argv);
}
