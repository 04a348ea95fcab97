/* --report: what each derivative stores and recomputes. */
#ifndef DSHADE_DIFF_REPORT_H
#define DSHADE_DIFF_REPORT_H

#include "ir/ir.h"

void report_derivative(Text *report, const Function *derivative);

#endif
