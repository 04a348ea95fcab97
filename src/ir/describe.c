#include "ir/describe.h"

#include <string.h>

#include "base/key.h"
#include "ir/build.h"

enum { LONGEST_DESCRIPTION = 28, DEEPEST_DESCRIPTION = 2 };

static const char *noun(const Inst *inst)
{
    const char *const *functions = op_info(inst->op)->function;
    if (inst->op == OP_CALL)
        return inst->callee->stem;
    const Type *type = inst->results.items[0]->type;
    switch (inst->op) {
    case OP_ADD:
    case OP_SUM: return "sum";
    case OP_SUB: return "difference";
    case OP_MUL:
    case OP_MATMUL:
    case OP_OUTER: return "product";
    case OP_DIV: return "quotient";
    case OP_NEG: return "negated";
    case OP_IF:
    case OP_SELECT: return "choice";
    case OP_CONSTRUCT: return type->kind == TYPE_MATRIX ? "matrix" : type->kind == TYPE_VECTOR ? "vector" : "parts";
    default:
        if (type_is_bool(type))
            return "condition";
        return functions[LANGUAGE_HLSL]   ? functions[LANGUAGE_HLSL]
               : functions[LANGUAGE_GLSL] ? functions[LANGUAGE_GLSL]
                                          : "part";
    }
}

static Name spelt_out(Module *module, const Value *value, int depth);

static Name spell_part(Module *module, const Inst *inst, int depth)
{
    const Type *type = inst->operands.items[0]->type;
    Name name = spelt_out(module, inst->operands.items[0], depth);
    char letters[5] = {0};
    for (int i = 0; i < inst->lanes.count; i++)
        letters[i] =
            (inst->statement && inst->statement->letters ? inst->statement->letters : "xyzw")[inst->lanes.at[i]];
    if (name && *letters)
        return intern_format(module->context, "%s_%s", name, letters);
    for (size_t i = inst->op == OP_INSERT ? 2 : 1; name && i < inst->operands.count; i++) {
        const Value *step = inst->operands.items[i];
        uint32_t index = step->kind == VALUE_CONSTANT ? (uint32_t)step->number.integer : 0;
        Name part = type->kind == TYPE_STRUCT ? type->fields[index].name : spelt_out(module, step, 0);
        if (step->kind == VALUE_CONSTANT && type->kind == TYPE_VECTOR && index < type->count)
            name = intern_format(module->context, "%s_%c", name, "xyzw"[index]);
        else if (step->kind == VALUE_CONSTANT && type->kind != TYPE_STRUCT)
            name = intern_format(module->context, "%s_at%u", name, index);
        else if (!type->is_reference)
            name = intern_format(module->context, "%s_%s", name, part ? part : "element");
        type = type_part(type, index);
    }
    return name;
}

static Name spell_operator(Module *module, const Inst *inst, int depth)
{
    static const char *const words[] = {"plus", "minus", "times", "over"};
    const Value *first = inst->operands.items[0], *second = inst->operands.items[1];
    const Value *scalar = defined_by(second, OP_SPLAT) ? second->inst->operands.items[0] : second;
    Name left = is_number(first, 1) ? "one" : spelt_out(module, first, depth);
    Name right = is_number(scalar, 1) ? "one" : spelt_out(module, second, depth);
    if (!left || !right)
        return NULL;
    if (inst->op == OP_MUL && first == second)
        return intern_format(module->context, "%s_squared", left);
    return intern_format(module->context, "%s_%s_%s", left, words[inst->op - OP_ADD], right);
}

/* `dot_n_l`. A constant is left out, and so is all after the first argument that has no short name. */
static Name spell_call(Module *module, const Inst *inst, int depth)
{
    Name name = noun(inst);
    size_t count = 0;
    FOR_EACH (i, inst->operands) {
        Name argument = constant_of(inst->operands.items[i]) ? "" : spelt_out(module, inst->operands.items[i], depth);
        if (!argument || (count && strlen(name) + strlen(argument) >= LONGEST_DESCRIPTION))
            return count && inst->op == OP_CALL ? name : NULL;
        count += *argument != '\0';
        name = *argument ? intern_format(module->context, "%s_%s", name, argument) : name;
    }
    return count ? name : NULL;
}

/* The expression itself in words, if it is short and made of what has names; else NULL. */
static Name spelt_out(Module *module, const Value *value, int depth)
{
    if (value->named_by_user || value->kind != VALUE_RESULT)
        return value->name;
    const Inst *inst = value->inst;
    const Param *output = inst->op == OP_CALL ? function_output(inst->callee, value->index) : NULL;
    Name name = NULL;
    if (inst->op == OP_GLOBAL || output)
        return output ? output->name : inst->global->stem;
    if (inst->op == OP_LOAD || inst->op == OP_SPLAT || inst->op == OP_COPY || inst->op == OP_DETACH ||
        inst->op == OP_CONVERT)
        return spelt_out(module, inst->operands.items[0], depth);
    if (inst->op == OP_CALL && inst->callee->access.is_accessor)
        return value->name;
    if (inst->op == OP_SWIZZLE || inst->op == OP_EXTRACT || inst->op == OP_ELEMENT)
        return spell_part(module, inst, depth);
    if (depth && inst->op >= OP_ADD && inst->op <= OP_DIV)
        name = spell_operator(module, inst, 0);
    else if (depth && (inst->op == OP_CALL || (inst->op > OP_DIV && !op_info(inst->op)->symbol)))
        name = spell_call(module, inst, depth - 1);
    return name && strlen(name) <= LONGEST_DESCRIPTION ? name : NULL;
}

Name describe_access(Module *module, const Inst *call)
{
    Name stem = call->callee->output.detail ? call->callee->output.detail : call->callee->stem, name = stem;
    FOR_EACH (i, call->operands) {
        const Value *index = call->operands.items[i];
        if (!type_is_numeric(index->type) || type_is_float(index->type) || !value_region(index))
            continue;
        Name part = spelt_out(module, index, 1);
        if (!part || strlen(name) + strlen(part) >= LONGEST_DESCRIPTION / 2 + strlen(stem)) {
            name = stem;
            break;
        }
        name = intern_format(module->context, "%s_%s", name, part);
    }
    return name == call->callee->stem ? intern_format(module->context, "%s_value", name) : name;
}

/* `word`, as a part of what the instruction's statement assigns. */
static Name in_statement(Module *module, const Inst *inst, const char *word)
{
    const Statement *statement = inst->statement;
    if (!statement || (!statement->target && !strcmp(word, "condition")))
        return intern(module->context, word);
    bool is_gradient = statement->is_reversed && statement->target &&
                       !(inst->results.count && type_is_bool(inst->results.items[0]->type));
    return intern_format(module->context, "%s%s_%s", is_gradient ? "d_" : "",
                         statement->target ? statement->target : "tested", word);
}

Name describe_value(Module *module, const Value *value)
{
    if (value->name)
        return value->name;
    if (value->kind != VALUE_RESULT)
        return intern(module->context, "value");
    const Inst *inst = value->inst;
    if ((inst->op == OP_INSERT || inst->op == OP_SET_LANES) && inst->operands.items[0]->name)
        return inst->operands.items[0]->name;
    Name name = spelt_out(module, value, DEEPEST_DESCRIPTION);
    return name ? intern(module->context, name) : in_statement(module, inst, noun(inst));
}

Name ordinal_name(Module *module, Name name, size_t index)
{
    static const char *const ordinals[] = {"first", "second",  "third",  "fourth", "fifth",
                                           "sixth", "seventh", "eighth", "ninth",  "tenth"};
    if (index < COUNT_OF(ordinals))
        return intern_format(module->context, "%s_%s", ordinals[index], name);
    return intern_format(module->context, "%s_value%zu", name, index + 1);
}

static const char *role(const Inst *inst, size_t operand)
{
    static const char *const blended[] = {"from", "to", "weight"};
    switch (inst->op) {
    case OP_SQRT:
    case OP_RSQRT: return "radicand";
    case OP_RCP: return "denominator";
    case OP_DIV: return operand ? "denominator" : "numerator";
    case OP_POW: return operand ? "exponent" : "base";
    case OP_EXP:
    case OP_EXP2: return "exponent";
    case OP_SIN:
    case OP_COS:
    case OP_TAN: return "angle";
    case OP_CLAMP:
    case OP_SATURATE: return operand ? NULL : "unclamped";
    case OP_NORMALIZE: return "unnormalized";
    case OP_LENGTH: return "offset";
    case OP_MIN:
    case OP_MAX: return constant_of(inst->operands.items[!operand]) ? "unclamped" : operand ? "second" : "first";
    case OP_LERP: return blended[operand];
    case OP_EXTRACT:
    case OP_ELEMENT: return operand ? "index" : NULL;
    default:
        return inst->op > OP_DIV && inst->operands.count == 1 && op_info(inst->op)->function[LANGUAGE_HLSL] ? "input"
                                                                                                            : NULL;
    }
}

typedef struct Namer {
    Module *module;
    Map taken;
} Namer;

/* Those that would have the same name are counted. */
static void take_name(Namer *namer, Value *value, Name name)
{
    Key key = KEY(namer->module->context, name, value->inst->statement);
    size_t count = map_number(&namer->taken, key);
    map_put_number(&namer->taken, key, count + 1);
    name_value(value, count ? ordinal_name(namer->module, name, count) : name, false);
}

/* What an accessor stores is named after its element: `y_i`, or `new_y_i` where the statement loads that too. */
static void name_stored(Namer *namer, const Inst *call)
{
    Value *value = call->operands.count ? LAST(call->operands) : NULL;
    if (!value || !type_is_float(value->type) || value->kind != VALUE_RESULT || value->name ||
        (call->results.count && type_is_numeric(call->results.items[0]->type)))
        return;
    Context *context = namer->module->context;
    Name name = describe_access(namer->module, call);
    bool is_loaded = map_number(&namer->taken, KEY(context, name, value->inst->statement));
    take_name(namer, value, is_loaded ? intern_format(context, "new_%s", name) : name);
}

/* A load has its name already, but another in the statement may have the same. */
static void name_loaded(Namer *namer, const Inst *call)
{
    Value *value = call->results.count ? call->results.items[0] : NULL;
    Name name = value && !value->named_by_user ? value->name : NULL;
    if (!name)
        return;
    value->name = NULL;
    take_name(namer, value, name);
}

/* No two values of a statement get the same name, so that `d_` and a name is the gradient of one value. */
static void name_operand(Namer *namer, const Inst *inst, size_t operand)
{
    Module *module = namer->module;
    Value *value = inst->operands.items[operand];
    if (defined_by(value, OP_SPLAT))
        value = value->inst->operands.items[0];
    const char *word = role(inst, operand);
    Name cell = inst->op == OP_INSERT && operand == 1 && inst->statement ? spell_part(module, inst, 1) : NULL;
    if (cell && value->kind == VALUE_RESULT && value->inst->statement == inst->statement)
        name_value(value, intern_format(module->context, "new_%s", cell), false);
    bool is_argument = inst->op == OP_CALL && !inst->callee->access.is_accessor && !inst->callee->is_built_in;
    if (value->kind != VALUE_RESULT || value->name || (!word && !is_argument))
        return;
    if (spelt_out(module, value, DEEPEST_DESCRIPTION))
        return;
    if (is_argument || !strcmp(word, "input"))
        take_name(namer, value,
                  intern_format(module->context, "%s_%s", noun(inst),
                                is_argument ? function_input(inst->callee, operand)->name : word));
    else
        take_name(namer, value, in_statement(module, inst, word));
}

static void name_result(Value *value, Name result)
{
    if (!value_region(value) || value->named_by_user)
        return;
    name_value(value, result, true);
    for (int side = 0; side < 2 && defined_by(value, OP_IF); side++)
        if (value->inst->branching != BRANCH_CHOICE &&
            value_region(value->inst->regions[side]->yields.items[value->index]) == value->inst->regions[side])
            name_result(value->inst->regions[side]->yields.items[value->index], result);
}

void name_by_role(Module *module, const Function *function)
{
    Arena *scratch = arena_create_under(module->arena);
    Namer namer = {module, {.arena = scratch}};
    if (function_returns(function) && !function->helper && !function->access.is_accessor)
        name_result(function->body->yields.items[0], intern(module->context, "result"));
    FOR_NESTED (inst, function->body) {
        FOR_EACH (i, inst->operands)
            name_operand(&namer, inst, i);
        if (inst->op == OP_CALL && inst->callee->access.is_accessor) {
            name_stored(&namer, inst);
            name_loaded(&namer, inst);
        }
    }
    arena_destroy(scratch);
}
