/* Constants, of which a module has one for each type and number. */
#include <string.h>

#include "base/table.h"
#include "ir/evaluate.h"
#include "ir/ir.h"

typedef struct ConstantKey {
    const Type *type;
    int64_t bits;
    int64_t kind;
} ConstantKey;

typedef struct ConstantEntry {
    ConstantKey key;
    Value value;
    UT_hash_handle hh;
} ConstantEntry;

static Value *unique(Module *module, ValueKind kind, const Type *type, Number number)
{
    Arena *arena = module->arena;
    ConstantKey key;
    memset(&key, 0, sizeof key);
    key.type = type;
    key.bits = number.integer;
    key.kind = kind;
    ConstantEntry *entry;
    HASH_FIND(hh, module->constants, &key, sizeof key, entry);
    if (!entry) {
        entry = NEW(arena, ConstantEntry);
        entry->key = key;
        entry->value = (Value){.type = type, .number = number, .serial = next_serial(module), .kind = kind};
        HASH_ADD(hh, module->constants, key, sizeof key, entry);
    }
    return &entry->value;
}

Value *constant_number(Module *module, const Type *type, Number number)
{
    if (!type_is_float(type))
        number.integer = wrap_integer(type->scalar, number.integer);
    else if (type->scalar != SCALAR_DOUBLE)
        number.real = (float)number.real;
    return unique(module, VALUE_CONSTANT, type, number);
}

Value *constant(Module *module, const Type *type, double number)
{
    return constant_number(module, type, convert_number(SCALAR_DOUBLE, type->scalar, (Number){.real = number}));
}

Value *constant_int(Module *module, int64_t number)
{
    return constant_number(module, type_scalar(module->types, SCALAR_INT), (Number){.integer = number});
}

Value *constant_bool(Module *module, bool truth)
{
    return constant_number(module, type_scalar(module->types, SCALAR_BOOL), (Number){.integer = truth});
}

Value *zero(Module *module, const Type *type)
{
    return unique(module, VALUE_CONSTANT, type, (Number){.integer = 0});
}

Value *undefined(Module *module, const Type *type)
{
    bool costly_to_fill = type_contains(type, TYPE_ARRAY) || type_contains(type, TYPE_RESOURCE);
    return unique(module, costly_to_fill ? VALUE_UNDEFINED : VALUE_CONSTANT, type, (Number){.integer = 0});
}

const Value *constant_of(const Value *value)
{
    while (defined_by(value, OP_COPY))
        value = value->inst->operands.items[0];
    const Inst *load = defined_by(value, OP_LOAD);
    if (load && defined_by(load->operands.items[0], OP_GLOBAL))
        return load->operands.items[0]->inst->global->constant;
    return value->kind == VALUE_CONSTANT ? value : NULL;
}

double constant_real(const Value *constant)
{
    return convert_number(constant->type->scalar, SCALAR_DOUBLE, constant->number).real;
}

bool is_all_zeros(const Value *value)
{
    return value->kind == VALUE_CONSTANT && !value->number.integer;
}

bool is_number(const Value *value, double number)
{
    return value->kind == VALUE_CONSTANT && constant_real(value) == number;
}
