/* A call changes a part of a variable by way of a value of its own: the part is read, passed, and written back. Where
 * nothing comes between those, the call is printed with the part as its argument: `f(hit.normal)`. */
#ifndef DSHADE_BACK_TEXT_PART_ARGUMENTS_H
#define DSHADE_BACK_TEXT_PART_ARGUMENTS_H

#include "back/text/printer.h"

/* Fills in `written_back` and `unprinted`. */
void find_part_arguments(TextLayout *text);

#endif
