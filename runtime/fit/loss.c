#include "loss.h"

#include <math.h>

enum { FEWEST_SAMPLES = 3 };

static size_t halved(size_t length)
{
    return (length + 1) / 2;
}

static size_t row_in_picture(const Judge *judge, size_t y, size_t height)
{
    return judge->has_y_up ? height - 1 - y : y;
}

static float *renewed(float *old, size_t count)
{
    free(old);
    return must_allocate(count, sizeof(float));
}

void judge_on_grid(Judge *judge, Grid grid)
{
    Painter *painter = &judge->painter;
    use_grid(painter, grid);
    judge->most_blur = 0;
    for (size_t side = MAX(grid.width, grid.height); halved(side) >= FEWEST_SAMPLES; side = halved(side))
        judge->most_blur++;
    judge->wanted = renewed(judge->wanted, CHANNELS * grid.area);
    judge->misses = renewed(judge->misses, CHANNELS * grid.area);
    judge->slopes = renewed(judge->slopes, painter->number_count * grid.area);
    judge->blurred = renewed(judge->blurred, grid.area);
    judge->scratch = renewed(judge->scratch, grid.area);
    for (size_t i = 0; i < grid.area; i++) {
        size_t x = MIN(i % grid.width * grid.stride + grid.stride / 2, painter->width - 1);
        size_t y = MIN(i / grid.width * grid.stride + grid.stride / 2, painter->height - 1);
        Colour pixel = judge->target.pixels[row_in_picture(judge, y, painter->height) * painter->width + x];
        judge->wanted[i] = pixel.r;
        judge->wanted[grid.area + i] = pixel.g;
        judge->wanted[2 * grid.area + i] = pixel.b;
    }
}

/* Blurs each row and keeps every other sample. The result is transposed, so that a second call does the columns. */
static void halve_rows(const float *from, size_t width, size_t height, float *to)
{
    static const float weights[] = {1 / 64.0F, 6 / 64.0F, 15 / 64.0F, 20 / 64.0F, 15 / 64.0F, 6 / 64.0F, 1 / 64.0F};
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < halved(width); x++) {
            float sum = 0;
            for (size_t i = 0, at = 2 * x - COUNT_OF(weights) / 2; i < COUNT_OF(weights); i++, at++)
                sum += at < width ? weights[i] * from[y * width + at] : 0;
            to[x * height + y] = sum;
        }
}

/* In place. Gives how many samples are left. */
static size_t blur_plane(const Judge *judge, float *plane, int blur)
{
    size_t width = judge->painter.grid.width, height = judge->painter.grid.height;
    for (int level = 0; level < blur; level++) {
        halve_rows(plane, width, height, judge->scratch);
        width = halved(width);
        halve_rows(judge->scratch, height, width, plane);
        height = halved(height);
    }
    return width * height;
}

/* Leaves them in judge->blurred. */
static size_t blur_misses(Judge *judge, size_t channel, int blur)
{
    size_t area = judge->painter.grid.area;
    memcpy(judge->blurred, judge->misses + channel * area, area * sizeof(float));
    return blur_plane(judge, judge->blurred, blur);
}

/* One channel's share of the mean over all. */
static double mean_product(const float *a, const float *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum / (double)(CHANNELS * count);
}

Loss measure(Judge *judge, const double *numbers, int blur)
{
    size_t area = judge->painter.grid.area;
    paint(&judge->painter, numbers, judge->misses);
    for (size_t i = 0; i < CHANNELS * area; i++)
        judge->misses[i] -= judge->wanted[i];
    Loss loss = {0};
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        loss.sharp += mean_product(judge->misses + channel * area, judge->misses + channel * area, area);
        loss.blurred += mean_product(judge->blurred, judge->blurred, blur_misses(judge, channel, blur));
    }
    return loss;
}

Loss linearize(Judge *judge, const double *numbers, int blur, Model *model)
{
    size_t count = judge->painter.number_count, area = judge->painter.grid.area;
    Loss loss = measure(judge, numbers, blur);
    memset(model->gradient, 0, count * sizeof(double));
    memset(model->curvature, 0, count * count * sizeof(double));
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        paint_slopes(&judge->painter, numbers, channel, judge->slopes);
        size_t samples = blur_misses(judge, channel, blur);
        for (size_t i = 0; i < count; i++) {
            float *own = judge->slopes + i * area;
            blur_plane(judge, own, blur);
            model->gradient[i] += mean_product(own, judge->blurred, samples);
            for (size_t k = 0; k <= i; k++)
                model->curvature[i * count + k] += mean_product(own, judge->slopes + k * area, samples);
        }
    }
    return loss;
}

bool draws_target(Judge *judge, const double *numbers)
{
    size_t count = CHANNELS * judge->painter.grid.area, wrong = 0;
    measure(judge, numbers, 0);
    for (size_t i = 0; i < count; i++)
        wrong += fabsf(judge->misses[i]) > 1 / 255.0F;
    return wrong <= count / 1000;
}

Picture picture_at(Judge *judge, const double *numbers)
{
    const Grid *grid = &judge->painter.grid;
    Picture picture = {(int)grid->width, (int)grid->height, must_allocate(grid->area, sizeof(Colour))};
    const float *planes = judge->misses;
    paint(&judge->painter, numbers, judge->misses);
    for (size_t i = 0; i < grid->area; i++)
        picture.pixels[row_in_picture(judge, i / grid->width, grid->height) * grid->width + i % grid->width] =
            (Colour){planes[i], planes[grid->area + i], planes[2 * grid->area + i], 1};
    return picture;
}
