// Renders views of two materials, forgets their parameters, and recovers them from the views alone.
#include <math.h>
#include <stdio.h>

#include "fit.h"
#include "shape.h"

static const struct {
    const char *name;
    float truth;
} scalars[ALBEDO] = {
    [PLASTIC_ROUGHNESS] = {"plastic roughness", 0.3F}, [PLASTIC_SPECULAR] = {"plastic specular", 0.06F},
    [METAL_ROUGHNESS] = {"metal roughness", 0.38F},    [METAL_TINT] = {"metal red", 0.95F},
    [METAL_TINT + 1] = {"metal green", 0.62F},         [METAL_TINT + 2] = {"metal blue", 0.25F},
};

static float logit(float value)
{
    float inside = fminf(fmaxf(value, 0.005F), 0.995F);
    return logf(inside / (1 - inside));
}

static float sigmoid(float x)
{
    return 1 / (1 + expf(-x));
}

// The shader shows the square root of light, so a picture's colour is squared to give an albedo.
static void set_truth(float *logits, Picture albedo)
{
    for (int i = 0; i < ALBEDO; i++)
        logits[i] = logit(scalars[i].truth);
    for (int i = 0; i < TEXTURE_SIDE * TEXTURE_SIDE; i++) {
        Colour colour = albedo.pixels[i];
        float *texel = &logits[ALBEDO + 3 * i];
        texel[0] = logit(colour.r * colour.r);
        texel[1] = logit(colour.g * colour.g);
        texel[2] = logit(colour.b * colour.b);
    }
}

static void read_albedo(const float *logits, Picture albedo)
{
    for (int i = 0; i < TEXTURE_SIDE * TEXTURE_SIDE; i++) {
        const float *texel = &logits[ALBEDO + 3 * i];
        albedo.pixels[i] = (Colour){sqrtf(sigmoid(texel[0])), sqrtf(sigmoid(texel[1])), sqrtf(sigmoid(texel[2])), 0};
    }
}

static bool train(Run *run)
{
    float logits[PARAMETERS];
    Colour texels[TEXTURE_SIDE * TEXTURE_SIDE];
    Picture albedo = {TEXTURE_SIDE, TEXTURE_SIDE, texels};
    draw_picture(albedo, 0, 0, TEXTURE_SIDE, run->given);
    set_truth(logits, albedo);
    dshade_array *parameters = make_array(run, DSHADE_FLOAT32, PARAMETERS, logits);
    Fit fit = {SIDE, .batch = 16384, .strip = 1};
    fit_open(&fit, run, load_kernel(run, "material/material.hlsl", "logits,losses"));
    must(dshade_bind(fit.kernel, "logits", parameters));
    fit_render(&fit);
    must(dshade_array_copy(fit.target, fit.image));
    must(dshade_array_write(parameters, DSHADE_FLOAT32, NULL, PARAMETERS));

    run->first_loss = fit_render(&fit);
    // The first gradients of the roughness are huge. Adam must forget them soon, or the texture takes the highlights.
    if (!fit_show(&fit, "target", fit.target) || !fit_show(&fit, "start", fit.image) ||
        !descend(run, "", (Descent){parameters, .rate = 0.15F, .beta2 = 0.9F, fit_batch, &fit}))
        return false;
    run->last_loss = fit_render(&fit);
    read_floats(parameters, logits);
    for (int i = 0; i < ALBEDO; i++)
        printf("%-18s %.3f, truly %.3f\n", scalars[i].name, sigmoid(logits[i]), scalars[i].truth);
    read_albedo(logits, albedo);
    return fit_show(&fit, "result", fit.image) && sheet_add_picture(&run->sheet, "recovered albedo", albedo);
}

int main(int argc, char **argv)
{
    const char *summary = "Recovers two materials from rendered views. The picture is the albedo of one.";
    return sample_main(&(Sample){summary, true, 600, train}, argc, argv);
}
