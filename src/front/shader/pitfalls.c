/* What glslang's HLSL front end compiles, with no message, to something other than HLSL means. An operator whose
 * operands dshade could not type is refused where it might be one of those. */
#include <string.h>

#include "front/shader/qualifiers.h"

typedef struct Search {
    Front *front;
    Map matrices; /* number 1 for each name that is declared as a matrix, anywhere, or is a matrix's type */
    Map seen;     /* names whose functions are in `functions` */
    Map writers;  /* what writes_memory has found of each function */
    Decls functions;
} Search;

static void refuse(const Front *front, uint32_t token, const char *what, const char *way_out)
{
    report_error(front->context, span_at(front, token), "%s is not supported in a shader that goes through glslang",
                 what);
    report_note(front->context, NULL, "glslang would compile it wrongly; %s", way_out);
}

static void find_matrices(Search *search)
{
    Front *front = search->front;
    for (uint32_t at = 0; at < front->end; at++) {
        const Type *type = map_get(&front->type_names, text_at(front, at));
        if (!(type && type->kind == TYPE_MATRIX) && word_at(front, at) != W_MATRIX &&
            !map_number(&search->matrices, text_at(front, at)))
            continue;
        map_put_number(&search->matrices, text_at(front, at), 1);
        uint32_t name = skip_angles(front, at + 1);
        for (name += word_at(front, name) == W_GREATER; is_name(front, name) && !starts_type(front, name); name++) {
            map_put_number(&search->matrices, text_at(front, name), 1);
            if (word_at(front, name = skip_item(front, name)) != W_COMMA || is_name(front, name + 2))
                break;
        }
    }
}

static bool ends_statement(Word word)
{
    return word == W_END || word == W_SEMICOLON || word == W_BRACE || word == W_CLOSE_BRACE;
}

static bool has_matrix_beside(const Search *search, uint32_t at, int step)
{
    while (!ends_statement(word_at(search->front, at += (uint32_t)step)))
        if (map_number(&search->matrices, text_at(search->front, at)))
            return true;
    return false;
}

static bool writes_memory(Search *search, const Function *function)
{
    enum { UNSEEN, DOES_NOT, DOES };
    if (map_number(&search->writers, function) == UNSEEN) {
        map_put_number(&search->writers, function, DOES_NOT);
        FOR_NESTED (inst, function->body)
            if (inst->op == OP_CALL && inst->callee->body ? writes_memory(search, inst->callee)
                                                          : inst_effects(inst) & EFFECT_WRITES)
                map_put_number(&search->writers, function, DOES);
    }
    return map_number(&search->writers, function) == DOES;
}

/* Whether any function of that name writes memory or an argument. */
static bool has_effects(Search *search, Name name)
{
    for (const Decl *decl = map_get(&search->front->namesakes, name); decl; decl = decl->namesake) {
        const Function *function = decl->function;
        if (decl->kind == DECL_FUNCTION &&
            (!function || !function->body || function->body->yields.count > function_returns(function) ||
             writes_memory(search, function)))
            return true;
    }
    return is_listed(name, "IncrementCounter DecrementCounter Consume modf frexp");
}

/* Whether anything after `&&`, `||` or `?`, up to the end of that expression, changes something. */
static bool guards_effects(Search *search, uint32_t at)
{
    const Front *front = search->front;
    uint32_t end = skip_item(front, at);
    while (++at < end) {
        if (changes_operand(word_at(front, at)) ||
            (word_at(front, at + 1) == W_PAREN && has_effects(search, text_at(front, at))))
            return true;
    }
    return false;
}

static void check_operator(Search *search, uint32_t at)
{
    const Front *front = search->front;
    Word word = word_at(front, at);
    const Type *type = map_get(&front->operand_types, span_at(front, at));
    if ((word == W_PERCENT || word == W_PERCENT_ASSIGN) && !(type && scalar_is_unsigned(type->scalar)))
        refuse(front, at, "'%' of anything but unsigned integers", "use uint, or write a - b * trunc(a / b)");
    if ((word == W_STAR || word == W_STAR_ASSIGN) &&
        (type ? type->kind == TYPE_MATRIX : has_matrix_beside(search, at, -1) && has_matrix_beside(search, at, 1)))
        refuse(front, at, "'*' of two matrices", "multiply them row by row");
    if ((word == W_AND || word == W_OR || word == W_QUESTION) && short_circuits(front) && guards_effects(search, at))
        refuse(front, at, "a side effect that '&&', '||' or '?:' may skip", "put it in an 'if'");
}

static void add_functions(Search *search, Name name)
{
    if (map_number(&search->seen, name))
        return;
    map_put_number(&search->seen, name, 1);
    for (Decl *decl = map_get(&search->front->namesakes, name); decl; decl = decl->namesake)
        if (decl->kind == DECL_FUNCTION || find_initializer(search->front, decl->name_at))
            PUSH(search->front->arena, search->functions, decl);
}

static void check_tokens(Search *search, TokenRange range)
{
    Front *front = search->front;
    for (uint32_t at = range.first; at < range.end; at++) {
        Name text = text_at(front, at);
        if (word_at(front, at) == W_STRING && strlen(text) > 2) /* a hull shader names its patch function so */
            text = intern_bytes(front->context, text + 1, strlen(text) - 2);
        add_functions(search, text);
        check_operator(search, at);
        if (word_at(front, at + 1) == W_PAREN && !map_get(&front->namesakes, text) &&
            is_listed(text, "lit ldexp fmod WavePrefixSum WavePrefixProduct WavePrefixCountBits"))
            refuse(front, at, format_string(front->arena, "'%s'", text), "spell it out");
    }
}

static void lower_quietly(Front *front, void *decl)
{
    reach_function(front, function_of(front, decl));
    lower_reached(front);
}

void report_glslang_pitfalls(const Shader *shader)
{
    Front *front = shader->front;
    Map empty = {.arena = front->arena};
    Search search = {front, .matrices = empty, .seen = empty, .writers = empty};
    find_matrices(&search);
    FOR_EACH (i, front->functions)
        if (!front->functions.items[i]->template_at)
            quietly(front, lower_quietly, front->functions.items[i]);
    check_tokens(&search, shader->entry_body);
    FOR_EACH (i, search.functions)
        check_tokens(&search, (TokenRange){search.functions.items[i]->first, search.functions.items[i]->end});
}
