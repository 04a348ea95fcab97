#ifndef DSHADE_FRONT_FIT_NUMBERS_H
#define DSHADE_FRONT_FIT_NUMBERS_H

#include "front/fit/fit.h"
#include "front/reader.h"

/* Adds the names of --wrt and their numbers, and reports each name that has none to tune. */
void find_numbers(Front *front, Strings names, Tuning *tuning);

#endif
