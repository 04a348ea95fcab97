/* Walks each declaration that holds vocabulary or a twin's name, whether or not a derivative reaches it, so that its
 * text can be edited in place. Locals are only entered by name; one is typed when an edit needs it. */
#include "front/interface/kernels.h"
#include "front/requests/requests.h"
#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

static bool is_watched(const Front *front, uint32_t at)
{
    return word_at(front, at) == W_NAME && map_number(&front->asked.watched, text_at(front, at));
}

/* Vocabulary whose replacement depends on types. */
static bool needs_types(Front *front, uint32_t at)
{
    Word word = word_at(front, at);
    if (word == W_LET)
        return starts_let(front, at);
    if (is_differential_word(word))
        return word_at(front, at - 1) == W_DOT || word_at(front, at - 1) == W_SCOPE;
    if (word >= W_FWD_DIFF && word <= W_DIFF_PAIR)
        return !lookup(front, text_at(front, at), at);
    return is_watched(front, at) && !map_get(&front->asked.plain_names, text_at(front, at));
}

void watch_names(Front *front)
{
    FOR_EACH (i, front->passages) {
        const Passage *passage = &front->passages.items[i];
        Decl *decl = passage->decl;
        bool is_template = decl && decl->kind == DECL_FUNCTION && (decl->template_at || decl->is_specialization);
        if (!is_template && (!decl || decl->kind != DECL_TYPEDEF))
            continue;
        for (uint32_t at = decl->type_at; at < passage->end && !map_number(&front->asked.watched, decl->name); at++)
            if (needs_types(front, at))
                map_put_number(&front->asked.watched, decl->name, 1);
    }
    FOR_EACH (i, front->functions) {
        Decl *decl = front->functions.items[i];
        decl->slang.rewritten |=
            (decl->template_at || decl->is_specialization) && map_number(&front->asked.watched, decl->name);
    }
}

static bool holds_vocabulary(const Front *front, const Passage *passage)
{
    for (uint32_t at = passage->first; at < passage->end; at++)
        if (word_at(front, at) >= FIRST_VOCABULARY || is_watched(front, at) ||
            map_get(&front->host.own_twins, text_at(front, at)) || map_number(&front->slang.names, text_at(front, at)))
            return true;
    return passage->decl && passage->decl->slang.reprinted;
}

static void open_scope(Front *front, uint32_t end)
{
    front->now.scope = scope_create(front, SCOPE_LOCAL, front->now.scope);
    front->now.scope->end = end;
}

static void enter_passage(Front *front, const Passage *passage)
{
    front->now.scope = passage->decl && passage->decl->kind == DECL_FUNCTION ? passage->decl->scope : passage->scope;
    open_scope(front, NO_TOKEN);
    for (const Decl *decl = passage->decl; decl; decl = enclosing_struct(decl->scope))
        if (decl->template_at)
            hide_template_parameters(front, decl, front->now.scope);
}

static void enter_parameters(Front *front, const Decl *function)
{
    for (uint32_t at = function->parameters_at; word_at(front, at) == W_PAREN || word_at(front, at) == W_COMMA;) {
        declare_variables(front, at + 1, true);
        at = skip_item(front, front->now.at);
    }
}

static bool starts_statement(const Front *front, uint32_t at)
{
    Word before = word_at(front, at - 1);
    return before == W_BRACE || before == W_CLOSE_BRACE || before == W_SEMICOLON || before == W_COLON ||
           (before == W_PAREN && word_at(front, at - 2) == W_FOR);
}

static void enter_variables(Front *front, void *data)
{
    const Survey *survey = data;
    declare_variables(front, survey->at, false);
}

static void follow_scopes(Front *front, Survey *survey, unsigned *depth)
{
    uint32_t at = survey->at;
    for (; at >= front->now.scope->end; --*depth)
        front->now.scope = front->now.scope->parent;
    if (starts_statement(front, at) && starts_declaration(front, at))
        quietly(front, enter_variables, survey);
    bool opens_for = word_at(front, at) == W_FOR && (!front->hlsl || front->dialect.version >= 2021);
    if (!opens_for && word_at(front, at) != W_BRACE)
        return;
    if (++*depth > MAX_DEPTH)
        fail(front, at, "this is nested more than %d levels deep", MAX_DEPTH);
    open_scope(front, opens_for ? skip_statement(front, at) : front->partner[at]);
}

static void refuse_slang(Front *front, const Passage *passage)
{
    uint32_t at = skip_qualifiers(front, passage->first, NULL);
    if (word_at(front, at) >= W_INIT && word_at(front, at) <= W_IMPORT && !lookup(front, text_at(front, at), at))
        unsupported(front, at,
                    format_string(front->arena, word_at(front, at) == W_IMPORT ? "'%s'" : "this form of '%s'",
                                  text_at(front, at)),
                    word_at(front, at) == W_IMPORT ? "give the file the extension .slang, or use #include" : NULL);
}

static void survey_passage(Front *front, void *data)
{
    const Passage *passage = data;
    const Decl *function = passage->decl && passage->decl->kind == DECL_FUNCTION ? passage->decl : NULL;
    Survey survey = {.passage = passage};
    enter_passage(front, passage);
    refuse_slang(front, passage);
    if (function)
        enter_parameters(front, function);
    unsigned depth = 0;
    uint32_t end = passage->decl && passage->decl->slang.reprinted ? reprint(front, &survey) : passage->end;
    for (survey.at = passage->first; survey.at < end; survey.at++) {
        if (function && function->body_at && survey.at > function->body_at)
            follow_scopes(front, &survey, &depth);
        note_twin_mention(front, survey.at);
        if (survey.at >= survey.next && (is_name(front, survey.at) || word_at(front, survey.at) == W_BRACKET))
            attempt(front, edit_vocabulary, &survey);
    }
    attempt(front, edit_untyped_pairs, &survey);
}

void survey_file(Front *front)
{
    FOR_EACH (i, front->passages)
        if (!drop_passage(front, &front->passages.items[i]) && holds_vocabulary(front, &front->passages.items[i]))
            attempt(front, survey_passage, &front->passages.items[i]);
}
