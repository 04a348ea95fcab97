/* --tape: one more buffer, of any size, in which backward kernels keep the state of their long loops.
 *
 * It is a pool of pages. A thread takes one whenever its last is full, and gives each back when its backward sweep has
 * read it. So the buffer need only serve the threads that run at one time, whatever the shape of the dispatch, and
 * every page is free again afterwards. A page is known by a number that is never 0. */
#ifndef DSHADE_IR_TAPE_BUFFER_H
#define DSHADE_IR_TAPE_BUFFER_H

#include "ir/kernel.h"

/* A page has one word that links it to the thread's page before, and then its rows, of one word each. */
enum { PAGE_ROWS = 63, PAGE_BYTES = 4 * (1 + PAGE_ROWS) };

struct TapeBuffer {
    Twin *declaration;
    const char *place; /* for a note */
};

/* All operands and results are uints. */
typedef enum PageOperation {
    PAGE_TAKE,  /* (the last page, or 0) gives a new one, or 0 where none is free */
    PAGE_FREE,  /* (page) gives the one before it */
    PAGE_WRITE, /* (page, row, word) */
    PAGE_READ,  /* (page, row) gives the word */
    PAGE_OPERATIONS
} PageOperation;

/* diff/ calls a function with no body for each of those, and kernel/ puts the real one in its place. Only then is it
 * known which of a loop's state is really needed. */
struct PageUse {
    PageOperation operation;
    Serial loop; /* the same for all uses by one loop */
    Serial word; /* the same for a write and its read; for the other two it is `loop` */
};

#endif
