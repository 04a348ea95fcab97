/* diffPair, dzero and dadd: as IR, and as functions for the text that stays. */
#include <ctype.h>

#include "base/key.h"
#include "front/lower/calls.h"
#include "front/lower/operands.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"

const Type *pair_for(Front *front, const Path *path, Operand primal)
{
    const Type *type = path->arguments.count ? path->arguments.items[0].type : primal.type;
    if (type_is_numeric(type) && !type_is_float(type) && !path->arguments.count)
        type = type_with_scalar(front->types, type, SCALAR_FLOAT);
    return pair_type(front, type, path->token);
}

Value *make_pair(Front *front, const Type *pair, Operands arguments, uint32_t token)
{
    if (arguments.count < 1 || arguments.count > 2)
        fail(front, token, "a pair is made of a value, or of a value and its derivative");
    Value *primal = convert(front, arguments.items[0], pair->pair_of);
    const Type *differential = pair->fields[1].type;
    Value *derivative =
        arguments.count == 2 ? convert(front, arguments.items[1], differential) : zero(front->module, differential);
    return build_construct(front->now.builder, pair, VALUES(primal, derivative));
}

static Value *add_parts(Front *front, Value *a, Value *b)
{
    Builder *builder = front->now.builder;
    if (type_is_numeric(a->type))
        return build2(builder, OP_ADD, a, b);
    Values sums = {0};
    for (uint32_t i = 0; i < a->type->count; i++) {
        Value *left = build_part(builder, a, i), *sum = add_parts(front, left, build_part(builder, b, i));
        PUSH(front->arena, sums, sum);
    }
    return build_construct(builder, a->type, sums);
}

Value *apply_differential(Front *front, Word word, const Type *type, Operands arguments, uint32_t token)
{
    const Type *differential = differential_type(front, type, token);
    if (arguments.count != (word == W_DADD ? 2 : 0))
        fail(front, token, "'%s' takes %s", text_at(front, token), word == W_DADD ? "two arguments" : "no arguments");
    if (word == W_DZERO)
        return zero(front->module, differential);
    Value *a = convert(front, arguments.items[0], differential);
    return add_parts(front, a, convert(front, arguments.items[1], differential));
}

Name stem_for(Front *front, const char *prefix, const char *spelling)
{
    Text text = {.arena = front->arena};
    text_add(&text, prefix);
    bool parted = true;
    for (const char *at = spelling; *at; at++) {
        if (parted && text.length && isalnum((unsigned char)*at))
            text_add(&text, "_");
        parted = !isalnum((unsigned char)*at);
        text_append(&text, at, !parted);
    }
    return intern(front->context, text_string(&text));
}

/* A function of `count` parameters that gives a `result`, in the way that `word` says. */
static Function *helper(Front *front, Word word, Name stem, const Type *result, size_t count)
{
    Key key = key_with_number(front->context, KEY(front->context, stem, result), count);
    Function *function = map_get(&front->made, key);
    if (function)
        return function;
    function = function_create(front->module, stem, result);
    function->generated = true;
    const Type *source = result;
    while (innermost(source)->pair_of)
        source = innermost(source)->pair_of;
    function->output.site = innermost(source)->site;
    for (size_t i = 0; i < count; i++) {
        Field field =
            word == W_DIFF_PAIR ? result->fields[i] : (Field){intern(front->context, i ? "b" : "a"), result, false};
        PUSH(front->arena, function->params, (Param){field.name, field.type, .direction = DIRECTION_IN});
    }
    State saved = front->now;
    Builder builder = builder_for(front->module, function);
    front->now.builder = &builder;
    Operands arguments = {NEW_ARRAY(front->arena, Operand, count), 0, count};
    FOR_EACH (i, function->body->params)
        PUSH(front->arena, arguments, of_value(function->body->params.items[i], NO_TOKEN));
    Value *value = word == W_DIFF_PAIR ? make_pair(front, result, arguments, NO_TOKEN)
                                       : apply_differential(front, word, result, arguments, NO_TOKEN);
    PUSH(front->arena, function->body->yields, value);
    front->now = saved;
    map_put(&front->made, key, function);
    return function;
}

Function *pair_maker(Front *front, const Type *pair, size_t count, bool overloaded)
{
    Name stem =
        overloaded ? intern(front->context, "make_pair") : stem_for(front, "make_pair", spell(front, pair->pair_of));
    for (int number = 2; overloaded && map_number(&front->module->used_names, stem); number++)
        stem = intern_format(front->context, "make_pair%d", number);
    Function *maker = helper(front, W_DIFF_PAIR, stem, pair, count);
    maker->output.has_exact_name = overloaded;
    return maker;
}

Function *differential_helper(Front *front, Word word, const Type *type, uint32_t token)
{
    const Type *differential = differential_type(front, type, token);
    return helper(front, word, stem_for(front, word == W_DADD ? "add" : "zero", spell(front, differential)),
                  differential, word == W_DADD ? 2 : 0);
}
