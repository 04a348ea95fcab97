// Renders views of two materials, forgets their parameters, and recovers them from the views alone.
#include <math.h>
#include <stdio.h>
#include <string.h>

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

static bool render_target(Fit *fit, Picture albedo)
{
    float *logits = fit->run->optimizer.parameters;
    double unused;
    set_truth(logits, albedo);
    if (!fit_render(fit, "target", &unused))
        return false;
    memcpy(fit->target.pixels, fit->image.pixels, sizeof(Colour[SIDE][SIDE]));
    memset(logits, 0, sizeof(float[PARAMETERS]));
    return true;
}

static bool train(Run *run)
{
    Fit fit;
    Colour texels[TEXTURE_SIDE * TEXTURE_SIDE];
    Picture albedo = {TEXTURE_SIDE, TEXTURE_SIDE, texels};
    draw_picture(albedo, 0, 0, TEXTURE_SIDE, run->given);
    if (!start_adam(run, PARAMETERS))
        return false;
    // The first gradients of the roughness are huge. Adam must forget them soon, or the texture takes the highlights.
    run->optimizer.settings->beta2 = 0.9F;
    if (!fit_open(&fit, run, "material", (FitSettings){.side = SIDE, .batch = 16384, .strip = 1, .rate = 0.15F}) ||
        !render_target(&fit, albedo) || !fit_render(&fit, "start", &run->first_loss) || !fit_descend(&fit, "") ||
        !fit_render(&fit, "result", &run->last_loss))
        return false;
    for (int i = 0; i < ALBEDO; i++)
        printf("%-18s %.3f, truly %.3f\n", scalars[i].name, sigmoid(run->optimizer.parameters[i]), scalars[i].truth);
    read_albedo(run->optimizer.parameters, albedo);
    return sheet_add_picture(&run->sheet, "recovered albedo", albedo);
}

int main(int argc, char **argv)
{
    const char *summary = "Recovers two materials from rendered views. The picture is the albedo of one.";
    return sample_main(&(Sample){summary, true, 600, train}, argc, argv);
}
