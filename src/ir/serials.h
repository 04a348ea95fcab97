/* The side tables of passes, by the serial numbers of values, instructions and regions.
 *
 * A module hands these out in order and never twice, so the parts of one body have dense numbers, and a table cannot
 * mistake a new value for one that was freed. A table is an array in pages, which are made when they are first written
 * to. So a pass over one small region of a large body pays only for that region. */
#ifndef DSHADE_IR_SERIALS_H
#define DSHADE_IR_SERIALS_H

#include "base/map.h"

typedef uint32_t Serial;

/* What was never put gives NULL or 0. */
typedef struct Table {
    Map pages;
} Table;

Table table_in(Arena *arena);
bool table_is_empty(const Table *table);
Arena *table_arena(const Table *table);
void *table_get(const Table *table, Serial serial);
void table_put(Table *table, Serial serial, const void *value);
size_t table_number(const Table *table, Serial serial);
void table_put_number(Table *table, Serial serial, size_t number);

/* A set, with one bit for each number. */
typedef struct Marks {
    Map words;
    size_t count;
} Marks;

Marks marks_in(Arena *arena);
bool is_marked(const Marks *marks, Serial serial);
/* False if it was marked already. */
bool set_mark(Marks *marks, Serial serial);

#endif
