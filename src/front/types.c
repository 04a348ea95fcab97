/* Parsing types, and resolving the structs, enums and typedefs that they name. */
#include <string.h>

#include "front/slang/slang.h"

/* Other names for scalars; in GLSL, each with the prefix of its vectors. */
static const struct {
    unsigned languages;
    Scalar scalar;
    const char *name, *prefix;
} aliases[] = {
    {HLSL, SCALAR_UINT, "dword", NULL},       {HLSL, SCALAR_HALF, "float16_t", NULL},
    {BOTH, SCALAR_INT, "int32_t", "i32"},     {BOTH, SCALAR_UINT, "uint32_t", "u32"},
    {BOTH, SCALAR_FLOAT, "float32_t", "f32"}, {BOTH, SCALAR_DOUBLE, "float64_t", "f64"},
};

static void name_type(Front *front, Name name, const Type *type)
{
    map_put(&front->type_names, name, type);
    PUSH(front->arena, front->built_in_names, name);
}

static void name_shapes(Front *front, const char *name, const char *prefix, Scalar scalar)
{
    Context *context = front->context;
    name_type(front, intern(context, name), type_scalar(front->types, scalar));
    for (uint32_t least = front->hlsl ? 1 : 2, rows = least; rows <= 4; rows++) {
        name_type(front, intern_format(context, front->hlsl ? "%s%u" : "%svec%u", front->hlsl ? name : prefix, rows),
                  type_vector(front->types, scalar, rows));
        for (uint32_t columns = least; columns <= 4 && (front->hlsl || scalar_is_float(scalar)); columns++) {
            const Type *matrix = type_matrix(front->types, scalar, rows, columns);
            name_type(front,
                      intern_format(context, front->hlsl ? "%s%ux%u" : "%smat%ux%u", front->hlsl ? name : prefix, rows,
                                    columns),
                      matrix);
            if (!front->hlsl && rows == columns)
                name_type(front, intern_format(context, "%smat%u", prefix, rows), matrix);
        }
    }
}

void declare_built_in_types(Front *front)
{
    static const char *const prefixes[] = {
#define X(name, in_hlsl, in_glsl, prefix, bytes) prefix,
        SCALARS(X)
#undef X
    };
    name_type(front, intern(front->context, "void"), type_void(front->types));
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++)
        if (front->hlsl || (scalar != SCALAR_MIN16INT && scalar != SCALAR_MIN16UINT && scalar != SCALAR_MIN16FLOAT))
            name_shapes(front, spell(front, type_scalar(front->types, scalar)), prefixes[scalar], scalar);
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (speaks(front, aliases[i].languages))
            name_shapes(front, aliases[i].name, aliases[i].prefix, aliases[i].scalar);
}

const Type *built_in_type(Front *front, const char *name)
{
    return map_get(&front->type_names, intern(front->context, name));
}

const Type *implied_type(Front *front, uint32_t token)
{
    Name name = text_at(front, token);
    Word word = word_at(front, token);
    Decl *owner = word == W_DIFFERENTIAL || word == W_THIS_TYPE ? enclosing_struct(front->now.scope) : NULL;
    if (owner && !lookup(front, name, token))
        return word == W_THIS_TYPE ? decl_type(front, owner) : differential_type(front, decl_type(front, owner), token);
    const char *suffix = map_number(&front->watched, name) ? strstr(name, DIFFERENTIAL_SUFFIX) : NULL;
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
           (word == W_ARRAY && word_at(front, at + 1) == W_LESS);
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
        return is_built_in_template(front, at) || map_get(&front->type_names, name) || implied_type(front, at) ||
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

static const Type *array_of(Front *front, const Type *element, int64_t length, uint32_t token)
{
    enum { MOST_DIMENSIONS = 32 };
    int dimensions = 1;
    for (const Type *inner = element; inner->kind == TYPE_ARRAY; inner = inner->element)
        dimensions++;
    if (element->kind == TYPE_VOID)
        fail(front, token, "an array cannot hold 'void'");
    if (dimensions > MOST_DIMENSIONS)
        unsupported(front, token, format_string(front->arena, "an array of more than %d dimensions", MOST_DIMENSIONS),
                    NULL);
    if (length > MAX_ARRAY_SCALARS || (size_t)length * type_scalar_count(element) > MAX_ARRAY_SCALARS)
        unsupported(front, token, format_string(front->arena, "an array of more than %d numbers", MAX_ARRAY_SCALARS),
                    "keep the data in a buffer");
    return type_array(front->types, element, (uint32_t)length);
}

static const Type *parse_built_in_template(Front *front)
{
    uint32_t token = front->now.at++;
    Word word = word_at(front, token);
    TemplateArguments arguments = peek(front) == W_LESS ? parse_template_arguments(front) : (TemplateArguments){0};
    const Type *first = arguments.count && !arguments.items[0].value ? arguments.items[0].type : NULL;
    if (word == W_ARRAY) {
        const Value *length = arguments.count == 2 ? arguments.items[1].value : NULL;
        if (!first || !length || length->number.integer < 1)
            fail(front, token, "expected a type and a length of at least 1 after 'Array'");
        return array_of(front, first, length->number.integer, token);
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
    const Type *type = map_get(&front->type_names, text_at(front, ++front->now.at));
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
        if (map_get(&front->type_names, name))
            return map_get(&front->type_names, text_at(front, front->now.at++));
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

static void read_length(Front *front, void *length)
{
    front->now.in_angles = false;
    *(int64_t *)length = parse_constant(front, "an array's length")->number.integer;
    expect(front, W_CLOSE_BRACKET, "']' after the array's length");
}

/* 0 where it is left out. */
static int64_t parse_length(Front *front)
{
    uint32_t token = front->now.at++;
    int64_t length = 0;
    bool given = peek(front) != W_CLOSE_BRACKET;
    if (given && front->now.host_sets_lengths)
        given = quietly(front, read_length, &length);
    else if (given && !attempt(front, read_length, &length))
        give_up(front);
    if (given && length < 1)
        fail(front, token + 1, "an array's length must be at least 1, not %lld", (long long)length);
    front->now.at = skip_token(front, token);
    return length;
}

const Type *parse_lengths(Front *front, const Type *element)
{
    uint32_t token = front->now.at;
    if (peek(front) != W_BRACKET)
        return element;
    descend(front);
    int64_t length = parse_length(front);
    const Type *type = array_of(front, parse_lengths(front, element), length, token);
    ascend(front);
    return type;
}

const Type *parse_type(Front *front)
{
    const Type *type = parse_type_name(front);
    /* Slang's `float[2][3]` is three of `float[2]`; GLSL's is two of `float[3]`. */
    while (front->hlsl && peek(front) == W_BRACKET) {
        uint32_t token = front->now.at;
        type = array_of(front, type, parse_length(front), token);
    }
    return parse_lengths(front, type);
}

/* Those that are structs. Gives whether one is marked IDifferentiable. */
static bool parse_bases(Front *front, Decl *decl, Fields *fields)
{
    bool marked = false;
    TokenList bases = bases_of(front, decl);
    FOR_EACH (i, bases) {
        uint32_t token = front->now.at = bases.items[i];
        if (names_interface(front, decl->scope, token))
            continue;
        const Type *type = parse_type_name(front);
        Decl *base = map_get(&front->decl_of, type);
        if (!base || base->kind != DECL_STRUCT)
            fail(front, token, "expected a struct to derive from, found '%s'", spell(front, type));
        decl->base = decl->base ? decl->base : base;
        PUSH(front->arena, decl->members->imports, base->members);
        for (uint32_t j = 0; j < type->count; j++)
            PUSH(front->arena, *fields, type->fields[j]);
        marked = marked || type->marked;
    }
    return marked;
}

static Field read_field(Front *front, Decl *member, Fields before)
{
    uint32_t after = skip_attributes(front, member->name_at + 1);
    if (word_at(front, after) == W_COLON && !is_name(front, after + 1))
        unsupported(front, member->name_at, "a bit field", "use a whole integer, with shifts and masks");
    FOR_EACH (i, before)
        if (before.items[i].name == member->name)
            unsupported(front, member->name_at, "a second field of the same name", "rename one of them");
    return (Field){member->name, decl_type(front, member), member->qualifiers & QUALIFIER(W_NO_DIFF)};
}

enum { MAX_FIELDS = 4096 };

/* With those of the structs in it. */
static size_t count_fields(const Type *type)
{
    size_t count = 0;
    type = innermost(type);
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count && count <= MAX_FIELDS; i++)
        count += 1 + count_fields(type->fields[i].type);
    return count;
}

static Type *resolve_struct(Front *front, Decl *decl)
{
    Fields fields = {0};
    bool marked = parse_bases(front, decl, &fields);
    Fields inherited = fields;
    FOR_EACH (i, decl->members->decls) {
        Decl *member = decl->members->decls.items[i];
        if (member->kind != DECL_FIELD)
            continue;
        Field field = read_field(front, member, inherited);
        PUSH(front->arena, fields, field);
    }
    Type *type = type_struct(front->types, qualified_name(front, decl), fields.items, (uint32_t)fields.count);
    if (count_fields(type) > MAX_FIELDS)
        unsupported(front, decl->name_at,
                    format_string(front->arena, "a struct of more than %d fields, with those inside them,", MAX_FIELDS),
                    "use arrays");
    if (type_scalar_count(type) > MAX_ARRAY_SCALARS)
        unsupported(front, decl->name_at,
                    format_string(front->arena, "a struct of more than %d numbers", MAX_ARRAY_SCALARS), NULL);
    type->stem = *decl->name ? decl->name : intern(front->context, "Record");
    type->site = decl->site;
    type->marked = marked;
    type->inherits = inherited.count;
    type->generated = !*decl->name || is_local(decl->scope);
    return type;
}

static void try_record(Front *front, void *data)
{
    Decl *decl = data;
    if (is_reference_block(front, decl)) {
        make_reference_type(front, decl);
        return;
    }
    complete_type(front, decl, decl->form == FORM_INTERFACE ? make_union(front, decl) : resolve_struct(front, decl));
}

static const Type *resolve_record(Front *front, Decl *decl)
{
    if (decl->form == FORM_EXTENSION)
        return extended_type(front, decl);
    if (decl->resolving && is_rewritten(decl))
        unsupported(front, decl->name_at,
                    format_string(front->arena, "a value of '%s' that can hold another", decl->name),
                    "give the inner value an interface of its own, or make its type a generic's parameter");
    decl->resolving = true;
    bool done = attempt(front, try_record, decl);
    decl->resolving = false;
    if (done)
        return decl->type;
    decl->type = NULL;
    give_up(front);
}

static const Type *resolve_enum(Front *front, Decl *decl)
{
    front->now.at = decl->name_at + 1;
    Scalar scalar = take(front, W_COLON) ? parse_type_name(front)->scalar : SCALAR_INT;
    if (!*decl->name || is_local(decl->scope))
        return type_scalar(front->types, scalar);
    /* One whose text is dropped prints as its integer, by a copy of that name, so that it stays a type of its own. */
    Name name = is_rewritten(decl) ? format_string(front->arena, "%s", spell(front, type_scalar(front->types, scalar)))
                                   : qualified_name(front, decl);
    Type *type = (Type *)type_enum(front->types, name, scalar);
    type->site = decl->site;
    map_put(&front->decl_of, type, decl);
    return type;
}

static const Type *resolve_declarator(Front *front, const Decl *decl)
{
    if (decl->form == FORM_ASSOCIATED_TYPE)
        return associated_type(front, decl);
    const Type *type = parse_type(front);
    front->now.host_sets_lengths = decl->kind == DECL_GLOBAL ? storage_of(front, decl) != STORAGE_PRIVATE &&
                                                                   !find_initializer(front, decl->name_at)
                                                             : decl->kind == DECL_FIELD && decl->scope->owner->is_block;
    front->now.at = decl->name_at + 1;
    return parse_lengths(front, type);
}

const Type *decl_type(Front *front, Decl *decl)
{
    if (decl->type)
        return decl->type;
    if (decl->kind == DECL_UNKNOWN)
        fail_undeclared(front, &(Path){.decl = decl, .name = decl->name, .token = front->now.at - 1}, "type");
    State saved = visit(front, decl, decl->type_at);
    decl->type = decl->kind == DECL_STRUCT ? resolve_record(front, decl)
                 : decl->kind == DECL_ENUM ? resolve_enum(front, decl)
                                           : resolve_declarator(front, decl);
    front->now = saved;
    if (decl->kind != DECL_FIELD)
        note_reached(front, decl);
    return decl->type;
}

Value *enumerator_value(Front *front, Decl *decl)
{
    int64_t next = 0;
    for (size_t i = 0; !decl->constant; i++) {
        Decl *member = decl->scope->decls.items[i];
        if (!member->constant) {
            const Type *type = decl_type(front, decl->scope->owner);
            State saved = visit(front, member, member->name_at + 1);
            if (take(front, W_ASSIGN))
                next = parse_constant(front, "an enumerator's value")->number.integer;
            member->constant = constant_number(front->module, type, (Number){.integer = next});
            front->now = saved;
        }
        next = (int64_t)((uint64_t)member->constant->number.integer + 1);
    }
    return decl->constant;
}

bool derives_from(const Front *front, const Type *derived, const Type *base)
{
    const Decl *decl = map_get(&front->decl_of, derived);
    while (decl && decl->type != base)
        decl = decl->base;
    return decl;
}
