/* How dshade talks with its helper programs, which do what needs a device. One gets an order of keys and values, each
 * ended by a NUL. It answers in lines, whose first word says what they are. For both programs:
 *
 *     error      an error; lines after it that start with no known word are its notes
 *     end        it has finished */
#ifndef DSHADE_DRIVER_ORDERS_H
#define DSHADE_DRIVER_ORDERS_H

#include "driver/options.h"

void add_field(Text *order, const char *key, const char *value);
/* The --seed, each --at and --range, and the flags with which to compile. */
void add_shared_fields(Text *order, const Options *options, Strings flags);

/* No lines where the program could not be run. */
Strings run_order(Context *context, Runner runner, const char *program, Text order);
/* What follows the word, if the line starts with it; else NULL. */
const char *after_word(const char *line, const char *word);

#endif
