/* `&&`, `||` and `?:`. Each side is lowered into an IF, which is dissolved where it is harmless to evaluate both. */
#include "front/lower/operands.h"
#include "front/slang/slang.h"

bool short_circuits(const Front *front)
{
    return !front->hlsl || front->dialect.version >= 2021;
}

static bool all_constant(Values values)
{
    FOR_EACH (i, values)
        if (!constant_of(values.items[i]))
            return false;
    return true;
}

static bool is_harmless(const Inst *inst)
{
    switch (inst->op) {
    case OP_CALL: return false;
    case OP_LOAD: return true;
    case OP_ELEMENT:
    case OP_EXTRACT:
        return inst->operands.items[0]->type->count && !type_is_specialized(inst->operands.items[0]->type) &&
               all_constant(values_from(inst->operands, 1));
    case OP_DIV:
    case OP_REM: return type_is_float(inst->results.items[0]->type) || all_constant(values_from(inst->operands, 1));
    default: return is_pure(inst);
    }
}

static bool does_no_harm(const Front *front, const Inst *branch)
{
    for (int side = 0; side < 2 && !front->now.wants_constant; side++)
        FOR_INSTS (inst, branch->regions[side])
            if (!is_harmless(inst))
                return false;
    return true;
}

static void dissolve(Inst *branch)
{
    for (int side = 0; side < 2; side++)
        for (Inst *inst; (inst = branch->regions[side]->first);) {
            inst_unlink(inst);
            inst_link(inst, branch->parent, branch);
        }
    inst_unlink(branch);
}

static Operand lower_side(Front *front, Inst *branch, int side, const Expr *expr)
{
    builder_enter(front->now.builder, branch->regions[side]);
    Operand operand = loaded(front, lower(front, expr));
    builder_leave(front->now.builder);
    return operand;
}

/* The value of the side that ran. */
static Operand join_sides(Front *front, Inst *branch, const Type *type, const Operand *sides, uint32_t token)
{
    Builder *builder = builder_on(front, token), before = builder_at(front->module, branch->parent, branch);
    Value *variable = build_variable(&before, type, NULL);
    branch->branching = BRANCH_CHOICE;
    for (int side = 0; side < 2; side++) {
        builder_enter(builder, branch->regions[side]);
        build_store(builder, variable, convert(front, sides[side], type));
        builder_leave(builder);
    }
    return of_value(build_load(builder, variable), token);
}

Operand lower_logic(Front *front, const Expr *expr, Operand left)
{
    if (!short_circuits(front) || left.type->kind != TYPE_SCALAR)
        return apply_binary(front, expr->word, left, lower(front, expr->right), expr->token);
    Value *condition = as_condition(front, left);
    Inst *branch = build_inst(builder_on(front, expr->token), OP_IF, VALUES(condition));
    int side = expr->word == W_OR;
    Operand sides[2];
    sides[side] = lower_side(front, branch, side, expr->right);
    sides[!side] = of_value(constant_bool(front->module, side), expr->token);
    if (!does_no_harm(front, branch) && sides[side].type->kind == TYPE_SCALAR)
        return join_sides(front, branch, condition->type, sides, expr->token);
    dissolve(branch);
    return apply_binary(front, expr->word, of_value(condition, left.token), sides[side], expr->token);
}

static const Type *choice_type(Front *front, const Operand *sides)
{
    const Type *shared = sides[0].type == sides[1].type ? NULL : shared_interface(front, sides[0].type, sides[1].type);
    if (shared)
        return shared;
    bool both_typed = !sides[0].is_literal && !sides[1].is_literal;
    return sides[0].type == sides[1].type && (both_typed || !type_is_numeric(sides[0].type))
               ? sides[0].type
               : common_type(front, sides, 2);
}

Operand select_lanes(Front *front, Operand condition, Operand then, Operand otherwise)
{
    const Type *type = choice_type(front, (Operand[]){then, otherwise});
    Value *test;
    if (condition.type->kind == TYPE_SCALAR) {
        test = as_condition(front, condition);
    } else {
        const Type *shape = common_type(front, (Operand[]){condition, then, otherwise}, 3);
        type = type_with_scalar(front->types, shape, type->scalar);
        test = convert(front, condition, type_with_scalar(front->types, shape, SCALAR_BOOL));
    }
    Value *a = convert(front, then, type), *b = convert(front, otherwise, type);
    Operand result = of_value(build3(front->now.builder, OP_SELECT, test, a, b), condition.token);
    result.is_literal = then.is_literal && otherwise.is_literal;
    return result;
}

Operand lower_choice(Front *front, const Expr *expr)
{
    Operand condition = loaded(front, lower(front, expr->items.items[0])), sides[2];
    bool is_lazy = short_circuits(front) && condition.type->kind == TYPE_SCALAR;
    Value *test = is_lazy ? as_condition(front, condition) : constant_bool(front->module, true);
    Inst *branch = build_inst(builder_on(front, expr->token), OP_IF, VALUES(test));
    for (int side = 0; side < 2; side++)
        sides[side] = lower_side(front, branch, side, expr->items.items[1 + side]);
    const Type *type = choice_type(front, sides);
    if (is_lazy && type->kind != TYPE_VOID && (!type_is_numeric(type) || !does_no_harm(front, branch)))
        return join_sides(front, branch, type, sides, expr->token);
    if (!is_lazy || type->kind != TYPE_VOID)
        dissolve(branch);
    builder_on(front, expr->token);
    return type->kind == TYPE_VOID ? of_nothing(front, expr->token)
                                   : select_lanes(front, condition, sides[0], sides[1]);
}
