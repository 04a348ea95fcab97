/* Lowers an expression's tree, from left to right. */
#include <string.h>

#include "front/lower/calls.h"
#include "front/lower/intrinsics.h"
#include "front/lower/operands.h"
#include "front/lower/quotes.h"
#include "front/lower/reach.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"

void begin_scratch(Front *front)
{
    Builder *builder = NEW(front->arena, Builder);
    *builder = builder_at(front->module, region_create(front->module, front->arena), NULL);
    front->now.builder = builder;
    front->now.body = NEW(front->arena, Body);
    front->now.typing_only = true;
}

Value *parse_fixed_value(Front *front)
{
    const Expr *expr = parse_assignment(front);
    State saved = front->now;
    begin_scratch(front);
    front->now.wants_constant = true;
    Value *value = load(front, lower(front, expr));
    if (value->kind == VALUE_CONSTANT && value->type->kind == TYPE_SCALAR && type_is_float(value->type))
        value = build_convert(front->now.builder, type_scalar(front->types, SCALAR_INT), value);
    front->now = saved;
    return value;
}

Value *parse_constant(Front *front, const char *what)
{
    uint32_t token = front->now.at;
    Value *value = parse_fixed_value(front);
    if (value->kind != VALUE_CONSTANT || value->type->kind != TYPE_SCALAR)
        unsupported(front, token, format_string(front->arena, "%s that dshade cannot work out", what),
                    "make it of integer literals, macros and constants, and of no specialization constant");
    return value;
}

static Operand lower_local(Front *front, Decl *decl, uint32_t token)
{
    if (decl->constant && decl->constant->kind == VALUE_CONSTANT && !type_is_float(decl->constant->type))
        return of_value(decl->constant, token);
    const Type *type = variable_type(front, decl);
    Operand operand = of_place(decl->place ? decl->place : build_variable(front->now.builder, type, NULL), type, token);
    operand.read_only = is_qualified(decl, W_CONST);
    operand.no_diff = is_qualified(decl, W_NO_DIFF);
    return operand;
}

static Operand of_global(Front *front, Global *global, uint32_t token)
{
    Operand operand = of_place(build_global(builder_on(front, token), global), global->type, token);
    operand.read_only = global->storage == STORAGE_READ_ONLY;
    return operand;
}

static Operand lower_variable(Front *front, Decl *decl, uint32_t token)
{
    if (decl->unreadable)
        give_up(front);
    if (decl->kind == DECL_LOCAL && is_qualified(decl, W_STATIC) && moved_static(front, decl))
        decl = moved_static(front, decl);
    Value *known = front->now.wants_constant ? constant_value(front, decl) : NULL;
    /* One that follows from specialization constants keeps its name, by which GLSL tells the types of arrays. */
    if (known && (known->kind == VALUE_CONSTANT || decl->kind == DECL_LOCAL || !global_of(front, decl)->formula))
        return of_value(known, token);
    if (decl->kind == DECL_LOCAL)
        return lower_local(front, decl, token);
    if (is_rewritten(decl))
        return static_member(front, decl, token);
    Operand operand = of_global(front, global_of(front, decl), token);
    operand.no_diff = is_qualified(decl, W_NO_DIFF);
    if (referent_decl(front, decl))
        reach_global(front, decl->referent);
    reach_global(front, decl);
    return operand;
}

static Operand lower_name(Front *front, const Path *path)
{
    Decl *decl = path->decl;
    Global *built_in = decl ? NULL : built_in_global(front, path->name, path->token);
    if (built_in && front->now.wants_constant && built_in->built_in == BUILT_IN_GROUP_SIZE)
        return of_value(group_size_value(front, path->token), path->token);
    if (built_in)
        return of_global(front, built_in, path->token);
    switch (decl ? decl->kind : DECL_UNKNOWN) {
    case DECL_LOCAL:
    case DECL_GLOBAL: return lower_variable(front, decl, path->token);
    case DECL_PROPERTY:
    case DECL_FIELD: return member_of(front, this_object(front, path->token), decl->name, path->token);
    case DECL_CONSTANT: return of_value(enumerator_value(front, decl), path->token);
    case DECL_UNKNOWN: fail_undeclared(front, path, "name");
    default: fail(front, path->token, "expected a value, found '%s'", path->name);
    }
}

static Operand lower_member(Front *front, Operand whole, const Expr *expr)
{
    Decl *member = find_member(front, whole.type, expr->path.name);
    if (member && member->kind == DECL_GLOBAL)
        return lower_variable(front, member, expr->token);
    if (member && referent_decl(front, member)) {
        reach_global(front, member->referent);
        return of_global(front, member->referent->global->reference, expr->token);
    }
    return member_of(front, whole, expr->path.name, expr->token);
}

static Operand assign(Front *front, Operand target, Operand from)
{
    Value *value = convert(front, from, target.type);
    store(front, target, value);
    target.value = target.no_diff ? detached(front, value) : value;
    return target;
}

static Operand lower_assignment(Front *front, const Expr *expr)
{
    Operand target = lower(front, expr->left);
    target.value = NULL;
    if (expr->right->kind == EXPR_LIST)
        note_habit(front, expr->token);
    if (expr->word == W_ASSIGN)
        return assign(front, target, of_value(lower_initializer(front, target.type, expr->right), expr->token));
    Operand right = lower(front, expr->right);
    Word word = expr->word - (W_BAR_ASSIGN - W_BAR);
    return assign(front, target, apply_binary(front, word, loaded(front, target), right, expr->token));
}

static Operand lower_step(Front *front, const Expr *expr)
{
    Operand target = loaded(front, lower(front, expr->left));
    if (!type_is_numeric(target.type))
        fail(front, expr->token, "'%s' cannot be applied to '%s'", text_at(front, expr->token),
             spell(front, target.type));
    Operand one = of_value(constant(front->module, type_scalar(front->types, target.type->scalar), 1), expr->token);
    Operand next = apply_binary(front, expr->word == W_INCREMENT ? W_PLUS : W_MINUS, target, one, expr->token);
    next = assign(front, target, next);
    return expr->kind == EXPR_PREFIX ? next : of_value(target.value, expr->token);
}

/* A long sum leans left, so its left side is walked by a loop. */
static Operand lower_binary(Front *front, const Expr *expr)
{
    VEC(const Expr *) spine = {0};
    for (; expr->kind == EXPR_BINARY; expr = expr->left)
        PUSH(front->arena, spine, expr);
    Operand left = lower(front, expr);
    while (spine.count) {
        expr = spine.items[--spine.count];
        if (expr->word == W_COMMA) {
            left = lower(front, expr->right);
            continue;
        }
        /* An operator's object is a reference, so it sees what the right side does to it. */
        if (!front->hlsl || left.type->kind != TYPE_STRUCT || left.accessor)
            left = loaded(front, left);
        left = expr->word == W_AND || expr->word == W_OR
                   ? lower_logic(front, expr, left)
                   : apply_binary(front, expr->word, left, lower(front, expr->right), expr->token);
        if (spine.count)
            note_spelling(front, expr, left);
    }
    return left;
}

static Operand lower_cast(Front *front, const Expr *expr)
{
    Operand from = lower(front, expr->left);
    builder_on(front, expr->token);
    if (expr->type->kind == TYPE_VOID)
        return of_nothing(front, expr->token);
    return from.type == expr->type && from.place ? from : of_value(cast(front, from, expr->type), expr->token);
}

static Operand lower_literal(const Expr *expr)
{
    Operand operand = of_value(expr->value, expr->token);
    operand.is_literal = expr->wide;
    operand.wide = expr->wide;
    return operand;
}

static Operand index_into(Front *front, Operand whole, const Expr *index)
{
    if (has_accessor(front, whole.type, "[]"))
        return subscript_of(front, whole, index);
    return element_of(front, whole, lower(front, index));
}

/* HLSL's `texture.mips[level][position]` and `texture.sample[number][position]` are other spellings of Load. */
static Operand load_by_subscripts(Front *front, Operand texture, const Expr *expr)
{
    uint32_t lanes = size_lanes(texture.type), token = expr->token;
    Value *which = convert(front, lower(front, expr->left->right), type_scalar(front->types, SCALAR_INT));
    Value *position = convert(front, lower(front, expr->right), type_vector(front->types, SCALAR_INT, lanes));
    bool has_samples = texture.type->resource.is_multisampled;
    if (!has_samples)
        position = build_construct(builder_on(front, token), type_vector(front->types, SCALAR_INT, lanes + 1),
                                   VALUES(position, which));
    Operand arguments[] = {texture, of_value(position, token), of_value(which, token)};
    return call_resource_method(front, &(Path){.name = intern(front->context, "Load"), .token = token},
                                (Operands){arguments, 2 + has_samples, 0}, false);
}

static Operand lower_index(Front *front, const Expr *expr)
{
    const Expr *member = expr->left->kind == EXPR_INDEX ? expr->left->left : NULL;
    if (!front->hlsl || !member || member->kind != EXPR_MEMBER || !is_listed(member->path.name, "mips sample"))
        return index_into(front, lower(front, expr->left), expr->right);
    Operand object = lower(front, member->left);
    if (type_is_texture(object.type) &&
        (*member->path.name == 'm' ? type_has_levels(object.type) : object.type->resource.is_multisampled))
        return load_by_subscripts(front, object, expr);
    return index_into(front, index_into(front, lower_member(front, object, member), expr->left->right), expr->right);
}

static Operand lower_kind(Front *front, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_LITERAL: return lower_literal(expr);
    case EXPR_NAME: return lower_name(front, &expr->path);
    case EXPR_THIS: return this_object(front, expr->token);
    case EXPR_PREFIX:
    case EXPR_POSTFIX:
        if (expr->word == W_INCREMENT || expr->word == W_DECREMENT)
            return lower_step(front, expr);
        return apply_unary(front, expr->word, lower(front, expr->left), expr->token);
    case EXPR_BINARY: return lower_binary(front, expr);
    case EXPR_ASSIGN: return lower_assignment(front, expr);
    case EXPR_CHOICE: return lower_choice(front, expr);
    case EXPR_CAST: return lower_cast(front, expr);
    case EXPR_CONSTRUCT: return construct(front, expr->type, lower_all(front, expr->items), expr->token);
    case EXPR_IS: return test_type(front, lower(front, expr->left), expr->type, expr->token);
    case EXPR_CALL: return lower_call(front, expr);
    case EXPR_MEMBER: return lower_member(front, lower(front, expr->left), expr);
    case EXPR_INDEX: return lower_index(front, expr);
    case EXPR_LIST: return (Operand){.type = type_void(front->types), .list = expr, .token = expr->token};
    default: fail(front, expr->token, "expected a call of '%s', with its arguments", text_at(front, expr->token));
    }
}

Operand lower(Front *front, const Expr *expr)
{
    descend(front);
    Operand operand = lower_kind(front, expr);
    note_spelling(front, expr, operand);
    ascend(front);
    return operand;
}

Operands lower_all(Front *front, Exprs exprs)
{
    size_t last_writer = 0;
    FOR_EACH (i, exprs)
        if (exprs.items[i]->may_write)
            last_writer = i;
    Operands operands = {NEW_ARRAY(front->arena, Operand, exprs.count), exprs.count, exprs.count};
    FOR_EACH (i, exprs) {
        Operand operand = lower(front, exprs.items[i]);
        operands.items[i] = i < last_writer ? loaded(front, operand) : operand;
    }
    return operands;
}
