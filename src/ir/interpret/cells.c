/* Where each value is kept. */
#include "ir/interpret/state.h"

size_t cell_count(Interpreter *interpreter, const Type *type)
{
    switch (type->kind) {
    case TYPE_VOID: return 0;
    case TYPE_SCALAR:
    case TYPE_RESOURCE: return 1;
    case TYPE_VECTOR: return type->count;
    case TYPE_STRUCT: break;
    default: return type->count * cell_count(interpreter, type->element);
    }
    size_t count = map_number(&interpreter->cell_counts, type);
    if (count)
        return count;
    for (uint32_t i = 0; i < type->count; i++)
        count += cell_count(interpreter, type->fields[i].type);
    map_put_number(&interpreter->cell_counts, type, count);
    return count;
}

static size_t own_cell_count(Interpreter *interpreter, const Value *value)
{
    return defined_by(value, OP_GLOBAL) || defined_by(value, OP_ELEMENT) ? 1 : cell_count(interpreter, value->type);
}

Number *cells_of(Interpreter *interpreter, const Value *value)
{
    Number *cells = table_get(&interpreter->cells, value->serial);
    if (cells)
        return cells;
    size_t count = own_cell_count(interpreter, value);
    cells = NEW_ARRAY(interpreter->arena, Number, count);
    for (size_t i = 0; i < count && value->kind == VALUE_CONSTANT; i++)
        cells[i] = value->number;
    table_put(&interpreter->cells, value->serial, cells);
    return cells;
}

static const Cells *cells_of_all(Interpreter *interpreter, Values values)
{
    Cells *all = NEW_ARRAY(interpreter->arena, Cells, values.count);
    FOR_EACH (i, values)
        all[i] = (Cells){cells_of(interpreter, values.items[i]), own_cell_count(interpreter, values.items[i])};
    return all;
}

static Step step_of(Interpreter *interpreter, const Inst *inst)
{
    Step step = {inst, cells_of_all(interpreter, inst->operands), .results = cells_of_all(interpreter, inst->results)};
    for (int i = 0; i < 2 && inst->regions[i]; i++)
        step.blocks[i] = block_of(interpreter, inst->regions[i]);
    step.is_arithmetic =
        (inst->op == OP_ADD || inst->op == OP_SUB || inst->op == OP_MUL) && type_is_float(inst->results.items[0]->type);
    return step;
}

const Block *block_of(Interpreter *interpreter, const Region *region)
{
    Block *block = table_get(&interpreter->blocks, region->serial);
    if (block)
        return block;
    size_t count = 0;
    FOR_INSTS (inst, region)
        count++;
    Step *steps = NEW_ARRAY(interpreter->arena, Step, count + 1), *next = steps;
    FOR_INSTS (inst, region)
        *next++ = step_of(interpreter, inst);
    block = NEW(interpreter->arena, Block);
    *block = (Block){steps, cells_of_all(interpreter, region->params), cells_of_all(interpreter, region->yields)};
    table_put(&interpreter->blocks, region->serial, block);
    return block;
}
