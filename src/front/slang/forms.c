/* Skims Slang's own declarations: constructors, properties, extensions, aliases and rules. */
#include "front/sema/scopes.h"
#include "front/syntax/skim.h"
#include "front/syntax/skip.h"

#include <string.h>

/* Moves the head's type to after an arrow, if one stands at `at`. */
static void take_arrow(const Front *front, Head *head, uint32_t at)
{
    if (word_at(front, at) == W_ARROW)
        head->type_at = skip_qualifiers(front, at + 1, &head->qualifiers);
}

static void skim_accessors(Skimmer *skimmer, Head head, Name name, uint32_t open, uint32_t brace)
{
    Front *front = skimmer->front;
    for (uint32_t at = brace + 1; at < front->partner[brace]; at = head.end) {
        head.first = at;
        at = skip_qualifiers(front, at, NULL);
        head.end = declaration_end(front, at);
        bool sets = !strcmp(text_at(front, at), "set");
        if (head.end <= at)
            break;
        if (!sets && strcmp(text_at(front, at), "get") != 0)
            continue;
        Name full = intern_format(front->context, "%s %s", text_at(front, at), name);
        Decl *decl = enter_function(skimmer, &head, skimmer->scope, full, at, open);
        decl->form = sets ? FORM_SETTER : FORM_GETTER;
        decl->body_at = find_brace(front, at);
    }
}

/* `property name : T { … }` or `property T name { … }`. */
static void skim_property(Skimmer *skimmer, Head *head, uint32_t at, uint32_t brace)
{
    Front *front = skimmer->front;
    bool name_first = word_at(front, at + 1) == W_COLON;
    head->type_at = skip_qualifiers(front, name_first ? at + 2 : at, &head->qualifiers);
    Decl *property = enter_token(skimmer, head, DECL_PROPERTY, name_first ? at : brace - 1);
    property->form = FORM_GETTER;
    skim_accessors(skimmer, *head, property->name, 0, brace);
}

static void skim_extension(Skimmer *skimmer, Head *head, uint32_t at, uint32_t brace)
{
    Front *front = skimmer->front;
    Decl *decl = enter_named(skimmer, head, unseen_scope(skimmer), DECL_STRUCT, intern(front->context, ""), at);
    decl->form = FORM_EXTENSION;
    decl->type_at = at;
    decl->body_at = brace;
    PUSH(front->arena, front->slang.extensions, decl);
    skim_members(skimmer, head, decl);
}

/* `bwd_diff(f)(parameters) -> T`, after `__func_extension`. */
static void skim_rule(Skimmer *skimmer, Head *head, uint32_t at)
{
    Front *front = skimmer->front;
    uint32_t open = head->type_at = skip_token(front, at + 1);
    take_arrow(front, head, skip_token(front, open));
    enter_function(skimmer, head, unseen_scope(skimmer), intern(front->context, "rule"), at, open)->form = FORM_RULE;
}

/* Its words are also good names, so its shape decides. */
bool skim_slang(Skimmer *skimmer, Head *head, uint32_t at)
{
    Front *front = skimmer->front;
    Word word = word_at(front, at);
    if (word < W_PROPERTY || word > W_ASSOCIATED_TYPE || lookup_in(front, front->top, text_at(front, at), at))
        return false;
    bool is_member = skimmer->scope->kind == SCOPE_MEMBERS;
    uint32_t next = skip_angles(front, at + 1), brace = find_brace(front, at);
    Word after = word_at(front, next);
    take_generic(front, head, at + 1);
    if (word == W_INIT && is_member && after == W_PAREN) {
        head->qualifiers |= QUALIFIER(W_STATIC);
        enter_function(skimmer, head, skimmer->scope, text_at(front, at), at, next)->form = FORM_CONSTRUCTOR;
    } else if (word == W_SUBSCRIPT && is_member && after == W_PAREN && brace) {
        take_arrow(front, head, skip_token(front, next));
        enter_token(skimmer, head, DECL_PROPERTY, at)->form = FORM_GETTER;
        skim_accessors(skimmer, *head, "[]", next, brace);
    } else if (word == W_PROPERTY && is_member && brace && after >= W_NAME) {
        skim_property(skimmer, head, next, brace);
    } else if (word == W_EXTENSION && skimmer->scope->kind == SCOPE_NAMESPACE && brace && after >= W_NAME) {
        skim_extension(skimmer, head, next, brace);
    } else if (word == W_FUNC_EXTENSION && (after == W_FWD_DIFF || after == W_BWD_DIFF || after == W_APPLY) &&
               word_at(front, next + 1) == W_PAREN && word_at(front, skip_token(front, next + 1)) == W_PAREN) {
        skim_rule(skimmer, head, next);
    } else if ((word == W_TYPEALIAS || word == W_ASSOCIATED_TYPE) && after >= W_NAME) {
        take_generic(front, head, next + 1);
        head->type_at = skip_angles(front, next + 1) + 1;
        enter_token(skimmer, head, DECL_TYPEDEF, next)->form = word == W_TYPEALIAS ? FORM_ALIAS : FORM_ASSOCIATED_TYPE;
    }
    return true;
}
