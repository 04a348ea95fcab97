/* Floats that lie in the words of integer memory: in buffers and images of uints, in uint fields, and in group memory.
 *
 * The loads and stores of such words stay as they are. Where a float is made of a piece of a loaded word, it gets the
 * gradient of a term that stands for that piece in the twin; and a store gives the twin the gradient of each number
 * that is in its word. Bits that can be traced to no such piece are left to diff/, which refuses to lose a
 * gradient. */
#ifndef DSHADE_KERNEL_ACCESS_WORDS_H
#define DSHADE_KERNEL_ACCESS_WORDS_H

#include "kernel/access/bits.h"
#include "kernel/access/cells.h"

enum { MOST_PIECES = 4 };

typedef VEC(Piece) Pieces;

/* The words of one global, or of one field wherever that is in it. */
struct WordMemory {
    Global *global;
    const Field *field;
    Pieces pieces;    /* that its words are known to hold */
    uint32_t room;    /* the floats that its twin has for each word; 0 where it has a word, whose bits they then are */
    bool is_flexible; /* dshade declares the twin, and can still give it more room */
    bool is_read;     /* some gradient may depend on a piece that is loaded */
    bool is_sure;     /* floats are made of its words, or stored to them; else they are only moved */
    bool holds_bits;  /* a store may put bits of floats there */
};

/* word_survey.c */
/* Whether its words may be floats whose gradients matter, as far as the function in hand has shown. */
bool holds_floats(const WordMemory *memory);

/* word_twins.c */
/* Whether it has a twin, and words that may hold floats. */
bool has_followed_words(const Global *global);
/* After any descriptor's indices, the path to a word of a texture has these steps. */
enum { STEP_POSITION, STEP_LEVEL, STEP_SAMPLE, STEP_CHANNEL, TEXEL_STEPS };
/* That of the scalar there; NULL where that is no such word. */
WordMemory *word_memory(Kernels *kernels, Access access);
/* How many floats a word must have in its twin for the piece to have one; 0 where no word can hold it. */
uint32_t room_for(Piece piece);
bool has_room(const WordMemory *memory, Piece piece);
/* Whether its twin has the bits of the gradients where the words have those of the numbers. */
bool is_packed(const WordMemory *memory);
/* Gives whether that was news. */
bool add_piece(Kernels *kernels, WordMemory *memory, Piece piece);
/* A float that is 0, and has the gradient of a piece of that word. */
Value *build_word_term(Kernels *kernels, Builder *builder, Access word, Piece piece, Sharing sharing);
/* The word's twin gets the gradient of each of `numbers` for its piece, and 0 for the rest. */
void build_word_store(Kernels *kernels, Builder *builder, Access word, Pieces pieces, Values numbers, Sharing sharing);
/* The word holds a float, to which `amount` is added. This does only the twin's part of that. */
void build_word_sum(Kernels *kernels, Builder *builder, Access word, Value *amount);

/* word_marks.c */
/* The same integer, which diff/ is to take for the bits of a float that has a gradient. */
Value *build_suspect(Kernels *kernels, Builder *builder, Value *word);
/* Has diff/ refuse the integer if it is made of the bits of such a float; or, if it `loses_words`, of loaded words. */
void build_watch(Kernels *kernels, Builder *builder, const Global *memory, Value *integer, bool loses_words);

#endif
