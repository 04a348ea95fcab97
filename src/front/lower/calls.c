/* Calls. Arguments are copied in, and copied out from left to right. */
#include <string.h>

#include "front/lower/calls.h"
#include "front/lower/intrinsics.h"
#include "front/lower/operands.h"
#include "front/lower/reach.h"
#include "front/requests/requests.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "ir/formula.h"

static Value *copy_in(Front *front, const Param *param, Operand argument, bool no_diff)
{
    if (param->is_place)
        return argument.place;
    Value *value = convert(front, argument, param->type);
    return no_diff ? detached(front, value) : value;
}

static void copy_out(Front *front, Operand target, Value *value)
{
    if (value->type == target.type || !derives_from(front, target.type, value->type)) {
        store(front, target, convert(front, of_value(value, target.token), target.type));
        return;
    }
    for (uint32_t i = 0; i < value->type->count; i++) {
        Value *field = build_part(front->now.builder, value, i);
        store(front, member_of(front, target, value->type->fields[i].name, target.token), field);
    }
}

static bool has_object(const Front *front, const Function *function)
{
    const Decl *decl = map_get(&front->decl_of, function);
    return decl && takes_object(decl);
}

Operand call_function(Front *front, Function *function, Operands arguments, uint32_t token, bool no_diff)
{
    Values inputs = {0};
    builder_on(front, token);
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        Operand argument = arguments.items[i];
        if ((param->direction & DIRECTION_OUT) && !is_assignable(argument) && (i || !has_object(front, function)))
            fail(front, argument.token, "'%s' writes to its parameter '%s', so this must be a variable that can change",
                 text_at(front, token), param->name);
        if (param->direction & DIRECTION_IN) {
            Value *input = copy_in(front, param, argument, no_diff);
            PUSH(front->arena, inputs, input);
        }
    }
    if (function->is_method && has_object(front, function))
        note_object(front, function, arguments, token);
    reach_function(front, function);
    Values outputs = build_call(builder_on(front, token), function, inputs);
    size_t next = function_returns(function);
    FOR_EACH (i, function->params) {
        if (!(function->params.items[i].direction & DIRECTION_OUT))
            continue;
        Value *output = outputs.items[next++];
        if (is_assignable(arguments.items[i]))
            copy_out(front, arguments.items[i], no_diff ? detached(front, output) : output);
    }
    if (!function_returns(function))
        return of_nothing(front, token);
    return of_value(no_diff ? detached(front, outputs.items[0]) : outputs.items[0], token);
}

static Operand default_argument(Front *front, const Decl *decl, size_t index, uint32_t token)
{
    uint32_t at = decl->signature->defaults.items[index];
    if (!at)
        fail(front, token, "too few arguments for '%s'", decl->name);
    State saved = visit(front, decl, at);
    Value *value = lower_initializer(front, decl->signature->params.items[index].type, parse_initializer(front));
    front->now = saved;
    return of_value(value, token);
}

Operand call_chosen(Front *front, const Call *call, Candidate best, const Operand *object, bool no_diff)
{
    if (best.cost == NO_CONVERSION || best.ambiguous)
        fail_overload(front, call, best);
    Function *function = chosen_function(front, best);
    uint32_t token = call->path.token;
    Operands arguments = {NEW_ARRAY(front->arena, Operand, function->params.count), 0, function->params.count};
    if (has_object(front, function))
        PUSH(front->arena, arguments, object ? *object : this_object(front, token));
    FOR_EACH (i, call->arguments)
        PUSH(front->arena, arguments, call->arguments.items[i]);
    for (size_t i = call->arguments.count; arguments.count < function->params.count; i++) {
        Operand argument = default_argument(front, best.decl, i, token);
        PUSH(front->arena, arguments, argument);
    }
    return call_function(front, function, arguments, token, no_diff);
}

Operand call_operator(Front *front, const char *symbol, Operands arguments, uint32_t token)
{
    Name name = intern_format(front->context, "operator%s", symbol);
    Call call = {.path = {.decl = find_member(front, arguments.items[0].type, name), .name = name, .token = token},
                 .arguments = {arguments.items + 1, arguments.count - 1, 0}};
    if (!call.path.decl && (call.path.decl = lookup(front, name, token)) && !takes_object(call.path.decl))
        call.arguments = arguments;
    if (!call.path.decl ||
        (call.arguments.count < arguments.count && !find_member(front, arguments.items[0].type, name)))
        fail(front, token, "'%s' has no '%s'", spell(front, arguments.items[0].type), name);
    return call_chosen(front, &call, choose_overload(front, &call), &arguments.items[0], false);
}

static Operands with_object(Front *front, Operand object, Exprs arguments)
{
    Operands all = {0}, rest = lower_all(front, arguments);
    PUSH(front->arena, all, object);
    FOR_EACH (i, rest)
        PUSH(front->arena, all, rest.items[i]);
    return all;
}

static _Noreturn void fail_method(Front *front, const Type *type, const Path *path)
{
    const Decl *owner = map_get(&front->decl_of, type);
    Names names = {0};
    for (size_t i = 0; owner && i < owner->members->decls.count; i++)
        PUSH(front->arena, names, owner->members->decls.items[i]->name);
    if (!owner)
        note_habit(front, path->token);
    report_error(front->context, span_at(front, path->token), "'%s' has no method '%s'", spell(front, type),
                 path->name);
    suggest(front, path->name, names);
    give_up(front);
}

Operand call_member(Front *front, Operand object, Path path, Operands arguments, bool no_diff)
{
    Call call = {.path = path, .arguments = arguments};
    call.path.decl = find_member(front, object.type, path.name);
    if (!call.path.decl)
        fail_method(front, object.type, &path);
    return call_chosen(front, &call, choose_overload(front, &call), &object, no_diff);
}

static Operand call_method(Front *front, const Expr *expr)
{
    const Expr *callee = expr->left;
    Operand object = lower(front, callee->left);
    const Type *type = object.type;
    uint32_t token = callee->token;
    const Decl *member = find_member(front, type, callee->path.name);
    if (type->kind == TYPE_RESOURCE && !member)
        return as_object(
            front, call_resource_method(front, &callee->path, with_object(front, object, expr->items), expr->no_diff));
    if (type->pair_of && !expr->items.count && (callee->word == W_GET_PRIMAL || callee->word == W_GET_DIFFERENTIAL))
        return member_of(front, object, intern(front->context, callee->word == W_GET_PRIMAL ? "p" : "d"), token);
    if (!front->hlsl && type->element && !expr->items.count && !strcmp(callee->path.name, "length"))
        return type->count ? of_value(build_length(builder_on(front, token), type), token)
                           : length_of_buffer(front, object, token);
    if (!member && type->kind == TYPE_ARRAY && type->count && !expr->items.count &&
        front->dialect.engine == ENGINE_SLANG && !strcmp(callee->path.name, "getCount")) {
        note_habit(front, token);
        return of_value(build_length(builder_on(front, token), type), token);
    }
    if (!member && file_uses_slang(front) && type->kind == TYPE_SCALAR && !expr->items.count &&
        is_listed(callee->path.name, "toInt toUInt toFloat")) {
        char first = callee->path.name[strlen("to")];
        return of_value(convert_scalar(front, object,
                                       first == 'I'   ? SCALAR_INT
                                       : first == 'U' ? SCALAR_UINT
                                                      : SCALAR_FLOAT),
                        token);
    }
    if (member && member->kind == DECL_FIELD)
        return call_operator(front, "()",
                             with_object(front, member_of(front, object, member->name, token), expr->items), token);
    return call_member(front, object, callee->path, lower_all(front, expr->items), expr->no_diff);
}

/* The file's own function of a built-in's name is one more overload of it, unless it is in a namespace or a struct. */
static bool means_built_in(Front *front, const Call *call, Candidate best)
{
    const Path *path = &call->path;
    if ((path->within && path->within != front->top) || !find_built_in(front, path->name, call->arguments.count))
        return false;
    if (best.cost == NO_CONVERSION || !best.decl)
        return best.cost == NO_CONVERSION;
    FOR_EACH (i, call->arguments)
        if (!type_is_numeric(call->arguments.items[i].type))
            return false;
    return best.cost >= COST_OF_CHANGE && home_of(best.decl) == front->top;
}

static Operand call_derivative(Front *front, const Call *call, bool no_diff)
{
    Function *derivative = choose_derivative(front, call);
    /* The survey never sees the text of a body that is printed from the IR. */
    if (!front->now.typing_only && is_printed(front, front->now.body->function)) {
        PUSH(front->arena, front->module->requested, derivative);
        note_request(front, derivative, call->path.token);
    }
    return call_function(front, derivative, call->arguments, call->path.token, no_diff);
}

static const Expr *under_derivatives(const Expr *callee)
{
    while (callee->kind == EXPR_DERIVATIVE)
        callee = callee->left;
    return callee;
}

static bool is_bound(const Expr *callee)
{
    return under_derivatives(callee)->kind == EXPR_MEMBER;
}

/* `fwd_diff(object.method)(…)`. */
static Operand call_bound(Front *front, const Expr *expr)
{
    const Expr *method = under_derivatives(expr->left);
    Operand object = lower(front, method->left);
    Call call = call_of(front, expr->left);
    call.path.decl = find_member(front, object.type, call.path.name);
    if (!call.path.decl)
        fail_method(front, object.type, &call.path);
    if (!takes_object(call.path.decl)) {
        call.arguments = lower_all(front, expr->items);
        return call_derivative(front, &call, expr->no_diff);
    }
    call.arguments = with_object(front, object, expr->items);
    if (type_is_paired(front->types, object.type) && !choose_overload(front, &call).function)
        unsupported(front, method->token, "the derivative of a method that is bound to an object with a gradient",
                    "name it as Type::method, and pass the object's pair first");
    return call_derivative(front, &call, expr->no_diff);
}

/* In Slang, `pow<float>` is `pow`. Its arguments choose the types here, so they must make the same choice. */
static Operand held_to_arguments(Front *front, const Path *path, Operand result)
{
    if (!path->arguments.count || path->decl)
        return result;
    const Type *wanted = path->arguments.items[0].type;
    if (!type_is_numeric(result.type) || !type_is_numeric(wanted) || result.type->scalar != wanted->scalar)
        unsupported(front, path->token, "a built-in's type in angle brackets that its arguments do not have",
                    "cast the arguments");
    note_habit(front, path->token);
    return result;
}

/* Slang chooses among all the overloads of a file, and HLSL among those above the call. */
static void note_later_overload(Front *front, const Call *call, Candidate best)
{
    if (!front->slang.notes_habits || call->path.within || !call->path.decl || home_of(call->path.decl) != front->top)
        return;
    Call unordered = *call;
    unordered.path.decl = map_get(&front->top->by_name, call->path.name);
    Candidate other = choose_overload(front, &unordered);
    if (other.decl && other.cost < best.cost)
        note_habit(front, other.decl->name_at);
}

static Operand call_named(Front *front, const Expr *expr)
{
    if (is_bound(expr->left))
        return call_bound(front, expr);
    Call call = call_of(front, expr->left);
    const Path *path = &call.path;
    Word word = path->decl || call.operators.count ? W_NAME : expr->left->word;
    call.arguments = lower_all(front, expr->items);
    builder_on(front, path->token);
    if (word == W_DETACH && call.arguments.count == 1)
        return apply_unary(front, W_NO_DIFF, call.arguments.items[0], path->token);
    if (word == W_DIFF_PAIR && call.arguments.count)
        return of_value(make_pair(front, pair_for(front, path, call.arguments.items[0]), call.arguments, path->token),
                        path->token);
    if (word == W_CREATE_OBJECT)
        return create_object(front, path, call.arguments);
    if (word == W_UPDATE_DIFF && call.arguments.count == 2 && call.arguments.items[0].type->pair_of) {
        Operand target = member_of(front, call.arguments.items[0], intern(front->context, "d"), path->token);
        store(front, target, convert(front, call.arguments.items[1], target.type));
        return of_nothing(front, path->token);
    }
    if (word == W_MAKE_TUPLE)
        return make_tuple(front, call.arguments, path->token);
    if (word == W_UNUSED && file_uses_slang(front))
        return of_nothing(front, path->token);
    if (call.operators.count)
        return call_derivative(front, &call, expr->no_diff);
    Candidate best = choose_overload(front, &call);
    if (means_built_in(front, &call, best) || (!path->decl && !front->hlsl && names_resource(front, path->name)))
        return held_to_arguments(front, path, call_built_in(front, path, call.arguments, expr->no_diff));
    note_later_overload(front, &call, best);
    return call_chosen(front, &call, best, NULL, expr->no_diff);
}

static bool names_object(Front *front, const Expr *callee)
{
    Decl *decl = callee->path.decl;
    return front->hlsl && is_variable(decl) && variable_type(front, decl)->kind == TYPE_STRUCT;
}

Operand lower_call(Front *front, const Expr *call)
{
    const Expr *callee = call->left;
    if (callee->kind == EXPR_MEMBER)
        return call_method(front, call);
    if (callee->kind == EXPR_TYPE_MEMBER)
        return of_value(
            apply_differential(front, callee->word, callee->type, lower_all(front, call->items), call->token),
            call->token);
    if (callee->kind == EXPR_DERIVATIVE || (callee->kind == EXPR_NAME && !names_object(front, callee)))
        return call_named(front, call);
    return call_operator(front, "()", with_object(front, lower(front, callee), call->items), call->token);
}
