#include "ir/formula.h"

#include "ir/evaluate.h"

/* Constants that are made of one another could double a formula at each step. */
enum { MOST_TERMS = 256 };

const Formula *formula_create(Module *module, Formula formula)
{
    Formula *kept = NEW(module->arena, Formula);
    *kept = formula;
    return kept;
}

static const Formula *number(Module *module, const Type *type, int64_t usual)
{
    return formula_create(module, (Formula){FORMULA_NUMBER, type, .usual = usual});
}

const Formula *formula_uint(Module *module, uint32_t usual)
{
    return number(module, type_scalar(module->types, SCALAR_UINT), usual);
}

static const Formula *name_of(Module *module, Global *global)
{
    return formula_create(module, (Formula){FORMULA_NAME, global->type, global->formula->usual, .global = global});
}

/* Fills in what it usually comes to. The defaults may make that undefined, as by a division by 0. */
static const Formula *operation(Module *module, Formula formula)
{
    const Formula *const *x = formula.operands;
    Number operands[COUNT_OF(formula.operands)] = {0}, result = {0};
    bool is_fixed = true;
    for (size_t i = 0; i < COUNT_OF(operands) && x[i]; i++) {
        operands[i].integer = x[i]->usual;
        is_fixed &= x[i]->kind == FORMULA_NUMBER;
    }
    if (formula.op == OP_CONVERT)
        result = convert_number(x[0]->type->scalar, formula.type->scalar, operands[0]);
    else if (formula.op == OP_SELECT)
        result = operands[operands[0].integer ? 1 : 2];
    else if (!evaluate_exact(formula.op, x[0]->type->scalar, operands, &result))
        is_fixed = false;
    formula.kind = FORMULA_OPERATION;
    formula.usual = wrap_integer(formula.type->scalar, result.integer);
    return is_fixed ? number(module, formula.type, formula.usual) : formula_create(module, formula);
}

static bool is_the_number(const Formula *formula, int64_t wanted)
{
    return formula->kind == FORMULA_NUMBER && formula->usual == wanted;
}

const Formula *formula2(Module *module, Op op, const Formula *a, const Formula *b)
{
    if (op == OP_MUL && is_the_number(a, 1))
        return b;
    if (op == OP_MUL || op == OP_DIV ? is_the_number(b, 1) : (op == OP_ADD || op == OP_SUB) && is_the_number(b, 0))
        return a;
    return operation(module, (Formula){.type = a->type, .op = op, .operands = {a, b}});
}

typedef struct FormulaReader {
    Module *module;
    const Formula *const *group_size;
    int terms_left;
} FormulaReader;

static const Formula *read_lane(FormulaReader *reader, const Value *value, uint32_t lane);

static const Formula *read_operation(FormulaReader *reader, const Inst *inst, const Type *type, uint32_t lane)
{
    Formula formula = {.type = type, .op = inst->op};
    FOR_EACH (i, inst->operands) {
        formula.operands[i] = read_lane(reader, inst->operands.items[i], lane);
        if (!formula.operands[i])
            return NULL;
    }
    return operation(reader->module, formula);
}

static const Formula *read_global(const FormulaReader *reader, Global *global, uint32_t lane)
{
    if (global->built_in == BUILT_IN_GROUP_SIZE)
        return reader->group_size ? reader->group_size[lane] : NULL;
    return global->formula ? name_of(reader->module, global) : NULL;
}

static const Formula *read_lane(FormulaReader *reader, const Value *value, uint32_t lane)
{
    Scalar scalar = value->type->scalar;
    bool is_word = scalar == SCALAR_INT || scalar == SCALAR_UINT || scalar == SCALAR_BOOL;
    if (!is_word || (value->type->kind != TYPE_SCALAR && value->type->kind != TYPE_VECTOR) || !reader->terms_left)
        return NULL;
    reader->terms_left--;
    const Type *type = type_scalar(reader->module->types, scalar);
    if (constant_of(value))
        return number(reader->module, type, constant_of(value)->number.integer);
    if (value->kind != VALUE_RESULT)
        return NULL;
    const Inst *inst = value->inst;
    Value *const *x = inst->operands.items;
    lane = value->type->kind == TYPE_SCALAR ? 0 : lane;
    switch (inst->op) {
    case OP_LOAD: return defined_by(x[0], OP_GLOBAL) ? read_global(reader, x[0]->inst->global, lane) : NULL;
    case OP_SPLAT: return read_lane(reader, x[0], 0);
    case OP_SWIZZLE: return read_lane(reader, x[0], inst->lanes.at[lane]);
    case OP_CONSTRUCT:
        for (; lane >= (*x)->type->count; x++)
            lane -= (*x)->type->count;
        return read_lane(reader, *x, lane);
    case OP_CONVERT:
    case OP_SELECT: return read_operation(reader, inst, type, lane);
    default: return op_info(inst->op)->symbol ? read_operation(reader, inst, type, lane) : NULL;
    }
}

const Formula *formula_of(Module *module, const Value *value, const Formula *const group_size[3])
{
    return value->type->kind == TYPE_SCALAR ? read_lane(&(FormulaReader){module, group_size, MOST_TERMS}, value, 0)
                                            : NULL;
}

Value *build_formula(Builder *builder, const Formula *formula)
{
    Value *x[COUNT_OF(formula->operands)] = {0};
    for (size_t i = 0; i < COUNT_OF(x) && formula->operands[i]; i++)
        x[i] = build_formula(builder, formula->operands[i]);
    if (formula->global)
        return build_part(builder, build_load(builder, build_global(builder, formula->global)), formula->id);
    if (formula->kind != FORMULA_OPERATION)
        return constant_number(builder->module, formula->type, (Number){.integer = formula->usual});
    if (formula->op == OP_CONVERT)
        return build_convert(builder, formula->type, x[0]);
    return x[2]   ? build3(builder, formula->op, x[0], x[1], x[2])
           : x[1] ? build2(builder, formula->op, x[0], x[1])
                  : build1(builder, formula->op, x[0]);
}

static const char *number_text(Arena *arena, const Formula *formula)
{
    if (type_is_bool(formula->type))
        return formula->usual ? "true" : "false";
    return format_string(arena, "%lld%s", (long long)formula->usual, formula->type->scalar == SCALAR_UINT ? "u" : "");
}

static const char *operand_text(Arena *arena, const Formula *formula, size_t index)
{
    const Formula *operand = formula->operands[index];
    bool is_compound = operand->kind == FORMULA_OPERATION ? operand->op != OP_CONVERT : operand->usual < 0;
    bool is_chained = !index && operand->op == formula->op && operand->operands[1] && !operand->operands[2];
    return format_string(arena, is_compound && !is_chained ? "(%s)" : "%s", formula_text(arena, operand));
}

const char *formula_text(Arena *arena, const Formula *formula)
{
    if (formula->kind == FORMULA_NAME)
        return formula->global->name;
    if (formula->kind == FORMULA_GROUP)
        return format_string(arena, "%s.%c", formula->global->name, "xyz"[formula->id]);
    if (formula->kind != FORMULA_OPERATION)
        return number_text(arena, formula);
    if (formula->op == OP_CONVERT)
        return format_string(arena, "%s(%s)", type_spelling(arena, formula->type, LANGUAGE_GLSL),
                             formula_text(arena, formula->operands[0]));
    const char *first = operand_text(arena, formula, 0), *symbol = op_info(formula->op)->symbol;
    if (formula->op == OP_SELECT)
        return format_string(arena, "%s ? %s : %s", first, operand_text(arena, formula, 1),
                             operand_text(arena, formula, 2));
    return formula->operands[1] ? format_string(arena, "%s %s %s", first, symbol, operand_text(arena, formula, 1))
                                : format_string(arena, "%s%s", symbol, first);
}

/* That of the last declaration that it names. */
static Site site_of(const Formula *formula)
{
    Site site = formula->global ? formula->global->site : (Site){0};
    for (size_t i = 0; i < COUNT_OF(formula->operands) && formula->operands[i]; i++) {
        Site other = site_of(formula->operands[i]);
        site = other.end > site.end ? other : site;
    }
    return site;
}

Global *constant_for(Module *module, const Formula *formula, const char *stem)
{
    if (formula->kind == FORMULA_NAME)
        return formula->global;
    Global *global = NEW(module->arena, Global);
    Name name = unused_name(module, stem);
    *global = (Global){name, name, formula->type, .formula = formula, .generated = true, .site = site_of(formula)};
    return global;
}

const Type *array_of_formula(Module *module, const Type *element, const Formula *length, const char *stem)
{
    return length->kind == FORMULA_NUMBER
               ? type_array(module->types, element, (uint32_t)length->usual)
               : type_specialized_array(module->types, element, constant_for(module, length, stem));
}

const Formula *length_formula(Module *module, const Type *array)
{
    if (!array->length)
        return formula_uint(module, array->count);
    const Formula *name = name_of(module, array->length);
    const Type *word = type_scalar(module->types, SCALAR_UINT);
    return name->type == word ? name : operation(module, (Formula){.type = word, .op = OP_CONVERT, .operands = {name}});
}

Value *build_length(Builder *builder, const Type *array)
{
    if (!array->length)
        return constant_int(builder->module, array->count);
    return build_convert(builder, type_scalar(builder->module->types, SCALAR_INT),
                         build_load(builder, build_global(builder, array->length)));
}
