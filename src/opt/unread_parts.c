#include "opt/unread_parts.h"

#include "ir/parts.h"

typedef struct Reads {
    Table parts;
    unsigned effects;
    bool has_unread;
} Reads;

static Parts parts_read(const Reads *reads, const Value *value)
{
    return table_number(&reads->parts, value->serial);
}

static void read_parts(Reads *reads, const Value *value, Parts parts)
{
    parts &= parts_of(value->type);
    if (parts && value_region(value))
        table_put_number(&reads->parts, value->serial, parts_read(reads, value) | parts);
}

static void read_all(Reads *reads, Values values)
{
    FOR_EACH (i, values)
        read_parts(reads, values.items[i], ALL_PARTS);
}

static bool is_unread_change(const Reads *reads, const Inst *inst)
{
    return (inst->op == OP_INSERT || inst->op == OP_SET_LANES) &&
           !parts_taken(inst, 1, parts_read(reads, inst->results.items[0]));
}

static void find_reads(Reads *reads, const Region *region)
{
    FOR_INSTS_REVERSED (inst, region) {
        bool is_used = inst->regions[0] || (inst_effects(inst) & reads->effects);
        FOR_EACH (i, inst->results)
            is_used |= parts_read(reads, inst->results.items[i]) != 0;
        for (int side = 0; side < 2 && inst->regions[side]; side++) {
            Values yields = inst->regions[side]->yields;
            FOR_EACH (i, yields)
                read_parts(reads, yields.items[i],
                           inst->op == OP_IF ? parts_read(reads, inst->results.items[i]) : ALL_PARTS);
            find_reads(reads, inst->regions[side]);
        }
        reads->has_unread |= is_unread_change(reads, inst);
        for (size_t i = 0; i < inst->operands.count && moves_parts(inst); i++)
            read_parts(reads, inst->operands.items[i], parts_taken(inst, i, parts_read(reads, inst->results.items[0])));
        if (is_used && !moves_parts(inst))
            read_all(reads, inst->operands);
    }
}

static void bypass(const Reads *reads, Values values)
{
    FOR_EACH (i, values)
        if (values.items[i]->kind == VALUE_RESULT && is_unread_change(reads, values.items[i]->inst))
            values.items[i] = values.items[i]->inst->operands.items[0];
}

void bypass_unread_parts(const Module *module, Region *body, unsigned effects)
{
    Arena *scratch = arena_create_under(module->arena);
    Reads reads = {table_in(scratch), effects, false};
    read_all(&reads, body->yields);
    find_reads(&reads, body);
    /* From the top, so that an assignment's own operand has been bypassed before its uses take that. */
    for (int pass = 0; pass < 2 && reads.has_unread; pass++)
        FOR_NESTED (inst, body) {
            if (!pass)
                bypass(&reads, inst->operands);
            for (int side = 0; side < 2 && pass && inst->regions[side]; side++)
                bypass(&reads, inst->regions[side]->yields);
        }
    arena_destroy(scratch);
}
