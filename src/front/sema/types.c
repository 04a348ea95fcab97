/* Parses a type where one is spelt. */
#include <string.h>

#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

const Type *implied_type(Front *front, uint32_t token)
{
    Name name = text_at(front, token);
    Word word = word_at(front, token);
    Decl *owner = word == W_DIFFERENTIAL || word == W_THIS_TYPE ? enclosing_struct(front->now.scope) : NULL;
    if (owner && !lookup(front, name, token))
        return word == W_THIS_TYPE ? decl_type(front, owner) : differential_type(front, decl_type(front, owner), token);
    const char *suffix = map_number(&front->asked.watched, name) ? strstr(name, DIFFERENTIAL_SUFFIX) : NULL;
    if (!suffix || strcmp(suffix, DIFFERENTIAL_SUFFIX) != 0 || lookup(front, name, token))
        return NULL;
    Decl *decl = lookup(front, intern_bytes(front->context, name, (size_t)(suffix - name)), token);
    if (!decl || decl->kind != DECL_STRUCT || decl->template_at)
        return NULL;
    const Type *differential = type_differential(front->types, decl_type(front, decl));
    return differential && differential->generated ? differential : NULL;
}

static bool is_built_in_template(const Front *front, uint32_t at)
{
    Word word = word_at(front, at);
    return word == W_VECTOR || word == W_MATRIX || word == W_PAIR || word == W_CONSTANT_BUFFER ||
           ((word == W_ARRAY || word == W_TUPLE) && word_at(front, at + 1) == W_LESS);
}

bool names_type(const Decl *decl)
{
    return decl->kind == DECL_STRUCT || decl->kind == DECL_ENUM || decl->kind == DECL_TYPEDEF;
}

bool starts_type(Front *front, uint32_t at)
{
    Word word = word_at(front, at);
    if (word == W_STRUCT || word == W_ENUM || word == W_UNSIGNED || word == W_TYPENAME)
        return true;
    if (word < W_NAME && word != W_SCOPE)
        return false;
    Name name = text_at(front, at);
    Decl *decl = lookup(front, name, at);
    if (!decl && word != W_SCOPE)
        return is_built_in_template(front, at) || map_get(&front->language.types, name) || implied_type(front, at) ||
               (word_at(front, at + 1) != W_PAREN && names_resource(front, name));
    if (word == W_SCOPE || decl->kind == DECL_NAMESPACE ||
        word_at(front, names_type(decl) ? skip_angles(front, at + 1) : at + 1) == W_SCOPE) {
        State saved = front->now;
        front->now.at = at;
        decl = parse_path(front).decl;
        front->now = saved;
    }
    return decl && names_type(decl);
}

static void try_whole_type(Front *front, void *at)
{
    front->now.at = *(uint32_t *)at;
    parse_type(front);
    if (peek(front) == W_DOT)
        give_up(front);
}

bool is_whole_type(Front *front, uint32_t at)
{
    uint32_t end = skip_type_name(front, at);
    bool is_dotted = word_at(front, end - 2) == W_DOT && word_at(front, end - 1) != W_DIFFERENTIAL;
    return starts_type(front, at) && (!is_dotted || quietly(front, try_whole_type, &at));
}

const Type *differential_type(Front *front, const Type *type, uint32_t token)
{
    const Type *differential = type_differential(front->types, type);
    if (!differential)
        fail(front, token, "'%s' has no Differential, because nothing in it carries a gradient", spell(front, type));
    return differential;
}

const Type *pair_type(Front *front, const Type *type, uint32_t token)
{
    differential_type(front, type, token);
    return type_pair(front->types, type);
}

static uint32_t shape_argument(Front *front, TemplateArguments arguments, size_t index, uint32_t token)
{
    if (index >= arguments.count)
        return 4;
    const Value *value = arguments.items[index].value;
    if (!value || value->number.integer < 1)
        fail(front, token, "expected a size from 1 to 4 as argument %zu of '%s'", index + 1, text_at(front, token));
    if (value->number.integer > 4)
        unsupported(front, token, "a vector of more than four lanes", "use an array");
    return (uint32_t)value->number.integer;
}

static const Type *parse_built_in_template(Front *front)
{
    uint32_t token = front->now.at++;
    Word word = word_at(front, token);
    TemplateArguments arguments = peek(front) == W_LESS ? parse_template_arguments(front) : (TemplateArguments){0};
    const Type *first = arguments.count && !arguments.items[0].value ? arguments.items[0].type : NULL;
    if (word == W_TUPLE) {
        TypeList elements = {0};
        FOR_EACH (i, arguments)
            PUSH(front->arena, elements, arguments.items[i].value ? NULL : arguments.items[i].type);
        return tuple_type(front, elements, token);
    }
    if (word == W_ARRAY) {
        const Value *length = arguments.count == 2 ? arguments.items[1].value : NULL;
        if (!first || !length || length->number.integer < 1)
            fail(front, token, "expected a type and a length of at least 1 after 'Array'");
        return array_of(front, first, (Length){length->number.integer, NULL}, token);
    }
    if (word == W_PAIR || word == W_CONSTANT_BUFFER) {
        if (!first || arguments.count != 1)
            fail(front, token, "expected one type in angle brackets after '%s'", text_at(front, token));
        return word == W_PAIR ? pair_type(front, first, token) : first;
    }
    if (arguments.count && (!first || first->kind != TYPE_SCALAR))
        fail(front, token, "expected a scalar type as the first argument of '%s'", text_at(front, token));
    Scalar scalar = first ? first->scalar : SCALAR_FLOAT;
    uint32_t count = shape_argument(front, arguments, 1, token);
    return word == W_VECTOR ? type_vector(front->types, scalar, count)
                            : type_matrix(front->types, scalar, count, shape_argument(front, arguments, 2, token));
}

static const Type *parse_unsigned(Front *front)
{
    const Type *type = map_get(&front->language.types, text_at(front, ++front->now.at));
    if (!type)
        return type_scalar(front->types, SCALAR_UINT);
    front->now.at++;
    Scalar scalar = type->scalar;
    bool is_signed = scalar != SCALAR_BOOL && !scalar_is_float(scalar) && !scalar_is_unsigned(scalar);
    return type_with_scalar(front->types, type, is_signed ? scalar + 1 : scalar);
}

/* A struct, enum or block that is defined right here. */
static Decl *parse_definition(Front *front)
{
    const uint8_t *token = &front->words[front->now.at];
    Scope *scope = front->now.scope;
    if (scope->kind == SCOPE_LOCAL && (peek(front) == W_STRUCT || peek(front) == W_ENUM) &&
        !map_get(&scope->definitions, token) && !is_name(front, skip_type(front, front->now.at))) {
        uint32_t at = front->now.at;
        skim_local(front);
        front->now.at = at;
    }
    Decl *decl = map_get(&scope->definitions, token);
    if (decl)
        front->now.at = skip_token(front, decl->body_at);
    return decl;
}

static const Type *parse_named_type(Front *front)
{
    Decl *defined = parse_definition(front);
    if (defined)
        return decl_type(front, defined);
    if (!take(front, W_STRUCT) && !take(front, W_ENUM))
        take(front, W_TYPENAME);
    uint32_t at = front->now.at;
    Word word = peek(front);
    if (word < W_NAME && word != W_SCOPE)
        fail_expected(front, "a type");
    Name name = text_at(front, at);
    if (word == W_UNSIGNED)
        return parse_unsigned(front);
    if (!lookup(front, name, at)) {
        if (is_built_in_template(front, at))
            return parse_built_in_template(front);
        if (map_get(&front->language.types, name))
            return map_get(&front->language.types, text_at(front, front->now.at++));
        if (implied_type(front, at))
            return implied_type(front, front->now.at++);
        if (names_resource(front, name))
            return parse_resource(front);
    }
    Path path = parse_path(front);
    if (!path.decl || path.decl->kind == DECL_UNKNOWN)
        fail_undeclared(front, &path, "type");
    if (!names_type(path.decl))
        fail(front, path.token, "expected a type, found '%s'", path.name);
    if (path.decl->template_at)
        path.decl = instantiate(front, path.decl, path.arguments, path.token);
    return decl_type(front, path.decl);
}

const Type *parse_type_name(Front *front)
{
    descend(front);
    const Type *type = parse_named_type(front);
    for (; peek(front) == W_DOT || peek(front) == W_SCOPE; front->now.at += 2) {
        uint32_t at = front->now.at + 1;
        Decl *member = find_member(front, type, text_at(front, at));
        if (word_at(front, at) == W_DIFFERENTIAL)
            type = differential_type(front, type, at);
        else if (member && names_type(member) && !member->template_at)
            type = decl_type(front, member);
        else
            break;
    }
    ascend(front);
    return type;
}

const Type *parse_type(Front *front)
{
    const Type *type = parse_type_name(front);
    if (peek(front) == W_STAR)
        unsupported(front, front->now.at, "a pointer", "pass the value as 'inout', or a buffer and an index");
    /* Slang's `float[2][3]` is three of `float[2]`; GLSL's is two of `float[3]`. */
    while (front->hlsl && peek(front) == W_BRACKET) {
        uint32_t token = front->now.at;
        type = array_of(front, type, parse_length(front), token);
    }
    return parse_lengths(front, type);
}
