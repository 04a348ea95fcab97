// Pictures in memory, as PNG files, and drawn on. Colours are sRGB from 0 to 1. Only reading gives an alpha.
#ifndef DSHADE_PICTURE_H
#define DSHADE_PICTURE_H

#include <stdbool.h>

// As a shader's float4.
typedef struct {
    float r, g, b, alpha;
} Colour;

typedef struct {
    int width, height;
    Colour *pixels;
} Picture;

typedef struct {
    char text[128];
} Fault;

// A black picture, whose pixels the caller frees. They are NULL on failure. Calls that fail say why on stderr.
Picture picture_new(int width, int height);
// With the numbers that the file stores, whatever its gamma. This one leaves its cause of failure in `fault`.
Picture picture_read(const char *path, Fault *fault);
// Lays its transparent parts over white.
void picture_flatten(Picture picture);
bool picture_write(Picture picture, const char *path);
// A sunset over hills, for where the user gives no picture.
Picture picture_landscape(int side);

// Fills the square at (left, top) with the middle square of `source`, averaged where that shrinks it.
void draw_picture(Picture canvas, int left, int top, int side, Picture source);
// Shows all of `source` in the middle of a square canvas, on white.
void draw_whole_picture(Picture canvas, Picture source);
void draw_box(Picture canvas, int left, int top, int width, int height, Colour colour);
// Smooth, with round ends.
void draw_line(Picture canvas, float x0, float y0, float x1, float y1, float radius, Colour colour);

enum { LETTER_WIDTH = 8, LETTER_HEIGHT = 10 };
// Draws letters, digits and ". + -", and leaves a gap for anything else.
void draw_text(Picture canvas, int left, int top, const char *text, Colour colour);

#endif
