/* Makes each `Sampler2D s` and its like two variables, a texture `s` and a SamplerState `s_sampler`. Both are passed
 * and copied together, and the methods that sample get the second as their first argument. */
#include <string.h>

#include "front/respell/draft.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"

/* A variable that has the name of some combined sampler. */
typedef struct LocalName {
    Name name;
    uint32_t end;         /* of its scope */
    uint32_t combined_at; /* the token of its name; 0 if it has another type */
} LocalName;

typedef struct Splitter {
    Draft *draft;
    Map samplers; /* from the name of a combined sampler to that of its SamplerState */
    VEC(LocalName) locals;
    const Passage *passage;
} Splitter;

bool names_combined_sampler(Front *front, uint32_t at)
{
    Name name = text_at(front, at);
    return fits_pattern(name, "Sampler*") && !fits_pattern(name, "*State") && names_resource(front, name) &&
           !map_get(&front->top->by_name, name);
}

static bool is_shadow(const Front *front, uint32_t type_at)
{
    return fits_pattern(text_at(front, type_at), "*Shadow");
}

static const char *sampler_type(const Front *front, uint32_t type_at)
{
    return is_shadow(front, type_at) ? "SamplerComparisonState" : "SamplerState";
}

static void make_texture(Draft *draft, uint32_t type_at)
{
    Front *front = draft->front;
    const char *shape = text_at(front, type_at) + strlen("Sampler");
    bool shadow = is_shadow(front, type_at);
    put_instead(draft, (TokenRange){type_at, type_at + 1},
                format_string(front->arena, "Texture%.*s%s", (int)(strlen(shape) - (shadow ? strlen("Shadow") : 0)),
                              shape, shadow && word_at(front, type_at + 1) != W_LESS ? "<float>" : ""));
}

static Name sampler_name(Splitter *splitter, Name name)
{
    Front *front = splitter->draft->front;
    if (!map_get(&splitter->samplers, name))
        map_put(&splitter->samplers, name, new_name(front, format_string(front->arena, "%s_sampler", name)));
    return map_get(&splitter->samplers, name);
}

/* The name in the declaration of the combined sampler that `at` names, or 0. */
static uint32_t find_combined(Splitter *splitter, uint32_t at)
{
    Front *front = splitter->draft->front;
    Name name = text_at(front, at);
    if (!map_get(&splitter->samplers, name) || word_at(front, at - 1) == W_DOT)
        return 0;
    for (size_t i = splitter->locals.count; i-- && word_at(front, at - 1) != W_SCOPE;)
        if (splitter->locals.items[i].name == name && at < splitter->locals.items[i].end)
            return splitter->locals.items[i].combined_at;
    const Decl *decl =
        word_at(front, at - 1) == W_SCOPE ? map_get(&front->namesakes, name) : lookup(front, name, NO_TOKEN);
    return decl && decl->kind == DECL_GLOBAL && names_combined_sampler(front, decl->type_at) ? decl->name_at : 0;
}

/* Whether it has more indices than its declaration has lengths. */
static bool reads_texel(Splitter *splitter, uint32_t at)
{
    Front *front = splitter->draft->front;
    uint32_t length = find_combined(splitter, at) + 1;
    for (at++; word_at(front, length) == W_BRACKET && word_at(front, at) == W_BRACKET; at = skip_token(front, at))
        length = skip_token(front, length);
    return word_at(front, at) == W_BRACKET;
}

/* The sampler that goes with the name at `at` and its indices. NULL where it matters how often those are computed. */
static const char *sampler_at(Splitter *splitter, uint32_t at)
{
    Front *front = splitter->draft->front;
    uint32_t first = at, end = skip_attributes(front, at + 1);
    for (uint32_t i = at + 1; i < end; i++) {
        bool calls = word_at(front, i + 1) == W_PAREN && is_name(front, i) &&
                     (word_at(front, i - 1) == W_DOT || map_get(&front->namesakes, text_at(front, i)));
        if (calls || changes_operand(word_at(front, i)) || find_combined(splitter, i))
            return NULL;
    }
    while (word_at(front, first - 1) == W_SCOPE && is_name(front, first - 2))
        first -= 2;
    return format_string(front->arena, "%s%s%s", copy_of(front, (TokenRange){first, at}, ""),
                         sampler_name(splitter, text_at(front, at)), copy_of(front, (TokenRange){at + 1, end}, ""));
}

/* Of `= name[index];`; or NULL. */
static const char *assigned_sampler(Splitter *splitter, uint32_t assign)
{
    Front *front = splitter->draft->front;
    return word_at(front, assign) == W_ASSIGN && find_combined(splitter, assign + 1) &&
                   !reads_texel(splitter, assign + 1) &&
                   word_at(front, skip_attributes(front, assign + 2)) == W_SEMICOLON
               ? sampler_at(splitter, assign + 1)
               : NULL;
}

/* Takes the tokens from the texture's declaration, and gives them for the sampler's. */
static const char *take_over(Draft *draft, uint32_t first, uint32_t end)
{
    put_instead(draft, (TokenRange){first, end}, "");
    return copy_of(draft->front, (TokenRange){first, end}, "");
}

static bool split_global(Splitter *splitter, const Decl *decl)
{
    Draft *draft = splitter->draft;
    Front *front = draft->front;
    uint32_t binding = find_word(front, head_of(decl), "binding"),
             mode = find_word(front, head_of(decl), "SamplerMode");
    uint32_t tail = skip_attributes(front, decl->name_at + 1), last = skip_item(front, tail);
    if (binding == NO_TOKEN || word_at(front, last) != W_SEMICOLON || word_at(front, decl->name_at - 1) == W_COMMA)
        return false;
    /* DXC refuses the attribute on arrays and comparisons. Vulkan lets two variables share a combined descriptor all
     * the same. */
    const char *combined =
        tail == decl->name_at + 1 && !is_shadow(front, decl->type_at) ? "[[vk::combinedImageSampler]] " : "";
    Name name = sampler_name(splitter, decl->name);
    Text text = {.arena = front->arena};
    text_format(&text, "\n%s[[vk::%s]] ", combined,
                copy_of(front, (TokenRange){binding, skip_token(front, binding + 1)}, ""));
    if (mode != NO_TOKEN && word_at(front, mode - 1) == W_BRACKET)
        text_format(&text, "%s ", take_over(draft, mode - 1, skip_token(front, mode - 1)));
    text_format(&text, "%s %s%s", sampler_type(front, decl->type_at), name,
                copy_of(front, (TokenRange){decl->name_at + 1, tail}, ""));
    for (; word_at(front, tail + 2) == W_PAREN && tail < last; tail = skip_token(front, tail + 2))
        if (fits_pattern(text_at(front, tail + 3), "s*") && !fits_pattern(text_at(front, tail + 3), "space*"))
            text_format(&text, " %s", take_over(draft, tail, skip_token(front, tail + 2)));
    text_add(&text, ";");
    make_texture(draft, decl->type_at);
    put_before(draft, decl->first, combined);
    put_after(draft, last, text_string(&text));
    rename_sampler(front, decl->name, name);
    return true;
}

/* A parameter or a local, whose type or `let` is at `type_at`. Gives the last token that it has dealt with, or 0. */
static uint32_t split_local(Splitter *splitter, uint32_t type_at)
{
    Draft *draft = splitter->draft;
    Front *front = draft->front;
    const Decl *function = splitter->passage->decl;
    uint32_t name_at = skip_angles(front, type_at + 1), end = skip_attributes(front, name_at + 1);
    bool is_parameter = type_at > function->parameters_at && type_at < front->partner[function->parameters_at];
    bool is_let = word_at(front, type_at) == W_LET;
    const char *value = assigned_sampler(splitter, end);
    Word before = word_at(front, type_at - 1), after = word_at(front, end);
    if (!is_name(front, name_at) || before == W_OUT || before == W_INOUT ||
        (is_parameter ? after != W_COMMA && after != W_CLOSE_PAREN : !value))
        return 0;
    Name name = text_at(front, name_at);
    const char *declaration =
        format_string(front->arena, "%s %s%s", is_let ? text_at(front, type_at) : sampler_type(front, type_at),
                      sampler_name(splitter, name), copy_of(front, (TokenRange){name_at + 1, end}, ""));
    uint32_t last = is_parameter ? end - 1 : skip_item(front, end);
    if (!is_let)
        make_texture(draft, type_at);
    put_after(draft, last,
              is_parameter ? format_string(front->arena, ", %s", declaration)
                           : format_string(front->arena, " %s = %s;", declaration, value));
    PUSH(front->arena, splitter->locals, (LocalName){name, end_of_scope(front, name_at), name_at});
    return last;
}

/* Whether the tokens are a whole argument of one of the file's functions. */
static bool is_passed(const Front *front, uint32_t first, uint32_t end)
{
    if (!is_listed(text_at(front, first - 1), "( ,"))
        return false;
    while (word_at(front, end) == W_COMMA)
        end = skip_item(front, end + 1);
    uint32_t callee = front->partner[end] - 1;
    if (word_at(front, callee) == W_CLOSE_PAREN) /* of bwd_diff(f) */
        callee--;
    return word_at(front, end) == W_CLOSE_PAREN &&
           (word_at(front, callee) == W_GREATER || map_get(&front->namesakes, text_at(front, callee)) ||
            fits_pattern(text_at(front, callee), "*_?wd"));
}

static void split_use(Splitter *splitter, uint32_t at)
{
    Draft *draft = splitter->draft;
    Front *front = draft->front;
    uint32_t end = skip_attributes(front, at + 1);
    const char *sampler = sampler_at(splitter, at);
    bool is_method = word_at(front, end) == W_DOT && word_at(front, end + 2) == W_PAREN;
    Name method = text_at(front, end + 1);
    if (is_method && !fits_pattern(method, "Sample*") && !fits_pattern(method, "Gather*") &&
        !fits_pattern(method, "Calculate*"))
        return;
    if (!sampler)
        refuse_token(draft, at, "such an index of combined samplers", "put the index in a variable");
    else if (is_method)
        put_before(draft, end + 3, format_string(front->arena, "%s, ", sampler));
    else if (is_passed(front, at, end))
        put_after(draft, end - 1, format_string(front->arena, ", %s", sampler));
    else if (word_at(front, at - 2) != W_KERNEL_ATTRIBUTE)
        refuse_token(draft, at, "this use of a combined sampler",
                     "call its methods, pass it to a function, or initialize a local with it");
}

static void split_type(Splitter *splitter, uint32_t *at)
{
    Front *front = splitter->draft->front;
    const Decl *decl = splitter->passage->decl;
    uint32_t last = decl->kind == DECL_FUNCTION && *at > decl->name_at ? split_local(splitter, *at) : 0;
    bool is_global = decl->kind == DECL_GLOBAL && decl->type_at == *at && is_bound(front, decl);
    if (last || (is_global && split_global(splitter, decl)))
        *at = last ? last : splitter->passage->end;
    else if (is_global)
        refuse_token(splitter->draft, *at, "a combined sampler whose binding dshade cannot work out",
                     "declare it by itself, with a [[vk::binding]]");
    else if (word_at(front, *at) != W_LET)
        refuse_token(splitter->draft, *at, "a combined sampler that is no global, input parameter or initialized local",
                     "use a texture and a SamplerState");
}

static bool declares(Front *front, uint32_t at)
{
    Word before = word_at(front, at - 1);
    return declares_variable(front, at) || before == W_LET ||
           (before == W_GREATER && is_listed(text_at(front, at + 1), "= ; , )"));
}

static void split_passage(Splitter *splitter)
{
    Front *front = splitter->draft->front;
    const Passage *passage = splitter->passage;
    splitter->locals.count = 0;
    front->now.scope = passage->scope;
    for (uint32_t at = passage->first; at < passage->end; at++) {
        if (!is_name(front, at))
            continue;
        if (names_combined_sampler(front, at) || (word_at(front, at) == W_LET && assigned_sampler(splitter, at + 2)))
            split_type(splitter, &at);
        else if (map_get(&splitter->samplers, text_at(front, at)) && declares(front, at))
            PUSH(front->arena, splitter->locals, (LocalName){text_at(front, at), end_of_scope(front, at), 0});
        else if (find_combined(splitter, at) && !reads_texel(splitter, at))
            split_use(splitter, at);
    }
}

void split_samplers(Draft *draft)
{
    Front *front = draft->front;
    Splitter splitter = {draft, {.arena = front->arena}, {0}, NULL};
    Decls globals = all_globals(front);
    FOR_EACH (i, globals)
        if (names_combined_sampler(front, globals.items[i]->type_at))
            sampler_name(&splitter, globals.items[i]->name);
    FOR_EACH (i, front->passages) {
        splitter.passage = &front->passages.items[i];
        if (splitter.passage->decl)
            split_passage(&splitter);
    }
}
