/* Finds the declarations that have no plain spelling, by their tokens alone. It starts from Slang's own forms, and
 * spreads to whatever names them:
 * - a struct, a typedef, or a function whose signature does, is rewritten;
 * - a body or an initializer that does is reprinted, which goes no further. */
#include <string.h>

#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

/* Where a name in slang_names counts. */
enum { ANYWHERE = 1, AS_FUNCTION = 2, AFTER_DOT = 4 };

typedef struct RewriteSearch {
    Front *front;
    Map uses; /* how often the file says each name */
    bool changed;
    uint32_t first_kept; /* the first text that stays and may need a generated type */
} RewriteSearch;

bool is_rewritten(const Decl *decl)
{
    while (decl && !decl->slang.rewritten)
        decl = enclosing_struct(decl->scope);
    return decl;
}

bool file_uses_slang(const Front *front)
{
    return front->slang.names.count || front->dialect.engine == ENGINE_SLANG;
}

static bool is_undeclared(Front *front, uint32_t at)
{
    return !lookup(front, text_at(front, at), NO_TOKEN);
}

static bool is_argument(const Front *front, uint32_t at)
{
    if (word_at(front, at - 1) != W_PAREN && word_at(front, at - 1) != W_COMMA)
        return false;
    /* The last list speaks for all, so a long table is not walked for each of its rows. */
    at = skip_token(front, at);
    while (word_at(front, at) == W_COMMA && word_at(front, at + 1) != W_BRACE)
        at = skip_item(front, at + 1);
    return word_at(front, at) == W_CLOSE_PAREN;
}

/* The pair of a struct can only be declared after it, and so cannot stand in it. */
static bool names_own_struct(const Front *front, uint32_t at)
{
    const Decl *owner = enclosing_struct(front->now.scope);
    return owner && owner->name == text_at(front, at);
}

static bool is_slang_word(Front *front, uint32_t at)
{
    Word after = word_at(front, at + 1);
    switch (word_at(front, at)) {
    case W_THIS_TYPE: return enclosing_struct(front->now.scope) && after >= W_NAME && is_undeclared(front, at);
    case W_ARRAY:
    case W_TUPLE:
    case W_CREATE_OBJECT: return after == W_LESS && is_undeclared(front, at);
    case W_MAKE_TUPLE:
    case W_UPDATE_DIFF: return after == W_PAREN && is_undeclared(front, at);
    case W_TYPEALIAS: return after >= W_NAME && is_undeclared(front, at);
    case W_IDIFFERENTIABLE: return after == W_NAME && is_undeclared(front, at);
    case W_PAIR: return after == W_LESS && names_own_struct(front, at + 2);
    case W_DERIVATIVE_MEMBER: return word_at(front, at - 1) == W_BRACKET;
    case W_BRACE: return is_argument(front, at);
    default: return false;
    }
}

#define KEYWORDS_OF_HLSL_ALONE "matrix vector point line triangle linear shared"

static bool ends_type(Front *front, uint32_t at)
{
    const Decl *decl = lookup(front, text_at(front, at), at);
    return word_at(front, at - 1) != W_DOT &&
           (decl ? decl->kind == DECL_STRUCT : map_get(&front->language.types, text_at(front, at)) != NULL);
}

/* `S(a, b)`, `S.member`, `float3(0)`, `float[2] a` and `return {a, b}`. In a file with nothing else of Slang's, they
 * are its compiler's affair. */
static bool is_slang_habit(Front *front, uint32_t at)
{
    Word after = word_at(front, at + 1);
    if (word_at(front, at) == W_FWD_DIFF || word_at(front, at) == W_BWD_DIFF)
        return word_at(front, at + 3) == W_DOT;
    if (map_get(&front->file->refusals, &front->tokens[at]) ||
        (front->slang.habits && map_number(front->slang.habits, &front->tokens[at])))
        return true;
    if (word_at(front, at) == W_UNUSED || word_at(front, at) == W_SLANG_ONLY)
        return word_at(front, at - 1) != W_DOT && (after == W_PAREN || after == W_LESS || after == W_BRACE) &&
               is_undeclared(front, at);
    if (word_at(front, at) == W_NUMBER)
        return is_hexadecimal_real(front, at);
    if (word_at(front, at) == W_COMMA)
        return after == W_CLOSE_PAREN;
    if (word_at(front, at) == W_STAR)
        return ends_type(front, at - 1);
    if (declares_variable(front, at) && after < W_NAME && is_listed(text_at(front, at), KEYWORDS_OF_HLSL_ALONE))
        return true;
    if (word_at(front, at) == W_RETURN)
        return after == W_BRACE;
    if (word_at(front, at) != W_NAME || word_at(front, at - 1) == W_DOT ||
        (after != W_PAREN && after != W_DOT && after != W_BRACKET))
        return false;
    const Type *built_in = map_get(&front->language.types, text_at(front, at));
    if (built_in && after == W_PAREN)
        return built_in->element && word_at(front, at + 2) == W_NUMBER && word_at(front, at + 3) == W_CLOSE_PAREN;
    const Decl *decl = lookup(front, text_at(front, at), at);
    if (after == W_BRACKET)
        return (built_in || (decl && names_type(decl))) && is_name(front, skip_attributes(front, at + 1));
    if (after == W_PAREN)
        return decl && decl->kind == DECL_STRUCT;
    return (built_in || (decl && decl->members)) && word_at(front, at + 2) < FIRST_VOCABULARY;
}

static bool is_slang_name(const Front *front, uint32_t at)
{
    size_t where = map_number(&front->slang.names, text_at(front, at));
    Word after = word_at(front, at + 1);
    if (word_at(front, at - 1) == W_DOT)
        return (where & AFTER_DOT) || word_at(front, at) == W_FWD_DIFF || word_at(front, at) == W_BWD_DIFF;
    return (where & ANYWHERE) ||
           ((where & AS_FUNCTION) && (after == W_PAREN || after == W_LESS || word_at(front, at - 2) == W_FWD_DIFF ||
                                      word_at(front, at - 2) == W_BWD_DIFF || word_at(front, at - 1) == W_SCOPE));
}

bool holds_slang(Front *front, uint32_t first, uint32_t end)
{
    for (uint32_t at = first; at < end; at++)
        if (is_slang_word(front, at) ||
            (file_uses_slang(front) && (is_slang_name(front, at) || is_slang_habit(front, at))))
            return true;
    return false;
}

static void add_name(RewriteSearch *marker, Name name, size_t where)
{
    Map *names = &marker->front->slang.names;
    size_t before = map_number(names, name);
    marker->changed = marker->changed || (before | where) != before;
    map_put_number(names, name, before | where);
}

static Decl *outermost(Decl *decl)
{
    while (enclosing_struct(decl->scope))
        decl = enclosing_struct(decl->scope);
    return decl;
}

static bool is_operator(const Front *front, const Decl *decl)
{
    return decl->kind == DECL_FUNCTION && word_at(front, decl->name_at) == W_OPERATOR;
}

static void rewrite(RewriteSearch *marker, Decl *decl);

/* Nothing names an extension or an operator where it is used, so what it applies to stands in for it. */
static void rewrite_subjects(RewriteSearch *marker, const Decl *decl)
{
    Front *front = marker->front;
    Decl *target = decl->form == FORM_EXTENSION ? extended_struct(front, decl) : NULL;
    if (target)
        rewrite(marker, target);
    for (size_t i = 0; decl->form == FORM_EXTENSION && !target && i < decl->members->decls.count; i++)
        add_name(marker, decl->members->decls.items[i]->name, AFTER_DOT);
    for (uint32_t at = decl->parameters_at; is_operator(front, decl) && at < front->partner[decl->parameters_at]; at++)
        if ((target = head_decl(front, decl->scope, at)) && target->kind == DECL_STRUCT)
            rewrite(marker, target);
}

static void rewrite(RewriteSearch *marker, Decl *decl)
{
    decl = outermost(decl);
    if (decl->slang.rewritten)
        return;
    decl->slang.rewritten = marker->changed = true;
    decl->slang.reprinted = false;
    decl->visible_from = 0;
    add_name(marker, decl->form == FORM_RULE ? "" : decl->name, decl->kind == DECL_FUNCTION ? AS_FUNCTION : ANYWHERE);
    rewrite_subjects(marker, decl);
}

static void note_kept(RewriteSearch *marker, const Decl *decl)
{
    if (decl->first >= marker->first_kept)
        return;
    marker->first_kept = decl->first;
    marker->changed = true;
}

static void mark_reprinted(RewriteSearch *marker, Decl *decl)
{
    decl->slang.reprinted = true;
    note_kept(marker, decl);
    add_name(marker, "", ANYWHERE);
}

static bool is_slang_form(const Front *front, const Decl *decl)
{
    bool is_member = decl->scope->kind == SCOPE_MEMBERS;
    return (decl->form != FORM_PLAIN && decl->form != FORM_INTERFACE) || decl->is_generic ||
           (is_operator(front, decl) && !is_member && file_uses_slang(front)) ||
           (is_member && names_type(decl) && word_at(front, decl->name_at) == W_DIFFERENTIAL) ||
           (decl->kind == DECL_FIELD && file_uses_slang(front) && find_initializer(front, decl->name_at));
}

/* DXC knows an interface that is only a base. */
static bool is_slang_interface(RewriteSearch *marker, const Decl *interface)
{
    Front *front = marker->front;
    size_t as_base = 0;
    for (uint32_t at = interface->first; at < interface->end; at++)
        if (word_at(front, at) >= FIRST_VOCABULARY)
            return true;
    FOR_EACH (i, front->structs) {
        TokenList bases = bases_of(front, front->structs.items[i]);
        FOR_EACH (j, bases)
            as_base += text_at(front, bases.items[j]) == interface->name;
    }
    return file_uses_slang(front) || map_number(&marker->uses, interface->name) > as_base + 1;
}

/* An entry point, or whatever else only the world outside can call. */
static bool is_root(RewriteSearch *marker, const Decl *function)
{
    Front *front = marker->front;
    size_t declarations = 0;
    for (const Decl *decl = map_get(&front->namesakes, function->name); decl; decl = decl->namesake)
        declarations++;
    for (uint32_t at = function->first; at < function->type_at; at++) {
        if (word_at(front, at) >= W_FORWARD_RULE && word_at(front, at) <= W_SUBSTITUTE_OF)
            return false;
        if (is_listed(text_at(front, at), "numthreads shader"))
            return true;
    }
    return word_at(front, skip_token(front, function->parameters_at)) == W_COLON ||
           (!is_operator(front, function) && !is_imported(front, function) &&
            map_number(&marker->uses, function->name) <= declarations);
}

static void mark_function(RewriteSearch *marker, Decl *decl)
{
    Front *front = marker->front;
    uint32_t body = decl->body_at ? decl->body_at : decl->end;
    bool in_signature = holds_slang(front, decl->type_at, body);
    if (!in_signature && (decl->slang.reprinted || !holds_slang(front, body, decl->end)))
        return;
    if (is_pattern(decl) || ((in_signature || is_imported(front, decl)) && !is_root(marker, decl)))
        rewrite(marker, decl);
    else if (decl->body_at)
        mark_reprinted(marker, decl);
}

static void mark_globals(RewriteSearch *marker, const Passage *passage)
{
    Front *front = marker->front;
    uint32_t type_at = passage->decl->type_at;
    bool in_type = holds_slang(front, type_at, skip_type(front, type_at));
    for (uint32_t at = passage->first; at < passage->end; at++) {
        Decl *decl = map_get(&passage->scope->by_name, text_at(front, at));
        if (!decl || decl->name_at != at)
            continue;
        uint32_t assign = find_initializer(front, at);
        if (in_type) {
            add_name(marker, decl->name, ANYWHERE);
            note_kept(marker, decl);
        }
        if (assign && (in_type || holds_slang(front, assign, skip_item(front, assign))))
            mark_reprinted(marker, decl);
    }
}

/* In Slang a struct or a function may be used above its declaration, as one that is printed anew can. */
static void mark_early_uses(RewriteSearch *marker, const Passage *passage)
{
    Front *front = marker->front;
    for (uint32_t at = passage->decl->type_at; at < passage->end; at++) {
        Name name = text_at(front, at);
        Decl *later = map_get(&front->top->by_name, name);
        Word before = word_at(front, at - 1), after = word_at(front, at + 1);
        if (!later || later->name_at <= at || before == W_DOT || before == W_SCOPE || lookup(front, name, at) ||
            map_get(&front->language.functions, name))
            continue;
        if (later->kind == DECL_FUNCTION ? after == W_PAREN
                                         : later->kind == DECL_STRUCT && (after >= W_NAME || after == W_GREATER))
            rewrite(marker, later);
    }
}

/* A generated struct is declared before its first use, so the types of its fields must be too. */
static void mark_late_field(RewriteSearch *marker, const Decl *field)
{
    Decl *type = head_decl(marker->front, field->scope, field->type_at);
    if (type && type->kind == DECL_STRUCT && type->first > marker->first_kept)
        rewrite(marker, type);
}

static void mark_passage(RewriteSearch *marker, const Passage *passage)
{
    Front *front = marker->front;
    Decl *decl = passage->decl;
    if (decl && decl->kind == DECL_FIELD && is_rewritten(decl))
        mark_late_field(marker, decl);
    if (!decl || is_rewritten(decl) || decl->kind == DECL_NAMESPACE)
        return;
    front->now.scope = decl->scope;
    if (file_uses_slang(front) && decl->kind != DECL_ENUM)
        mark_early_uses(marker, passage);
    if (decl->slang.obstacle || is_slang_form(front, decl) ||
        (decl->form == FORM_INTERFACE && is_slang_interface(marker, decl))) {
        rewrite(marker, decl);
    } else if (outermost(decl)->kind == DECL_STRUCT || decl->kind == DECL_TYPEDEF) {
        if (holds_slang(front, passage->first, decl->name_at) || holds_slang(front, decl->name_at + 1, passage->end) ||
            map_get(&front->file->refusals, &front->tokens[decl->name_at]))
            rewrite(marker, decl);
    } else if (decl->kind == DECL_FUNCTION) {
        mark_function(marker, decl);
    } else if (decl->kind == DECL_GLOBAL) {
        mark_globals(marker, passage);
    }
}

/* What is printed for a dropped function may have its name. */
static void free_name(Front *front, Name name)
{
    const Decl *at_top = map_get(&front->top->by_name, name);
    for (const Decl *decl = map_get(&front->namesakes, name); decl; decl = decl->namesake)
        if (!is_rewritten(decl))
            return;
    if (at_top && at_top->kind == DECL_FUNCTION && !map_get(&front->language.functions, name) &&
        !map_number(&front->file->macro_names, name)) {
        map_put_number(&front->module->used_names, name, 0);
        map_put_number(&front->module->global_names, name, 0);
    }
}

void mark_rewritten(Front *front)
{
    RewriteSearch marker = {front, {.arena = front->arena}, front->hlsl, NO_TOKEN};
    for (uint32_t at = 0; at < front->end && front->hlsl; at++)
        if (is_name(front, at))
            map_put_number(&marker.uses, text_at(front, at), map_number(&marker.uses, text_at(front, at)) + 1);
    while (marker.changed) {
        marker.changed = false;
        FOR_EACH (i, front->passages)
            mark_passage(&marker, &front->passages.items[i]);
    }
    front->now.scope = front->top;
    /* The printer keeps the file's own names, unless it takes them for no one's. */
    const char *keywords = front->dialect.engine == ENGINE_SLANG ? KEYWORDS_OF_HLSL_ALONE : "";
    for (Name name; (name = next_name(front, &keywords));)
        map_put_number(&front->module->used_names, name, 0);
    FOR_EACH (i, front->functions)
        if (front->functions.items[i]->slang.rewritten)
            free_name(front, front->functions.items[i]->name);
}
