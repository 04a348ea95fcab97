/* Makes derivatives, as ordinary IR. */
#ifndef DSHADE_DIFF_DIFF_H
#define DSHADE_DIFF_DIFF_H

#include "ir/ir.h"

enum { DEFAULT_BUDGET = 2048 };

typedef struct DiffOptions {
    size_t budget; /* bytes for each thread's loops */
    Text *dump;    /* may be NULL */
    Text *report;  /* may be NULL */
} DiffOptions;

/* Gives a body to every derivative in module->requested and module->mentions. */
void differentiate(Module *module, const DiffOptions *options);

#endif
