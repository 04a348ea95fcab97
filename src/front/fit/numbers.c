/* Finds the literals that a name stands for, and writes new ones in their places. */
#include "front/fit/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "front/interface/bindings.h"
#include "front/sema/scopes.h"
#include "front/syntax/skip.h"
#include "pp/lex.h"

/* Each costs a float for every channel of every sample. */
enum { MOST_NUMBERS = 256 };

/* What becomes of a literal in some place. In a struct's constructor, only its own spelling tells. */
typedef enum LiteralPlace { HOLDS_FLOATS, HOLDS_EITHER, HOLDS_NO_FLOATS } LiteralPlace;

typedef struct NumberReader {
    Front *front;
    Tuning *tuning;
    Name name;
    const Token *at, *end;
} NumberReader;

static _Noreturn void refuse_name(NumberReader *reader, const Span *span, const char *why, const char *way_out)
{
    report_error(reader->front->context, span, "--fit cannot tune '%s': %s", reader->name, why);
    report_note(reader->front->context, NULL, "%s", way_out);
    give_up(reader->front);
}

static bool take_text(NumberReader *reader, const char *text)
{
    bool is_there = reader->at < reader->end && token_spells(reader->at, text);
    reader->at += is_there;
    return is_there;
}

static LiteralPlace place_in_type(const Front *front, Name type_name)
{
    const Type *type = map_get(&front->language.types, type_name);
    return !type ? HOLDS_EITHER : type_is_float(type) ? HOLDS_FLOATS : HOLDS_NO_FLOATS;
}

static bool is_integer_literal(const Token *token)
{
    return token->kind == TOKEN_NUMBER && (strpbrk(token->text, "xX") || !strpbrk(token->text, ".eEfFhH"));
}

static void add_number(NumberReader *reader, const Token *sign, const Token *digits)
{
    Front *front = reader->front;
    if (digits->span.expansion)
        refuse_name(reader, &digits->span, "a number of its value comes from a macro", "name that macro in --wrt");
    if (digits->span.source != front->file->source)
        refuse_name(reader, &digits->span, "it is not in the file that is written back",
                    "move its definition into that file, and give it no -D");
    char *suffix;
    double value = strtod(digits->text, &suffix);
    if (!isfinite((float)value))
        refuse_name(reader, &digits->span, "this is too large for a float", "start it at a smaller number");
    PUSH(front->arena, reader->tuning->numbers,
         (TunedNumber){reader->tuning->names.count - 1, sign, digits, is_integer_literal(digits) ? "" : suffix,
                       sign && token_spells(sign, "-") ? -value : value});
}

static bool read_value(NumberReader *reader, LiteralPlace place);

static bool read_list(NumberReader *reader, LiteralPlace place, const char *close)
{
    descend(reader->front);
    while (!take_text(reader, close))
        if (!read_value(reader, place) ||
            (!take_text(reader, ",") && (reader->at == reader->end || !token_spells(reader->at, close))))
            return false;
    ascend(reader->front);
    return true;
}

/* The two functions are how directions and angles are usually written. */
static bool read_constructor(NumberReader *reader)
{
    Front *front = reader->front;
    Name name = reader->at->text;
    const Decl *decl = lookup(front, name, NO_TOKEN);
    bool is_function = !decl && is_listed(name, "normalize radians");
    if (!is_function && !map_get(&front->language.types, name) &&
        !(decl && (decl->kind == DECL_STRUCT || decl->kind == DECL_TYPEDEF)))
        return false;
    reader->at++;
    while (take_text(reader, "["))
        while (reader->at < reader->end && !take_text(reader, "]"))
            reader->at++;
    return take_text(reader, "(") && read_list(reader, is_function ? HOLDS_FLOATS : place_in_type(front, name), ")");
}

/* Where it gives false, it stops at the token that is in the way. */
static bool read_value(NumberReader *reader, LiteralPlace place)
{
    const Token *sign = take_text(reader, "-") || take_text(reader, "+") ? reader->at - 1 : NULL;
    if (take_text(reader, "("))
        return read_list(reader, place, ")");
    if (take_text(reader, "{"))
        return read_list(reader, place, "}");
    if (take_text(reader, "true") || take_text(reader, "false"))
        return true;
    if (reader->at == reader->end)
        return false;
    if (reader->at->kind != TOKEN_NUMBER)
        return read_constructor(reader);
    if (place == HOLDS_FLOATS || (place == HOLDS_EITHER && !is_integer_literal(reader->at)))
        add_number(reader, sign, reader->at);
    reader->at++;
    return true;
}

static void read_whole(NumberReader *reader, const Span *span, LiteralPlace place)
{
    size_t before = reader->tuning->numbers.count;
    PUSH(reader->front->arena, reader->tuning->names, (TunedName){reader->name, span});
    if (!read_value(reader, place) || reader->at < reader->end)
        refuse_name(reader, reader->at < reader->end ? &reader->at->span : span,
                    "its value is neither a number nor a constructor of numbers",
                    "write it as one, or name the constants that it is made of");
    if (reader->tuning->numbers.count == before)
        refuse_name(reader, span, "it holds no float, and only floats have slopes",
                    "if it is to be one, write it so, as in 2.0");
}

static uint32_t start_of_statement(const Front *front, uint32_t at)
{
    while (at && !is_listed(text_at(front, at - 1), "; { }"))
        at--;
    return at;
}

/* Whether a float in place of the macro's integer could change what some code means. It may wherever a statement has
 * other signs of integers. */
static bool may_count(Front *front, const Macro *macro)
{
    FOR_EACH (i, front->file->conditionals) {
        const Conditional *conditional = front->file->conditionals.items[i];
        FOR_EACH (k, conditional->tested)
            if (conditional->tested.items[k] == macro->symbol && conditional->fallback != macro)
                return true;
    }
    Map integers = {.arena = front->arena};
    for (uint32_t at = 0; at < front->end; at++)
        if (place_in_type(front, text_at(front, at)) == HOLDS_NO_FLOATS && is_name(front, at + 1) &&
            strcmp(text_at(front, at), "void") != 0)
            map_put_number(&integers, text_at(front, at + 1), 1);
    bool is_used = false, has_integers = false;
    for (uint32_t at = 0; at < front->end && !(is_used && has_integers); at++) {
        const Token *token = &front->tokens[at];
        bool ends = is_listed(token->text, "; { }");
        is_used = !ends && (is_used || (token->span.expansion && token->span.expansion->macro == macro->symbol->name));
        has_integers = !ends && (has_integers || map_number(&integers, token->text) ||
                                 is_listed(token->text, "[ % << >> & | ^ case"));
    }
    return is_used && has_integers;
}

static void read_macro(NumberReader *reader, const Symbol *symbol)
{
    const Macro *macro = NULL;
    FOR_EACH (i, symbol->definitions) {
        const Macro *own = symbol->definitions.items[i].macro;
        if (own && macro)
            refuse_name(reader, &own->definition, "it is defined more than once", "give each definition its own name");
        macro = own ? own : macro;
    }
    if (!macro)
        return;
    if (macro->takes_arguments)
        refuse_name(reader, &macro->definition, "it takes arguments", "give its numbers a macro of their own");
    reader->at = macro->body.items;
    reader->end = macro->body.count ? &LAST(macro->body) + 1 : reader->at;
    read_whole(reader, &macro->definition, may_count(reader->front, macro) ? HOLDS_EITHER : HOLDS_FLOATS);
}

/* The token of the name of the one local that is called so and has an initializer, or 0. */
static uint32_t find_local(NumberReader *reader)
{
    Front *front = reader->front;
    uint32_t found = 0;
    FOR_EACH (i, front->functions) {
        const Decl *function = front->functions.items[i];
        for (uint32_t at = function->body_at; at && at < function->end; at++) {
            if (text_at(front, at) != reader->name || word_at(front, skip_attributes(front, at + 1)) != W_ASSIGN ||
                !(declares_variable(front, at) || word_at(front, at - 1) == W_COMMA))
                continue;
            if (found)
                refuse_name(reader, span_at(front, at), "several locals have that name", "give each its own name");
            found = at;
        }
    }
    return found;
}

static _Noreturn void refuse_unknown_name(NumberReader *reader)
{
    Front *front = reader->front;
    Names names = {0};
    FOR_EACH (i, front->top->decls)
        PUSH(front->arena, names, front->top->decls.items[i]->name);
    FOR_EACH (i, front->file->symbols)
        PUSH(front->arena, names, front->file->symbols.items[i]->name);
    report_error(front->context, NULL, "--wrt: the file has no macro, and no variable with an initializer, named '%s'",
                 reader->name);
    suggest(front, reader->name, names);
    give_up(front);
}

static void read_variable(NumberReader *reader)
{
    Front *front = reader->front;
    const Decl *decl = lookup(front, reader->name, NO_TOKEN);
    bool is_global = decl && decl->kind == DECL_GLOBAL;
    uint32_t at = is_global ? decl->name_at : find_local(reader);
    if (!at && decl)
        refuse_name(reader, span_at(front, decl->name_at), "it is no number", "name a constant or a macro");
    if (!at)
        refuse_unknown_name(reader);
    uint32_t equals = find_initializer(front, at);
    if (!equals)
        refuse_name(reader, span_at(front, at), "it has no initializer", "give it a value to start from");
    uint32_t type_at =
        is_global ? decl->type_at : skip_qualifiers(front, start_of_statement(front, at), &(Qualifiers){0});
    reader->at = &front->tokens[equals + 1];
    reader->end = &front->tokens[skip_item(front, equals + 1)];
    read_whole(reader, span_at(front, at), place_in_type(front, text_at(front, type_at)));
}

static void read_name(Front *front, void *data)
{
    NumberReader *reader = data;
    size_t before = reader->tuning->names.count;
    const Symbol *symbol = map_get(&front->file->symbol_of_name, reader->name);
    if (symbol)
        read_macro(reader, symbol);
    if (reader->tuning->names.count == before)
        read_variable(reader);
}

void find_numbers(Front *front, Strings names, Tuning *tuning)
{
    Map seen = {.arena = front->arena};
    FOR_EACH (i, names) {
        Name name = intern(front->context, names.items[i]);
        if (!map_number(&seen, name))
            attempt(front, read_name, &(NumberReader){front, tuning, .name = name});
        map_put_number(&seen, name, 1);
    }
    if (tuning->numbers.count > MOST_NUMBERS)
        report_error(front->context, NULL, "--wrt names %zu numbers, and --fit takes at most %d", tuning->numbers.count,
                     MOST_NUMBERS);
}

/* With the fewest digits that give that float, and a point or an exponent, so that it is no integer. */
static const char *spell_number(Arena *arena, float value)
{
    const char *text = NULL;
    for (int digits = 1; !text || strtof(text, NULL) != value || (digits <= 9 && strchr(text, '+')); digits++)
        text = format_string(arena, "%.*g", digits, value);
    return strpbrk(text, ".e") ? text : format_string(arena, "%s.0", text);
}

Text with_numbers(Arena *arena, const Preprocessed *file, const Tuning *tuning, const double *values)
{
    Map changed = {.arena = arena};
    const char *source = file->source->text;
    FOR_EACH (i, tuning->numbers) {
        const TunedNumber *number = &tuning->numbers.items[i];
        if ((float)values[i] != (float)number->value)
            map_put_number(&changed, source + (number->sign ? number->sign : number->digits)->span.start, i + 1);
    }
    Text text = {.arena = arena};
    for (size_t at = 0; at < file->source->length; at++) {
        size_t found = map_number(&changed, source + at);
        if (!found) {
            text_append(&text, source + at, 1);
            continue;
        }
        const TunedNumber *number = &tuning->numbers.items[found - 1];
        const Span *digits = &number->digits->span;
        uint32_t gap = number->sign ? number->sign->span.end : digits->start;
        text_add(&text, values[found - 1] < 0 ? "-" : "");
        text_append(&text, source + gap, digits->start - gap);
        text_format(&text, "%s%s", spell_number(arena, fabsf((float)values[found - 1])), number->suffix);
        at = digits->end - 1;
    }
    return text;
}
