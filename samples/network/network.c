// Teaches a small network a picture: once on arrays of floats, and once on cooperative vectors of halves.
#include <math.h>
#include <stdio.h>

#include "fit.h"
#include "shape.h"

// He's initialization, with the biases left at 0.
static void randomize_layer(Run *run, int first, int inputs, int outputs)
{
    float bound = sqrtf(6.0F / inputs);
    for (int i = 0; i < inputs * outputs; i++)
        run->optimizer.parameters[first + i] = random_between(run, -bound, bound);
}

// Both forms start from the same weights and see the same batches. The run's last loss is the larger one.
static bool train_form(Run *run, const char *form)
{
    Fit fit;
    run->random = 0;
    if (!start_adam(run, WEIGHTS) ||
        !fit_open(&fit, run, form, (FitSettings){.side = SIDE, .batch = 256, .strip = 1, .rate = 0.02F}))
        return false;
    randomize_layer(run, 0, FEATURES, WIDTH);
    randomize_layer(run, SECOND_LAYER, WIDTH, WIDTH);
    randomize_layer(run, THIRD_LAYER, WIDTH, 3);

    bool is_first = !run->sheet.panel_count;
    double last_loss;
    // A step at a rate of 0 only fills in the halves.
    if (!optimizer_step(&run->optimizer, 0) || (is_first && !sheet_add_picture(&run->sheet, "target", fit.target)) ||
        !fit_render(&fit, is_first ? "start" : NULL, &run->first_loss) || !fit_descend(&fit, form) ||
        !fit_render(&fit, form, &last_loss))
        return false;
    printf("%s: %.4g -> %.4g\n", form, run->first_loss, last_loss);
    if (!(last_loss <= run->last_loss))
        run->last_loss = last_loss;
    return true;
}

static bool train(Run *run)
{
    return train_form(run, "arrays") && train_form(run, "coopvec");
}

int main(int argc, char **argv)
{
    return sample_main(&(Sample){"Teaches a small network a picture, in floats and in halves.", true, 400, train}, argc,
                       argv);
}
