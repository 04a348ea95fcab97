/* The points that a check visits: seeded, but for what --at and --range place. */
#ifndef DSHADE_CHECK_POINTS_H
#define DSHADE_CHECK_POINTS_H

#include "check/check.h"
#include "check/subject.h"

typedef struct Points {
    const Subject *subject;
    const CheckOptions *options;
    struct Interval *intervals; /* for each input */
    bool vary, pinned;          /* some input is not fixed; some input is */
} Points;

/* Sets used[i] if placement i names one of the subject's inputs. Reports a wrong count of numbers. */
Points plan_points(const Subject *subject, const CheckOptions *options, bool *used);

/* Fills a row of inputs, and seeds the resources. */
void draw_point(const Points *points, size_t number, Number *inputs);

/* As options that choose it: `--at x=0.5,2 --at n=3`. */
const char *spell_point(const Subject *subject, const Number *inputs);

#endif
