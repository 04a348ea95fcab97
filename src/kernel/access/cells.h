/* Reads, writes and adds to the places in twins. */
#ifndef DSHADE_KERNEL_ACCESS_CELLS_H
#define DSHADE_KERNEL_ACCESS_CELLS_H

#include "kernel/accessors.h"

/* cells.c */
/* A float, a vector of them, or a packed one, in a twin. */
typedef struct Cell {
    Twin *twin;
    Values path;       /* in the twin's own type; a byte offset for a byte-address buffer */
    const Type *type;  /* of the gradient */
    Value *half_shift; /* 0 or 16 for a half that is packed into a word; else NULL */
    Values descriptor; /* the indices of its buffer, in an array of them; the path starts after these */
} Cell;

/* The buffer that a texture's twin is like. */
const Type *texels_in_a_row(Types *types, const Global *texture);
/* The cell for a part of the twin's primal; of a texture, as if it were that buffer. */
Cell cell_for(Builder *builder, Access access, const Type *type);
/* What the twin has there; NULL where it has no such field. */
const Type *type_of_cell(const Kernels *kernels, Access access);
void note_twin_use(Kernels *kernels, Twin *twin, bool has_atomics);
/* The twin as the output declares it. */
Global *declared_global(Kernels *kernels, const Twin *twin);
/* Its buffer, and that many steps of its path. */
Value *build_cell_place(Kernels *kernels, Builder *builder, Cell cell, size_t steps);
Value *read_cell(Kernels *kernels, Builder *builder, Cell cell);
void write_cell(Kernels *kernels, Builder *builder, Cell cell, Value *value);
void add_to_cell(Kernels *kernels, Builder *builder, Cell cell, Value *value, Sharing sharing);
/* Reads it, and leaves 0. */
Value *take_from_cell(Kernels *kernels, Builder *builder, Cell cell, Sharing sharing);
/* What is stored there, for a cell whose path is in the view. */
Value *load_word_or_floats(Kernels *kernels, Builder *builder, Cell cell);
Value *build_unpacked_half(Builder *builder, Value *word, Value *shift);

/* views.c */
/* Once it is known which twins have atomics. */
void choose_views(Kernels *kernels);
/* Whether that scalar of the view is a uint. If not, it reports why, once for each twin. `holder` is the matrix, array
 * or buffer around the scalar. */
bool is_viewed_as_words(Kernels *kernels, const Twin *twin, const Type *leaf, const Type *holder);

/* exchange.c */
typedef enum Exchange { EXCHANGE_ADD, EXCHANGE_TAKE, EXCHANGE_STORE } Exchange;
/* Does that to one float or half of a view, atomically. Taking has no `value`, and alone has a result. */
Value *exchange_in_cell(Kernels *kernels, Builder *builder, Cell cell, Exchange exchange, Value *value);

#endif
