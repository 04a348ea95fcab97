/* What each piece of Slang's vocabulary becomes in the text that stays. */
#include <string.h>

#include "front/lower/calls.h"
#include "front/lower/reach.h"
#include "front/requests/requests.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

static void note_pair(Front *front, Survey *survey, const Type *type)
{
    FOR_EACH (i, survey->pairs)
        if (survey->pairs.items[i] == type)
            return;
    if (type->pair_of)
        PUSH(front->arena, survey->pairs, type);
}

void mention_text(Front *front, const Survey *survey, uint32_t first, uint32_t end, const char *text)
{
    PUSH(front->arena, front->map->mentions, (Mention){first, end, survey->passage->site, .text = text});
}

void mention_type(Front *front, Survey *survey, uint32_t first, uint32_t end, const Type *type)
{
    PUSH(front->arena, front->map->mentions, (Mention){first, end, survey->passage->site, .type = type});
    note_pair(front, survey, type);
}

static void mention_function(Front *front, Survey *survey, uint32_t first, uint32_t end, Function *function)
{
    PUSH(front->arena, front->map->mentions, (Mention){first, end, survey->passage->site, .function = function});
    FOR_EACH (i, function->params)
        note_pair(front, survey, function->params.items[i].type);
    note_pair(front, survey, function->result);
    reach_function(front, function);
}

static void try_operand(Front *front, void *operand)
{
    begin_scratch(front);
    *(Operand *)operand = lower(front, parse_assignment(front));
}

/* Those in the parentheses at the cursor. One that is not understood has no type. */
static Operands survey_arguments(Front *front)
{
    Operands arguments = {0};
    uint32_t open = front->now.at;
    expect(front, W_PAREN, "'(' and the arguments");
    for (bool more = peek(front) != W_CLOSE_PAREN; more; more = take(front, W_COMMA)) {
        Operand argument = {.token = front->now.at};
        quietly(front, try_operand, &argument);
        PUSH(front->arena, arguments, argument);
        front->now.at = skip_item(front, front->now.at);
    }
    front->now.at = open;
    return arguments;
}

static bool is_our_attribute(Front *front, uint32_t at)
{
    if (word_at(front, at) < FIRST_ATTRIBUTE)
        return false;
    const Decl *decl = lookup(front, text_at(front, at), at);
    return !decl || (word_at(front, at + 1) == W_PAREN && decl->kind != DECL_FUNCTION);
}

static void edit_attributes(Front *front, Survey *survey)
{
    uint32_t first = survey->at, open = first + (word_at(front, first + 1) == W_BRACKET), close = front->partner[open];
    VEC(TokenRange) ours = {0};
    bool kept_any = false;
    for (uint32_t at = open + 1, end; at < close; at = end + 1) {
        end = skip_item(front, at);
        if (!is_our_attribute(front, at)) {
            kept_any = true;
            continue;
        }
        survey->next = front->partner[first] + 1;
        PUSH(front->arena, ours, kept_any ? (TokenRange){at - 1, end} : (TokenRange){at, end + 1});
    }
    if (ours.count && !kept_any)
        mention_text(front, survey, first, survey->next, "");
    for (size_t i = 0; i < ours.count && kept_any; i++)
        mention_text(front, survey, ours.items[i].first, ours.items[i].end, "");
}

static void edit_derivative(Front *front, Survey *survey)
{
    survey->next = skip_token(front, survey->at + 1);
    Call call = call_of(front, parse_callee(front));
    if (peek(front) != W_PAREN)
        unsupported(front, survey->at, "a derivative that is not called at once", "put its arguments after it");
    call.arguments = survey_arguments(front);
    Function *derivative = choose_derivative(front, &call);
    mention_function(front, survey, survey->at, survey->next, derivative);
    note_request(front, derivative, call.path.token);
}

/* The compiler can be left to choose among the makers only where no conversion could mislead it. */
static bool may_overload(const Type *pair, Operands arguments)
{
    FOR_EACH (i, arguments)
        if (arguments.items[i].type != pair->fields[i].type)
            return false;
    const Type *inner = innermost(pair->pair_of);
    return inner->kind == TYPE_STRUCT || inner->scalar == SCALAR_FLOAT;
}

static void mention_maker(Front *front, Survey *survey, const Type *pair, Operands arguments)
{
    if (arguments.count < 1 || arguments.count > 2)
        fail(front, survey->at, "a pair is made of a value, or of a value and its derivative");
    mention_function(front, survey, survey->at, survey->next,
                     pair_maker(front, pair, arguments.count, may_overload(pair, arguments)));
}

static void edit_diff_pair(Front *front, Survey *survey)
{
    const Path *path = &parse_callee(front)->path;
    survey->next = front->now.at;
    Operands arguments = survey_arguments(front);
    if (path->arguments.count || !arguments.count || arguments.items[0].type)
        mention_maker(front, survey, arguments.count ? pair_for(front, path, arguments.items[0]) : NULL, arguments);
    else
        PUSH(front->arena, survey->untyped_pairs, survey->at);
}

/* The compiler chooses among the makers of all the pairs that the passage speaks of. */
void edit_untyped_pairs(Front *front, void *data)
{
    Survey *survey = data;
    FOR_EACH (i, survey->untyped_pairs) {
        uint32_t at = survey->untyped_pairs.items[i];
        size_t count = word_at(front, skip_item(front, at + 2)) == W_COMMA ? 2 : 1;
        if (!survey->pairs.count)
            unsupported(front, at, "a pair of a value whose type dshade cannot tell",
                        "write DifferentialPair<T>(...) with its type");
        FOR_EACH (j, survey->pairs)
            mention_function(front, survey, at, at + !j, pair_maker(front, survey->pairs.items[j], count, true));
    }
}

static void edit_type_member(Front *front, Survey *survey, const Type *type)
{
    uint32_t member = front->now.at + 1;
    const Decl *owner = map_get(&front->decl_of, type);
    survey->next = member + 1;
    if (owner && lookup_in(front, owner->members, text_at(front, member), member))
        mention_text(front, survey, member - 1, member, "::");
    else
        mention_function(front, survey, survey->at, survey->next,
                         differential_helper(front, word_at(front, member), type, member));
}

/* A type that has vocabulary in it, or that vocabulary follows. */
static void edit_type(Front *front, Survey *survey)
{
    survey->next = skip_type_name(front, survey->at);
    const Type *type = parse_type_name(front);
    survey->next = front->now.at;
    if ((peek(front) == W_DOT || peek(front) == W_SCOPE) && is_differential_word(word_at(front, front->now.at + 1))) {
        edit_type_member(front, survey, type);
    } else if (type->pair_of && peek(front) == W_PAREN) {
        mention_maker(front, survey, type, survey_arguments(front));
    } else if (type->kind == TYPE_ARRAY && !innermost(type)->generated) {
        mention_text(front, survey, survey->next - 2, survey->next, "");
    } else if (type->kind == TYPE_ARRAY) {
        unsupported(front, survey->at, "the Differential of an array of such structs",
                    "declare an array of the struct's Differential");
    } else {
        /* Of a `>>`, the type took only the first half. */
        survey->next += front->now.half_closed;
        mention_type(front, survey, survey->at, survey->next, type);
        if (front->now.half_closed)
            mention_text(front, survey, survey->next, survey->next, ">");
    }
}

static void edit_let(Front *front, Survey *survey)
{
    uint32_t name_at = survey->at + 1;
    Decl *decl = lookup(front, text_at(front, name_at), skip_item(front, name_at));
    if (!decl || decl->kind != DECL_LOCAL || decl->name_at != name_at || word_at(front, decl->visible_from) == W_COMMA)
        unsupported(front, survey->at,
                    format_string(front->arena, "'%s' for anything but one local variable", text_at(front, survey->at)),
                    "write the type");
    uint32_t assign = find_initializer(front, name_at);
    if (decl->is_inferred && !assign)
        fail(front, name_at, "'%s' needs an initializer or a complete type", decl->name);
    decl->unreadable = true;
    const Type *type = variable_type(front, decl);
    decl->unreadable = false;
    mention_type(front, survey, survey->at, name_at, innermost(type));
    survey->next = assign ? assign : decl->visible_from;
    const char *lengths = type->kind == TYPE_ARRAY ? strchr(spell(front, type), '[') : "";
    if (*lengths || survey->next > name_at + 1)
        mention_text(front, survey, name_at, survey->next, format_string(front->arena, "%s%s", decl->name, lengths));
}

/* The first token of the postfix expression that ends before `end`. */
static uint32_t postfix_start(const Front *front, uint32_t end)
{
    for (;;) {
        Word word = word_at(front, end - 1);
        if (word == W_CLOSE_PAREN || word == W_CLOSE_BRACKET)
            end = front->partner[end - 1];
        else if (word < W_NAME)
            return end;
        else if (word_at(front, end - 2) == W_DOT || word_at(front, end - 2) == W_SCOPE)
            end -= 2;
        else
            return end - 1;
    }
}

static void try_accessor(Front *front, void *data)
{
    const Survey *survey = data;
    begin_scratch(front);
    front->now.at = postfix_start(front, survey->at - 1);
    const Expr *expr = parse_assignment(front);
    while (expr && expr->token != survey->at)
        expr = expr->left ? expr->left : expr->kind == EXPR_CHOICE ? expr->items.items[0] : NULL;
    if (!expr || expr->kind != EXPR_CALL || !lower(front, expr->left->left).type->pair_of)
        give_up(front);
}

static void edit_accessor(Front *front, Survey *survey)
{
    uint32_t at = survey->at;
    if (word_at(front, at + 1) == W_PAREN && word_at(front, at + 2) == W_CLOSE_PAREN &&
        (!map_get(&front->namesakes, text_at(front, at)) || quietly(front, try_accessor, survey)))
        mention_text(front, survey, at, at + 3, word_at(front, at) == W_GET_PRIMAL ? "p" : "d");
}

static void edit_base(Front *front, Survey *survey)
{
    uint32_t at = survey->at;
    if (word_at(front, at + 1) == W_COMMA)
        mention_text(front, survey, at, at + 2, "");
    else if (word_at(front, at - 1) == W_COLON || word_at(front, at - 1) == W_COMMA)
        mention_text(front, survey, at - 1, at + 1, "");
}

/* A call of a plain derivative, or of a template that the output drops. */
static void edit_call(Front *front, Survey *survey)
{
    Call call = {.path = parse_path(front)};
    uint32_t end = front->now.at;
    const Decl *own = survey->passage->decl;
    if (peek(front) != W_PAREN || (own && own->name_at == call.path.token))
        return;
    survey->next = end;
    call.arguments = survey_arguments(front);
    Candidate best = choose_overload(front, &call);
    Function *function = chosen_function(front, best);
    const Functions *plain = map_get(&front->asked.plain_names, call.path.name);
    if (!plain && (!function || best.ambiguous))
        fail_overload(front, &call, best);
    if (function && function->generated && (!function->output.has_exact_name || call.path.within))
        mention_function(front, survey, survey->at, end, function);
    else if (function && function->generated && !best.ambiguous)
        mention_function(front, survey, end, end, function);
    for (size_t i = 0; plain && i < plain->count && (!function || best.ambiguous); i++)
        if (plain->items[i]->primal->output.declared_by <= survey->at)
            mention_function(front, survey, end, end, plain->items[i]);
}

static void edit_name(Front *front, Survey *survey)
{
    uint32_t at = survey->at, end = skip_type_name(front, at), last = at;
    while (word_at(front, last + 1) == W_SCOPE && is_name(front, last + 2))
        last += 2;
    bool has_member = (end > at + 1 && is_differential_word(word_at(front, end - 1))) ||
                      (word_at(front, end) == W_DOT && is_differential_word(word_at(front, end + 1)));
    if (has_member && (word_at(front, end - 1) == W_DIFFERENTIAL || starts_type(front, at))) {
        if (!is_variable(lookup(front, text_at(front, at), at)))
            edit_type(front, survey);
        return;
    }
    const Decl *decl = word_at(front, last + 1) == W_PAREN ? lookup(front, text_at(front, at), at) : NULL;
    if (!map_number(&front->asked.watched, text_at(front, last)) &&
        !(decl && decl->kind == DECL_TYPEDEF && is_local(decl->scope)))
        return;
    const Type *differential = implied_type(front, at);
    if (differential) {
        map_put_number(&front->module->used_names, text_at(front, at), 0);
        mention_type(front, survey, at, at, differential);
    } else if (!starts_type(front, at)) {
        edit_call(front, survey);
    } else if (word_at(front, end) == W_PAREN && parse_type_name(front)->pair_of) {
        front->now.at = at;
        edit_type(front, survey);
    }
}

static void edit_member(Front *front, Survey *survey)
{
    uint32_t at = survey->at;
    if (word_at(front, at) == W_GET_PRIMAL || word_at(front, at) == W_GET_DIFFERENTIAL)
        edit_accessor(front, survey);
    for (const Decl *decl = map_get(&front->namesakes, text_at(front, at)); decl; decl = decl->namesake)
        if (decl->slang.rewritten && decl->scope->kind == SCOPE_MEMBERS)
            unsupported(front, at, "a call, outside a derivative, of a template method that uses pairs or 'let'",
                        "make it a function outside the struct");
}

/* A word that the output simply leaves out. */
static bool is_only_a_mark(Front *front, uint32_t at)
{
    Word word = word_at(front, at), after = word_at(front, at + 1);
    if (word == W_MODIFIER)
        return skip_qualifiers(front, at, NULL) > at && word_at(front, at - 1) != W_COLON;
    if (word == W_NO_DIFF)
        return after >= W_TRUE || after == W_PAREN || after == W_NUMBER || after == W_MINUS;
    return word == W_DETACH && after == W_PAREN;
}

void edit_vocabulary(Front *front, void *data)
{
    Survey *survey = data;
    uint32_t at = front->now.at = survey->at;
    Word word = word_at(front, at), before = word_at(front, at - 1), after = word_at(front, at + 1);
    bool is_ours = word >= FIRST_VOCABULARY && !lookup(front, text_at(front, at), at);
    if (word == W_BRACKET)
        edit_attributes(front, survey);
    else if (before == W_DOT)
        edit_member(front, survey);
    else if (before == W_SCOPE && is_name(front, at - 2))
        return;
    else if (is_ours && is_only_a_mark(front, at))
        mention_text(front, survey, at, at + 1, "");
    else if (is_ours && word == W_FOR_TARGET && after == W_PAREN)
        mention_text(front, survey, at, survey->next = skip_token(front, at + 1), "");
    else if (starts_slang_type(front, at))
        edit_slang_type(front, survey);
    else if (starts_let(front, at))
        edit_let(front, survey);
    else if (is_ours && (word == W_FWD_DIFF || word == W_BWD_DIFF) && after == W_PAREN)
        edit_derivative(front, survey);
    else if (is_ours && word == W_DIFF_PAIR && (after == W_PAREN || after == W_LESS))
        edit_diff_pair(front, survey);
    else if (is_ours &&
             ((word == W_PAIR && after == W_LESS) || (word == W_DIFFERENTIAL && enclosing_struct(front->now.scope))))
        edit_type(front, survey);
    else if (is_ours && word == W_IDIFFERENTIABLE)
        edit_base(front, survey);
    else
        edit_name(front, survey);
}
