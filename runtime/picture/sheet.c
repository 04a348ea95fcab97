// Lays out the panels and plots its losses.
#include "sheet.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GAP = 8, TOP = LETTER_HEIGHT + 2 * GAP, AXIS_WIDTH = 6 * LETTER_WIDTH, AXIS_HEIGHT = LETTER_HEIGHT + GAP };

static const Colour paper = {1, 1, 1, 0}, ink = {0.15F, 0.15F, 0.15F, 0}, rule = {0.85F, 0.85F, 0.85F, 0};
static const Colour curve_colours[MOST_CURVES] = {{0.1F, 0.35F, 0.75F, 0}, {0.9F, 0.45F, 0.1F, 0}};

Picture sheet_add_panel(Sheet *sheet, const char *label)
{
    assert(sheet->panel_count < MOST_PANELS);
    Picture picture = picture_new(PANEL_SIDE, PANEL_SIDE);
    sheet->panels[sheet->panel_count++] = (Panel){label, picture};
    return picture;
}

bool sheet_add_picture(Sheet *sheet, const char *label, Picture picture)
{
    Picture panel = sheet_add_panel(sheet, label);
    if (panel.pixels)
        draw_picture(panel, 0, 0, PANEL_SIDE, picture);
    return panel.pixels;
}

float *sheet_add_curve(Sheet *sheet, const char *label)
{
    assert(sheet->curve_count < MOST_CURVES);
    float *losses = calloc(sheet->steps, sizeof *losses);
    if (!losses)
        perror("losses");
    sheet->curves[sheet->curve_count++] = (Curve){label, losses};
    return losses;
}

// A loss of 0, or one that is not finite, lies at an end of the scale.
static float exponent_of(float loss)
{
    return fmaxf(fminf(log10f(loss), 9), -9);
}

static void draw_curves(Picture canvas, int left, const Sheet *sheet)
{
    int low = 9, high = -9, width = PANEL_SIDE - AXIS_WIDTH, height = PANEL_SIDE - AXIS_HEIGHT;
    for (int i = 0; i < sheet->curve_count; i++)
        for (int step = 0; step < sheet->steps; step++) {
            int decade = (int)floorf(exponent_of(sheet->curves[i].losses[step]));
            low = decade < low ? decade : low;
            high = decade >= high ? decade + 1 : high;
        }
    left += AXIS_WIDTH;
    float per_decade = (float)height / (high - low), per_step = (float)width / sheet->steps;
    char text[32];
    for (int decade = low; decade <= high; decade++) {
        int y = TOP + (int)((high - decade) * per_decade);
        draw_box(canvas, left, y, width, 1, rule);
        snprintf(text, sizeof text, "1e%+d", decade);
        draw_text(canvas, left - AXIS_WIDTH + GAP, y - LETTER_HEIGHT / 2, text, ink);
    }
    int length = snprintf(text, sizeof text, "%d steps", sheet->steps);
    draw_text(canvas, left + width - length * LETTER_WIDTH, TOP + height + GAP, text, ink);
    draw_text(canvas, left, GAP, "loss", ink);

    for (int i = 0; i < sheet->curve_count; i++) {
        Curve curve = sheet->curves[i];
        for (int step = 0; step < sheet->steps; step++) {
            int before = step ? step - 1 : 0;
            draw_line(canvas, left + before * per_step, TOP + (high - exponent_of(curve.losses[before])) * per_decade,
                      left + step * per_step, TOP + (high - exponent_of(curve.losses[step])) * per_decade, 0.6F,
                      curve_colours[i]);
        }
        draw_text(canvas, left + width - (int)strlen(curve.label) * LETTER_WIDTH, TOP + GAP + i * AXIS_HEIGHT,
                  curve.label, curve_colours[i]);
    }
}

bool sheet_write(const Sheet *sheet, const char *path)
{
    Picture canvas = picture_new((sheet->panel_count + 1) * (PANEL_SIDE + GAP) + GAP, TOP + PANEL_SIDE + GAP);
    if (!canvas.pixels)
        return false;
    draw_box(canvas, 0, 0, canvas.width, canvas.height, paper);
    int left = GAP;
    for (int i = 0; i < sheet->panel_count; i++, left += PANEL_SIDE + GAP) {
        draw_text(canvas, left, GAP, sheet->panels[i].label, ink);
        draw_picture(canvas, left, TOP, PANEL_SIDE, sheet->panels[i].picture);
    }
    draw_curves(canvas, left, sheet);
    bool written = picture_write(canvas, path);
    free(canvas.pixels);
    return written;
}

void sheet_free(Sheet *sheet)
{
    for (int i = 0; i < sheet->panel_count; i++)
        free(sheet->panels[i].picture.pixels);
    for (int i = 0; i < sheet->curve_count; i++)
        free(sheet->curves[i].losses);
}
