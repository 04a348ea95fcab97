/* --fit, which the program dshade-fit does. Beside what driver/orders.h lists, it answers:
 *
 *     start      it has begun, so silence after this is a crash
 *     best       the best numbers so far. The last of these counts, however the program ends.
 *     idle       the place of a number that no pixel ever moved with
 *     warning    a warning */
#ifndef DSHADE_DRIVER_FITTING_H
#define DSHADE_DRIVER_FITTING_H

#include "driver/options.h"

/* What the shader that is run needs of the user's flags, and of its own. */
Strings flags_for_fitting(Arena *arena, const Options *options);

/* The file with its new numbers; nothing after an error. */
Text fit_to_picture(Context *context, const Options *options, const Preprocessed *file, const Tuning *tuning);

#endif
