// The picture that a sample or --fit writes: a row of labelled panels, then the loss of each step on a logarithmic
// scale.
#ifndef DSHADE_SHEET_H
#define DSHADE_SHEET_H

#include "picture.h"

enum { PANEL_SIDE = 256, MOST_PANELS = 6, MOST_CURVES = 2 };

typedef struct {
    const char *label;
    Picture picture;
} Panel;

typedef struct {
    const char *label;
    float *losses;
} Curve;

// It owns its pictures and losses.
typedef struct {
    Panel panels[MOST_PANELS];
    Curve curves[MOST_CURVES];
    int panel_count, curve_count, steps;
} Sheet;

// Adds a black panel of PANEL_SIDE pixels each way, to draw on. Its pixels are NULL on failure.
Picture sheet_add_panel(Sheet *sheet, const char *label);
bool sheet_add_picture(Sheet *sheet, const char *label, Picture picture);
// Gives room for the loss of each step. NULL on failure.
float *sheet_add_curve(Sheet *sheet, const char *label);

bool sheet_write(const Sheet *sheet, const char *path);
void sheet_free(Sheet *sheet);

#endif
