/* `x *= by` goes after `d_x = d_x * by + x * d_by`, and not before it under another name. */
#include "back/layout/layout.h"

typedef struct Order {
    VEC(Inst *) insts;
    Table first_use, last_use; /* one more than the number of the instruction */
    Table times;
} Order;

static void note_uses(Order *order, Values values, size_t at)
{
    FOR_EACH (i, values) {
        if (!table_number(&order->first_use, values.items[i]->serial))
            table_put_number(&order->first_use, values.items[i]->serial, at);
        table_put_number(&order->last_use, values.items[i]->serial, at);
        table_put_number(&order->times, values.items[i]->serial,
                         table_number(&order->times, values.items[i]->serial) + 1);
    }
}

static bool ends_a_statement(const Inst *inst)
{
    return inst->results.count != 1 || inst->regions[0] || inst->results.items[0]->named_by_user;
}

/* What is spelt inside the expression that uses it reads its operands there. */
static void extend_uses(Order *order)
{
    for (size_t i = order->insts.count; i--;) {
        const Inst *inst = order->insts.items[i];
        if (ends_a_statement(inst))
            continue;
        size_t last = table_number(&order->last_use, inst->results.items[0]->serial);
        if (inst->op != OP_SPLAT && inst->op != OP_SWIZZLE &&
            table_number(&order->times, inst->results.items[0]->serial) > 1)
            continue;
        FOR_EACH (k, inst->operands)
            if (table_number(&order->last_use, inst->operands.items[k]->serial) < last)
                table_put_number(&order->last_use, inst->operands.items[k]->serial, last);
    }
}

/* The number of the instruction that `value` should go before, or 0 where it stays. */
static size_t better_place(const Order *order, const Value *value, const Value *old, size_t at)
{
    size_t last = table_number(&order->last_use, old->serial), first = table_number(&order->first_use, value->serial);
    if (last <= at || last >= first)
        return 0;
    while (last + 1 < first && !ends_a_statement(order->insts.items[last - 1]))
        last++;
    return last + 1;
}

/* `latest` has the last value of each name. */
static void delay_in(Region *region, Map *latest)
{
    Arena *arena = arena_create_under(latest->arena);
    Order order = {.first_use = table_in(arena), .last_use = table_in(arena), .times = table_in(arena)};
    FOR_INSTS (inst, region) {
        PUSH(arena, order.insts, inst);
        note_uses(&order, inst->regions[0] ? free_values(arena, inst) : inst->operands, order.insts.count);
    }
    note_uses(&order, region->yields, order.insts.count + 1);
    extend_uses(&order);

    size_t *places = NEW_ARRAY(arena, size_t, order.insts.count);
    FOR_EACH (i, region->params)
        if (region->params.items[i]->name)
            map_put(latest, region->params.items[i]->name, region->params.items[i]);
    FOR_EACH (i, order.insts) {
        const Inst *inst = order.insts.items[i];
        for (int k = 0; k < 2 && inst->regions[k]; k++)
            delay_in(inst->regions[k], latest);
        FOR_EACH (k, inst->results) {
            const Value *result = inst->results.items[k],
                        *old = result->named_by_user ? map_get(latest, result->name) : NULL;
            if (inst->op == OP_INSERT || inst->op == OP_SET_LANES)
                old = inst->operands.items[0];
            if (old && inst->results.count == 1 && is_pure(inst))
                places[i] = better_place(&order, result, old, i + 1);
            if (result->named_by_user)
                map_put(latest, result->name, result);
        }
    }
    /* From the top, so that an instruction goes before one that has not moved yet. */
    FOR_EACH (i, order.insts)
        if (places[i]) {
            inst_unlink(order.insts.items[i]);
            inst_link(order.insts.items[i], region,
                      places[i] > order.insts.count ? NULL : order.insts.items[places[i] - 1]);
        }
    arena_destroy(arena);
}

void delay_updates(Arena *arena, Region *region)
{
    delay_in(region, &(Map){.arena = arena});
}
