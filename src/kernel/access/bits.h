/* Where each bit of an integer comes from: through shifts, masks and casts, back to a number that was encoded, to a
 * word that was loaded, or to a choice among those. */
#ifndef DSHADE_KERNEL_ACCESS_BITS_H
#define DSHADE_KERNEL_ACCESS_BITS_H

#include "kernel/state.h"

enum { WORD_BITS = 32 };

typedef enum Encoding { ENCODING_FLOAT, ENCODING_HALF, ENCODING_UNORM, ENCODING_SNORM } Encoding;

/* A number in a word. A float or a half may have lost the end of its fraction, and a half its sign too. */
typedef struct Piece {
    Encoding encoding;
    int top;   /* its highest bit */
    int width; /* the bits from there down that must be kept for it to stay that number */
    bool is_unsigned;
} Piece;

/* A scalar inside a value. */
typedef struct Component {
    Value *value;
    Values path; /* of constants */
} Component;

typedef VEC(Component) Components;

typedef enum SourceKind {
    SOURCE_NUMBER, /* its leaf is a float, of which the bits hold `piece` */
    SOURCE_LOAD,
    SOURCE_CHOICE, /* by a condition, by a loop's trip, or between the halves of a word */
    SOURCE_OTHER,
} SourceKind;

typedef struct BitSource {
    SourceKind kind;
    Component leaf;
    Piece piece;
} BitSource;

typedef struct WordBits {
    const BitSource *from[WORD_BITS]; /* NULL for a constant */
    int8_t at[WORD_BITS];             /* which bit of that; or the constant */
} WordBits;

typedef struct BitTracer {
    Module *module;
    Arena *arena;
    Map known;
    int depth;
} BitTracer;

/* Of a float, its encoding. */
const WordBits *trace_bits(BitTracer *tracer, Component leaf);
/* Those of what a load or a choice gives, as a source of their own. */
const WordBits *bits_of_source(BitTracer *tracer, SourceKind kind, Component leaf);
/* Those that a choice is between: `side` 0 is for a true condition, or the first trip. */
const WordBits *bits_of_side(BitTracer *tracer, const BitSource *choice, int side);

/* If `inst` makes floats of bits, gives the bits behind one lane of its result, and the piece of them that it takes. */
const WordBits *decoded_bits(BitTracer *tracer, const Inst *inst, uint32_t lane, Piece *piece);
bool decodes_bits(const Inst *inst);
bool encodes_bits(const Inst *inst);

/* The one source of all the bits of that piece, and which piece of it they are; else NULL. */
const BitSource *source_of_piece(const WordBits *bits, Piece piece, Piece *own);
bool are_same_pieces(Piece a, Piece b);

Component leaf_inside(Module *module, Arena *arena, Component leaf, uint32_t index);
const Type *type_of_leaf(Component leaf);

extern const Piece WHOLE_FLOAT;

#endif
