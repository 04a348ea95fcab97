// Teaches a small network a picture: once on arrays of floats, and once on cooperative vectors of halves.
#include <math.h>
#include <stdio.h>

#include "fit.h"
#include "shape.h"

// He's initialization, with the biases left at 0.
static void randomize_layer(Run *run, float *weights, int inputs, int outputs)
{
    float bound = sqrtf(6.0F / inputs);
    for (int i = 0; i < inputs * outputs; i++)
        weights[i] = random_between(run, -bound, bound);
}

// Both forms start from the same weights and see the same batches. The run's last loss is the larger one.
static bool train_form(Run *run, const char *form, const char *path, bool has_halves)
{
    float weights[WEIGHTS] = {0};
    run->random = 0;
    randomize_layer(run, weights, FEATURES, WIDTH);
    randomize_layer(run, weights + SECOND_LAYER, WIDTH, WIDTH);
    randomize_layer(run, weights + THIRD_LAYER, WIDTH, 3);
    Fit fit = {SIDE, .batch = 256, .strip = 1};
    Descent descent = {make_array(run, DSHADE_FLOAT32, WEIGHTS, weights),
                       has_halves ? make_array(run, DSHADE_FLOAT32, WEIGHTS, weights) : NULL,
                       .rate = 0.02F,
                       .beta2 = 0.99F,
                       fit_batch,
                       &fit};
    fit_open(&fit, run, load_kernel(run, path, NULL));
    must(dshade_bind(fit.kernel, "weights", has_halves ? descent.halves : descent.parameters));

    run->first_loss = fit_render(&fit);
    if ((!has_halves && (!fit_show(&fit, "target", fit.target) || !fit_show(&fit, "start", fit.image))) ||
        !descend(run, form, descent))
        return false;
    double last_loss = fit_render(&fit);
    printf("%s: %.4g -> %.4g\n", form, run->first_loss, last_loss);
    if (!(last_loss <= run->last_loss))
        run->last_loss = last_loss;
    return fit_show(&fit, form, fit.image);
}

static bool train(Run *run)
{
    return train_form(run, "arrays", "network/arrays.comp", false) &&
           train_form(run, "coopvec", "network/coopvec.comp", true);
}

int main(int argc, char **argv)
{
    return sample_main(&(Sample){"Teaches a small network a picture, in floats and in halves.", true, 400, train}, argc,
                       argv);
}
