/* Finds an output's slope from finite differences in the shader's own precision, and judges a derivative by it.
 *
 * Large steps cross kinks, and small ones drown in rounding. So a derivative is right if any step bears it out, and
 * wrong only where two steps in a row agree on another number, on both sides, and no smaller one speaks against them.
 */
#include <math.h>

#include "check.h"

const double steps[STEPS] = {0x1p-3, 0x1p-4, 0x1p-5, 0x1p-7, 0x1p-9, 0x1p-11, 0x1p-13};

/* A slope is only worth the name if it is known so well. */
static const double worst_precision = 0.05;

static double central(const Samples *samples, size_t k)
{
    return (samples->above[k] - samples->below[k]) / (2 * steps[k]);
}

/* The slope above less the slope below. It shrinks with the step, unless the point is on a kink. */
static double bend(const Samples *samples, size_t k)
{
    return (samples->above[k] - 2 * samples->centre + samples->below[k]) / steps[k];
}

static double noise(const Samples *samples, size_t k)
{
    return samples->quantum / steps[k];
}

static bool is_flat(const Samples *samples)
{
    for (size_t k = 0; k < samples->count; k++)
        if (samples->above[k] != samples->centre || samples->below[k] != samples->centre)
            return false;
    return true;
}

/* Where larger terms cancel, an output moves in coarser steps than its size suggests. That shows if the smallest step
 * does not move it: this is then the least that any other did, and else 0. */
static double hidden_quantum(const Samples *samples)
{
    double least = 0;
    for (size_t k = 0; k < samples->count; k++) {
        double change = fmax(fabs(samples->above[k] - samples->centre), fabs(samples->below[k] - samples->centre));
        if (change > 0 && k + 1 == samples->count)
            return 0;
        least = change > 0 && (least == 0 || change < least) ? change : least;
    }
    return least;
}

Estimate estimate_slope(const Samples *samples)
{
    Estimate best = {.error = INFINITY};
    size_t at = 0;
    if (is_flat(samples))
        return (Estimate){0, noise(samples, 0), true};
    for (size_t k = 1; k < samples->count; k++) {
        double error = fabs(central(samples, k) - central(samples, k - 1)) + noise(samples, k) +
                       fabs(bend(samples, k) - bend(samples, k - 1) * steps[k] / steps[k - 1]);
        if (error < best.error) {
            best = (Estimate){central(samples, k), error, false};
            at = k;
        }
    }
    /* A 0 that larger steps do not give may be the tread of a staircase that rounding made. */
    best.is_settled = best.error < worst_precision * fabs(best.slope);
    for (size_t k = at + 1; k < samples->count; k++)
        best.is_settled &= fabs(central(samples, k) - best.slope) <= 4 * best.error + 16 * noise(samples, k);
    return best;
}

Verdict judge_slope(const Samples *samples, Estimate estimate, double slope, double tolerance)
{
    double gap = fabs(slope - estimate.slope), size = fabs(estimate.slope);
    if (estimate.is_settled && gap <= 2 * estimate.error + tolerance * size)
        return size > 0 ? SLOPE_AGREES : SLOPE_ZERO;
    for (size_t k = 0; k < samples->count; k++)
        if (fabs(central(samples, k) - slope) <= tolerance * fabs(slope) &&
            (slope == 0 || noise(samples, k) < fabs(slope)))
            return slope == 0 ? SLOPE_ZERO : SLOPE_AGREES;
    if (estimate.is_settled && gap * steps[1] <= 2 * hidden_quantum(samples))
        return SLOPE_LEFT_OUT;
    if (estimate.is_settled)
        return gap <= 8 * estimate.error + 4 * tolerance * size ? SLOPE_LEFT_OUT : SLOPE_DISAGREES;
    return fabs(slope) + size <= 8 * noise(samples, 2) ? SLOPE_ZERO : SLOPE_LEFT_OUT;
}

bool may_be_on_tread(const Samples *samples, Estimate estimate, double slope)
{
    for (int side = 0; side < 2; side++) {
        const double *values = side ? samples->below : samples->above;
        double wide = (values[1] - samples->centre) / steps[1], narrow = (values[2] - samples->centre) / steps[2];
        double without_curvature = (side ? -1 : 1) * (2 * narrow - wide);
        if (fabs(without_curvature - slope) < 0.25 * fabs(estimate.slope - slope))
            return true;
    }
    return false;
}
