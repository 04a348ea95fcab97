/* The errors and warnings of kernel/, and the checks that --validate adds. */
#ifndef DSHADE_KERNEL_CHECKS_H
#define DSHADE_KERNEL_CHECKS_H

#include "kernel/exposer.h"

/* refusals.c */
/* Of an instruction that became no accessor. */
void check_other_use(Exposer *exposer, const Inst *inst);
/* `function` is to be differentiated. If it is a derivative itself, one twin would have to serve both orders. */
void check_order(Kernels *kernels, const Function *function, const Span *span);
/* A backward kernel must know what its source overwrites. */
void check_stores_are_known(Kernels *kernels, const Function *entry);

/* reads.c */
/* Notes what a finished derivative reads, and refuses it if its primal may have overwritten that. `kernel` may be NULL.
 */
void check_reads(Kernels *kernels, Function *derivative, const Kernel *kernel);

/* Before the accessors are made. */
void note_twinned_reads(Kernels *kernels, const Function *function);
/* After differentiation: of each resource that is read, but sends no gradient anywhere. */
void warn_of_flat_resources(Kernels *kernels);

/* validate.c */
void add_write_once_checks(Kernels *kernels, Kernel *kernel);

/* capacity.c */
void check_group_capacity(Kernels *kernels, const Kernel *kernel);

#endif
