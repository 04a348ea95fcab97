// Pictures: PNG through libpng, and the little drawing that a plot needs.
#include "picture.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SIDE = 8192 };

Picture picture_new(int width, int height)
{
    Picture picture = {width, height, calloc((size_t)width * height, sizeof(Colour))};
    if (!picture.pixels)
        perror("picture");
    return picture;
}

static void note_fault(png_struct *png, const char *cause)
{
    Fault *fault = png_get_error_ptr(png);
    snprintf(fault->text, sizeof fault->text, "%s", cause);
    png_longjmp(png, 1);
}

static void ignore_warning(png_struct *png, const char *warning)
{
    (void)png, (void)warning;
}

// To 16 bits of red, green, blue and any alpha. libpng's simplified interface would apply the file's gamma.
static bool decode(png_struct *png, png_info *info, FILE *file)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, file);
    png_set_user_limits(png, LONGEST_SIDE, LONGEST_SIDE);
    png_read_png(png, info, PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_EXPAND_16 | PNG_TRANSFORM_GRAY_TO_RGB, NULL);
    return true;
}

static float channel_at(const png_byte *row, size_t index)
{
    return (float)png_get_uint_16(row + 2 * index) / 65535;
}

Picture picture_read(const char *path, Fault *fault)
{
    FILE *file = fopen(path, "rb");
    snprintf(fault->text, sizeof fault->text, "%s", strerror(file ? ENOMEM : errno));
    if (!file)
        return (Picture){0};
    png_struct *png = png_create_read_struct(PNG_LIBPNG_VER_STRING, fault, note_fault, ignore_warning);
    png_info *info = png_create_info_struct(png);
    Picture picture = {0};
    if (info && decode(png, info, file))
        picture = picture_new((int)png_get_image_width(png, info), (int)png_get_image_height(png, info));
    for (int i = 0; picture.pixels && i < picture.width * picture.height; i++) {
        const png_byte *row = png_get_rows(png, info)[i / picture.width];
        size_t channels = png_get_channels(png, info), at = channels * (i % picture.width);
        picture.pixels[i] = (Colour){channel_at(row, at), channel_at(row, at + 1), channel_at(row, at + 2),
                                     channels == 4 ? channel_at(row, at + 3) : 1};
    }
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    return picture;
}

static png_byte to_byte(float channel)
{
    return (png_byte)lroundf(255 * fminf(fmaxf(channel, 0), 1));
}

bool picture_write(Picture picture, const char *path)
{
    png_image png = {
        .version = PNG_IMAGE_VERSION, .width = picture.width, .height = picture.height, .format = PNG_FORMAT_RGB};
    png_color *bytes = malloc(PNG_IMAGE_SIZE(png));
    if (!bytes) {
        perror(path);
        return false;
    }
    for (int i = 0; i < picture.width * picture.height; i++) {
        Colour pixel = picture.pixels[i];
        bytes[i] = (png_color){to_byte(pixel.r), to_byte(pixel.g), to_byte(pixel.b)};
    }
    bool written = png_image_write_to_file(&png, path, 0, bytes, 0, NULL);
    if (!written)
        fprintf(stderr, "%s: cannot be written: %s\n", path, png.message);
    free(bytes);
    return written;
}

static Colour mix(Colour from, Colour to, float share)
{
    float t = fminf(fmaxf(share, 0), 1);
    return (Colour){from.r + t * (to.r - from.r), from.g + t * (to.g - from.g), from.b + t * (to.b - from.b), 0};
}

void picture_flatten(Picture picture)
{
    for (int i = 0; picture.pixels && i < picture.width * picture.height; i++)
        picture.pixels[i] = mix((Colour){1, 1, 1, 0}, picture.pixels[i], picture.pixels[i].alpha);
}

static Colour landscape_at(float x, float y)
{
    static const Colour ridges[] = {{0.62F, 0.3F, 0.45F, 0}, {0.3F, 0.2F, 0.42F, 0}, {0.05F, 0.22F, 0.28F, 0}};
    const float sharpness = 100;
    Colour colour = mix((Colour){0.1F, 0.25F, 0.6F, 0}, (Colour){1, 0.6F, 0.3F, 0}, y / 0.55F);
    colour = mix(colour, (Colour){1, 0.95F, 0.6F, 0}, sharpness * (0.14F - hypotf(x - 0.64F, y - 0.42F)));
    colour = mix(colour, (Colour){1, 0.88F, 0.85F, 0}, 2 - 30 * hypotf((x - 0.25F) / 3, y - 0.2F));
    for (int i = 0; i < 3; i++) {
        float crest = 0.54F + 0.15F * i + 0.05F * sinf((7 - i) * x + 2.4F * i) + 0.02F * sinf(19 * x + 4 * i);
        colour = mix(colour, ridges[i], sharpness * (y - crest));
    }
    float inside_tree = fminf(0.3F * (y - 0.5F) - fabsf(x - 0.22F), 0.88F - y);
    return mix(colour, (Colour){0.15F, 0.5F, 0.3F, 0}, sharpness * inside_tree);
}

Picture picture_landscape(int side)
{
    Picture picture = picture_new(side, side);
    for (int y = 0; picture.pixels && y < side; y++)
        for (int x = 0; x < side; x++)
            picture.pixels[y * side + x] = landscape_at((x + 0.5F) / side, (y + 0.5F) / side);
    return picture;
}

static void blend(Picture canvas, int x, int y, Colour colour, float share)
{
    if (x >= 0 && x < canvas.width && y >= 0 && y < canvas.height)
        canvas.pixels[y * canvas.width + x] = mix(canvas.pixels[y * canvas.width + x], colour, share);
}

// Of the pixels from (left, top) up to (right, bottom), and at least of the first.
static Colour average(Picture source, int left, int top, int right, int bottom)
{
    Colour mean = {0};
    int count = 0;
    for (int y = top; y == top || y < bottom; y++)
        for (int x = left; x == left || x < right; x++)
            mean = mix(mean, source.pixels[y * source.width + x], 1.0F / ++count);
    return mean;
}

void draw_picture(Picture canvas, int left, int top, int side, Picture source)
{
    int kept = source.width < source.height ? source.width : source.height;
    int x0 = (source.width - kept) / 2, y0 = (source.height - kept) / 2;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            canvas.pixels[(top + y) * canvas.width + left + x] =
                average(source, x0 + x * kept / side, y0 + y * kept / side, x0 + (x + 1) * kept / side,
                        y0 + (y + 1) * kept / side);
}

void draw_whole_picture(Picture canvas, Picture source)
{
    int longer = source.width > source.height ? source.width : source.height, side = canvas.width;
    int width = source.width * side / longer, height = source.height * side / longer;
    draw_box(canvas, 0, 0, side, side, (Colour){1, 1, 1, 0});
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            canvas.pixels[(y + (side - height) / 2) * side + x + (side - width) / 2] =
                average(source, x * longer / side, y * longer / side, (x + 1) * longer / side, (y + 1) * longer / side);
}

void draw_box(Picture canvas, int left, int top, int width, int height, Colour colour)
{
    for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++)
            blend(canvas, x, y, colour, 1);
}

static int within(float coordinate, int size)
{
    return (int)fminf(fmaxf(coordinate, 0), size - 1);
}

void draw_line(Picture canvas, float x0, float y0, float x1, float y1, float radius, Colour colour)
{
    float dx = x1 - x0, dy = y1 - y0, reach = radius + 1;
    for (int y = within(fminf(y0, y1) - reach, canvas.height); y <= within(fmaxf(y0, y1) + reach, canvas.height); y++)
        for (int x = within(fminf(x0, x1) - reach, canvas.width); x <= within(fmaxf(x0, x1) + reach, canvas.width);
             x++) {
            float along = fminf(fmaxf(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy + 1e-9F), 0), 1);
            blend(canvas, x, y, colour, radius + 0.5F - hypotf(x - x0 - along * dx, y - y0 - along * dy));
        }
}

void draw_text(Picture canvas, int left, int top, const char *text, Colour colour)
{
    // Three dots by five, with an octal digit for each row.
    static const char letters[] = "0123456789abcdefghijklmnopqrstuvwxyz.+-";
    static const unsigned short shapes[] = {
        075557, 026227, 071747, 071317, 055711, 074717, 074757, 071122, 075757, 075717, 025755, 065656, 034443,
        065556, 074647, 074644, 034553, 055755, 072227, 011152, 055655, 044447, 057755, 065555, 025552, 065644,
        025563, 065655, 034216, 072222, 055557, 055552, 055775, 055255, 055222, 071247, 000002, 002720, 000700};
    for (; *text; text++, left += LETTER_WIDTH) {
        const char *letter = strchr(letters, tolower((unsigned char)*text));
        for (int dot = 0; letter && dot < 15; dot++)
            if (shapes[letter - letters] >> (14 - dot) & 1)
                draw_box(canvas, left + 2 * (dot % 3), top + 2 * (dot / 3), 2, 2, colour);
    }
}
