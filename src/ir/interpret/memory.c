/* Globals and resources. A scalar's address is a hash of the path to it, so buffers need no length, and a scalar that
 * nothing has set is seeded by its address. */
#include <math.h>

#include "base/table.h"
#include "ir/formula.h"
#include "ir/interpret/state.h"

typedef struct MemoryCell {
    uint64_t address;
    Number first, stored;
    uint64_t first_in, stored_in; /* the runs that those two hold for */
    UT_hash_handle hh;
} MemoryCell;

/* The finalizer of SplitMix64. */
uint64_t mix_bits(uint64_t state, uint64_t more)
{
    uint64_t bits = (state + 1) * 0x9E3779B97F4A7C15 + more;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

Number seeded_number(const Seeding *seeding, uint64_t key, Scalar scalar)
{
    uint64_t bits = mix_bits(mix_bits(0, seeding->seed), key) >> 11;
    if (scalar_is_float(scalar))
        return (Number){.real = seeding->low + (seeding->high - seeding->low) * ldexp((double)bits, -53)};
    return (Number){.integer = (int64_t)(bits % (scalar == SCALAR_BOOL ? 2 : seeding->largest_integer + UINT64_C(1)))};
}

void interpreter_set_global(Interpreter *interpreter, const Global *global, const Number *cells)
{
    map_put(&interpreter->given, global, cells);
}

static MemoryCell *find_cell(Interpreter *interpreter, uint64_t address, bool makes)
{
    Arena *arena = interpreter->arena;
    MemoryCell *cell;
    interpreter->run->steps++;
    HASH_FIND(hh, interpreter->memory, &address, sizeof address, cell);
    if (!cell && makes) {
        cell = NEW(arena, MemoryCell);
        cell->address = address;
        HASH_ADD(hh, interpreter->memory, address, sizeof address, cell);
    }
    return cell;
}

static Number load_scalar(Interpreter *interpreter, uint64_t address, const Type *type)
{
    const MemoryCell *cell = find_cell(interpreter, address, false);
    if (cell && cell->stored_in == interpreter->run_number && !interpreter->starting)
        return cell->stored;
    if (cell && cell->first_in == interpreter->run_number)
        return cell->first;
    if (type->kind == TYPE_RESOURCE)
        return (Number){.integer = (int64_t)address};
    return seeded_number(&interpreter->seeding, address, type->scalar);
}

static bool is_one_cell(const Type *type)
{
    return type->kind == TYPE_SCALAR || type->kind == TYPE_RESOURCE;
}

Number *load_cells(Interpreter *interpreter, uint64_t address, const Type *type, Number *cells)
{
    if (is_one_cell(type)) {
        *cells = load_scalar(interpreter, address, type);
        return cells + 1;
    }
    for (uint32_t i = 0; i < type->count; i++)
        cells = load_cells(interpreter, mix_bits(address, i), type_part(type, i), cells);
    return cells;
}

/* Gives the end of what it took. */
static const Number *store_cells(Interpreter *interpreter, uint64_t address, const Type *type, const Number *cells)
{
    if (is_one_cell(type)) {
        MemoryCell *cell = find_cell(interpreter, address, true);
        *(interpreter->starting ? &cell->first : &cell->stored) = *cells;
        *(interpreter->starting ? &cell->first_in : &cell->stored_in) = interpreter->run_number;
        return cells + 1;
    }
    for (uint32_t i = 0; i < type->count; i++)
        cells = store_cells(interpreter, mix_bits(address, i), type_part(type, i), cells);
    return cells;
}

uint64_t hash_name(const char *name)
{
    uint64_t hash = 0;
    for (; *name; name++)
        hash = mix_bits(hash, (unsigned char)*name);
    return hash;
}

/* Its address, once it has its first value. */
static uint64_t start_global(Interpreter *interpreter, const Global *global)
{
    if (global->reference)
        return mix_bits(start_global(interpreter, global->reference), 0);
    for (uint32_t i = 0; global->whole && i < global->whole->type->count; i++)
        if (global->whole->members[i] == global)
            return mix_bits(start_global(interpreter, global->whole), i);
    uint64_t address = mix_bits(hash_name(global->name), global->span ? global->span->start : 0);
    if (map_number(&interpreter->started_in, global) == interpreter->run_number)
        return address;
    map_put_number(&interpreter->started_in, global, interpreter->run_number);
    bool was_starting = interpreter->starting;
    interpreter->starting = true;
    const Number *first = map_get(&interpreter->given, global);
    if (!first && global->constant) {
        first = &global->constant->number;
    } else if (!first && global->formula) {
        first =
            &constant_number(interpreter->module, global->type, (Number){.integer = global->formula->usual})->number;
    } else if (!first && global->initializer && global->initializer->body) {
        run_body(interpreter, global->initializer, global->span);
        first = cells_of(interpreter, global->initializer->body->yields.items[0]);
    }
    if (first)
        store_cells(interpreter, address, global->type, first);
    interpreter->starting = was_starting;
    return address;
}

static uint64_t element_address(Interpreter *interpreter, uint64_t address, const Type *whole, const Value *index)
{
    bool in_range = true;
    if (whole->count)
        checked_index(interpreter, whole, *cells_of(interpreter, index), &in_range);
    for (uint32_t lane = 0; lane < index->type->count; lane++)
        address = mix_bits(address, (uint64_t)cells_of(interpreter, index)[lane].integer);
    return address;
}

void access_memory(Interpreter *interpreter, const Inst *inst)
{
    if (inst->op == OP_GLOBAL) {
        cells_of(interpreter, inst->results.items[0])->integer = (int64_t)start_global(interpreter, inst->global);
        return;
    }
    Value **x = inst->operands.items;
    uint64_t address = (uint64_t)cells_of(interpreter, x[0])->integer;
    if (inst->op == OP_ELEMENT)
        cells_of(interpreter, inst->results.items[0])->integer =
            (int64_t)element_address(interpreter, address, x[0]->type, x[1]);
    else if (inst->op == OP_LOAD)
        load_cells(interpreter, address, x[0]->type, cells_of(interpreter, inst->results.items[0]));
    else if (!inst->lanes.count || x[0]->type->kind == TYPE_SCALAR)
        store_cells(interpreter, address, x[1]->type, cells_of(interpreter, x[1]));
    else
        for (int i = 0; i < inst->lanes.count; i++)
            store_cells(interpreter, mix_bits(address, inst->lanes.at[i]), x[0]->type->element,
                        cells_of(interpreter, x[1]) + i);
}
