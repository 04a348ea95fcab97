#include "ir/serials.h"

#include <limits.h>

enum { PAGE_LENGTH = 32, WORD_BITS = sizeof(size_t) * CHAR_BIT };

Table table_in(Arena *arena)
{
    return (Table){{.arena = arena}};
}

bool table_is_empty(const Table *table)
{
    return !table->pages.count;
}

Arena *table_arena(const Table *table)
{
    return table->pages.arena;
}

static MapValue entry_of(const Table *table, Serial serial)
{
    const MapValue *page = map_at_index(&table->pages, serial / PAGE_LENGTH).pointer;
    return page ? page[serial % PAGE_LENGTH] : (MapValue){0};
}

static MapValue *claim_entry(Table *table, Serial serial)
{
    MapValue *page = map_claim_index(&table->pages, serial / PAGE_LENGTH);
    if (!page->pointer)
        page->pointer = NEW_ARRAY(table->pages.arena, MapValue, PAGE_LENGTH);
    return (MapValue *)page->pointer + serial % PAGE_LENGTH;
}

void *table_get(const Table *table, Serial serial)
{
    return (void *)entry_of(table, serial).pointer;
}

void table_put(Table *table, Serial serial, const void *value)
{
    claim_entry(table, serial)->pointer = value;
}

size_t table_number(const Table *table, Serial serial)
{
    return entry_of(table, serial).number;
}

void table_put_number(Table *table, Serial serial, size_t number)
{
    claim_entry(table, serial)->number = number;
}

Marks marks_in(Arena *arena)
{
    return (Marks){{.arena = arena}, 0};
}

bool is_marked(const Marks *marks, Serial serial)
{
    return map_at_index(&marks->words, serial / WORD_BITS).number >> serial % WORD_BITS & 1;
}

bool set_mark(Marks *marks, Serial serial)
{
    size_t *word = &map_claim_index(&marks->words, serial / WORD_BITS)->number, bit = (size_t)1 << serial % WORD_BITS;
    if (*word & bit)
        return false;
    *word |= bit;
    marks->count++;
    return true;
}
