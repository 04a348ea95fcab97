#include "ir/compare.h"

#include <string.h>

/* `partners` has, for each value of the first body, the one that stands in its place in the second. */
static bool define_alike(Table *partners, Values a, Values b)
{
    if (a.count != b.count)
        return false;
    FOR_EACH (i, a) {
        if (a.items[i]->type != b.items[i]->type || a.items[i]->name != b.items[i]->name)
            return false;
        table_put(partners, a.items[i]->serial, b.items[i]);
    }
    return true;
}

static bool use_alike(const Table *partners, Values a, Values b)
{
    if (a.count != b.count)
        return false;
    FOR_EACH (i, a)
        if ((value_region(a.items[i]) ? table_get(partners, a.items[i]->serial) : a.items[i]) != b.items[i])
            return false;
    return true;
}

static bool are_same_operations(const Inst *a, const Inst *b)
{
    if (a->op != b->op || a->is_precise != b->is_precise || a->lanes.count != b->lanes.count ||
        memcmp(a->lanes.at, b->lanes.at, a->lanes.count) != 0)
        return false;
    switch (a->op) {
    case OP_CALL: return a->callee == b->callee;
    case OP_GLOBAL: return a->global == b->global;
    case OP_LOOP: return a->counter.test == b->counter.test && a->counter.step == b->counter.step;
    default: return true;
    }
}

static bool are_same_regions(Table *partners, const Region *a, const Region *b)
{
    if (!define_alike(partners, a->params, b->params))
        return false;
    const Inst *left = a->first, *right = b->first;
    for (; left && right; left = left->next, right = right->next) {
        if (!are_same_operations(left, right) || !use_alike(partners, left->operands, right->operands) ||
            !define_alike(partners, left->results, right->results))
            return false;
        for (int i = 0; i < 2 && left->regions[i]; i++)
            if (!are_same_regions(partners, left->regions[i], right->regions[i]))
                return false;
    }
    return !left && !right && use_alike(partners, a->yields, b->yields);
}

bool are_same_bodies(const Module *module, const Region *a, const Region *b)
{
    Arena *scratch = arena_create_under(module->arena);
    Table partners = table_in(scratch);
    bool are_same = are_same_regions(&partners, a, b);
    arena_destroy(scratch);
    return are_same;
}
