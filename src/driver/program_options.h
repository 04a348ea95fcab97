/* What the options mean for each program of an engine's file. */
#ifndef DSHADE_DRIVER_PROGRAM_OPTIONS_H
#define DSHADE_DRIVER_PROGRAM_OPTIONS_H

#include "driver/options.h"
#include "driver/programs.h"

/* As they are for reading it. */
Options options_for_program(const Options *options, const Program *program);

/* Leaves in each of `shares` the names of functions that its program has. Gives the number of the program that the
 * reports, the verdicts and SPIR-V are of. */
size_t share_out_names(Context *context, const Options *options, const Container *container, Preprocessed *const *files,
                       Options *shares);

#endif
