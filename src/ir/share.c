/* Open addressing over the instructions themselves: a uthash handle would be larger than what it finds. */
#include "ir/share.h"

#include <string.h>

typedef struct SharedEntry {
    Inst *inst;
    uint64_t hash;
} SharedEntry;

struct SharedTable {
    SharedEntry *entries;
    size_t count, capacity;
};

enum { FIRST_CAPACITY = 32 };

static uint64_t mixed(uint64_t bits)
{
    bits *= UINT64_C(0x9E3779B97F4A7C15);
    return bits ^ bits >> 32;
}

static bool commutes(const Inst *inst)
{
    return op_info(inst->op)->flags & COMMUTES;
}

static uint64_t hash_of(const Inst *inst, const void *subject)
{
    uint64_t hash = mixed(mixed((uintptr_t)inst->statement) + (uintptr_t)subject + inst->op);
    for (int i = 0; i < inst->lanes.count; i++)
        hash = mixed(hash + inst->lanes.at[i] + 1);
    FOR_EACH (i, inst->operands)
        hash = (commutes(inst) ? hash : mixed(hash)) + mixed((uintptr_t)inst->operands.items[i]);
    return mixed(hash);
}

static bool is_like(const Inst *inst, const Inst *draft, const void *subject)
{
    const void *own = inst->op == OP_CALL     ? (const void *)inst->callee
                      : inst->op == OP_GLOBAL ? (const void *)inst->global
                                              : inst->results.items[0]->type;
    if (draft->statement && inst->statement != draft->statement)
        return false;
    if (inst->op != draft->op || own != subject || inst->operands.count != draft->operands.count ||
        inst->lanes.count != draft->lanes.count || memcmp(inst->lanes.at, draft->lanes.at, inst->lanes.count) != 0)
        return false;
    Value *const *a = inst->operands.items, *const *b = draft->operands.items;
    if (commutes(inst) && a[0] == b[1] && a[1] == b[0])
        return true;
    FOR_EACH (i, inst->operands)
        if (a[i] != b[i])
            return false;
    return true;
}

static void grow(Arena *arena, SharedTable *table)
{
    SharedTable old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->entries = NEW_ARRAY(arena, SharedEntry, table->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        size_t at = old.entries[i].hash;
        while (old.entries[i].inst && table->entries[at & (table->capacity - 1)].inst)
            at++;
        if (old.entries[i].inst)
            table->entries[at & (table->capacity - 1)] = old.entries[i];
    }
}

Inst **find_shared(Arena *arena, SharedTable **table, const Inst *draft, const void *subject)
{
    if (!*table)
        *table = NEW(arena, SharedTable);
    if (3 * (*table)->count >= 2 * (*table)->capacity)
        grow(arena, *table);
    uint64_t hash = hash_of(draft, subject);
    for (size_t at = hash;; at++) {
        SharedEntry *entry = &(*table)->entries[at & ((*table)->capacity - 1)];
        if (entry->inst && (entry->hash != hash || !is_like(entry->inst, draft, subject)))
            continue;
        (*table)->count += !entry->inst;
        entry->hash = hash;
        return &entry->inst;
    }
}
