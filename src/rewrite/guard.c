/* A derivative holds only for the macros that it was made with. This finds them, and writes the #error that keeps a
 * later -D, or a macro of the compiler's own, from changing a function and not its derivative. */
#include <stdlib.h>
#include <string.h>

#include "base/search.h"
#include "rewrite/state.h"

/* Bytes of macros in one message. glslang refuses a string of over 1,024 bytes, even in an inactive branch. */
enum { LONGEST_LIST = 160 };

typedef struct MacroSearch {
    Arena *arena;
    Map seen;    /* symbols and conditionals */
    Map shaping; /* a set: each Symbol that a later -D, or the compiler, could change */
    Versions versions;
    Symbols queue;
} MacroSearch;

/* Whether a name is a macro, and which, depends on the conditionals around its definitions, inactive ones too. */
static void follow(MacroSearch *search, Symbol *symbol)
{
    /* The libraries let the compiler choose this one. A helper lane's sums do nothing, whether it tries them or not. */
    if (symbol && !strcmp(symbol->name, "DSHADE_IN_HELPER_LANE"))
        return;
    if (symbol && !symbol->guards_include && !map_number(&search->seen, symbol)) {
        map_put_number(&search->seen, symbol, 1);
        PUSH(search->arena, search->queue, symbol);
    }
}

static void depend_on(MacroSearch *search, Symbol *symbol)
{
    /* Every compiler agrees on these, given the text and its #version, which check_version looks after. */
    bool is_fixed = is_listed(symbol->name, symbol->assumed ? "__LINE__ __FILE__ __VERSION__ GL_ES" : "__cplusplus");
    bool open = !is_fixed && (symbol->open_test || (symbol->assumed && !symbol->set_by_file));
    if ((symbol->given || open) && !symbol->guards_include)
        map_put_number(&search->shaping, symbol, 1);
    follow(search, symbol);
}

static void narrow(MacroSearch *search, Versions versions)
{
    if (versions.least > search->versions.least)
        search->versions.least = versions.least;
    if (versions.most < search->versions.most)
        search->versions.most = versions.most;
}

static void depend_on_conditional(MacroSearch *search, const Conditional *conditional)
{
    for (; conditional && !map_number(&search->seen, conditional); conditional = conditional->parent) {
        map_put_number(&search->seen, conditional, 1);
        narrow(search, conditional->versions);
        FOR_EACH (i, conditional->tested)
            depend_on(search, conditional->tested.items[i]);
    }
}

static int by_first(const void *a, const void *b)
{
    const TokenRange *left = a, *right = b;
    return (left->first > right->first) - (left->first < right->first);
}

/* In order, and none overlapping another. */
static TokenRanges merged(Arena *arena, TokenRanges ranges)
{
    TokenRanges sorted = {NEW_ARRAY(arena, TokenRange, ranges.count), 0, ranges.count};
    memcpy(sorted.items, ranges.items, ranges.count * sizeof(TokenRange));
    qsort(sorted.items, ranges.count, sizeof(TokenRange), by_first);
    FOR_EACH (i, ranges) {
        TokenRange range = sorted.items[i];
        if (!sorted.count || range.first >= LAST(sorted).end)
            sorted.items[sorted.count++] = range;
        else if (range.end > LAST(sorted).end)
            LAST(sorted).end = range.end;
    }
    return sorted;
}

/* An empty [first, end) counts where it is strictly inside a range. */
static bool overlaps(TokenRanges ranges, uint32_t first, uint32_t end)
{
    size_t next = COUNT_UP_TO_BY(ranges, end, first);
    return next < ranges.count && ranges.items[next].first < end;
}

static bool is_expanded_in(const Preprocessed *file, const Symbol *symbol, TokenRanges reached)
{
    FOR_EACH (i, file->calls) {
        const MacroCall *call = &file->calls.items[i];
        FOR_EACH (k, call->expanded)
            if (call->expanded.items[k] == symbol && overlaps(reached, call->first, call->end))
                return true;
    }
    return false;
}

bool uses_line_numbers(const Splicer *splicer, TokenRanges reached)
{
    const Symbol *line = map_get(&splicer->file->symbol_of_name, intern(splicer->context, "__LINE__"));
    return line->last_call && reached.count && is_expanded_in(splicer->file, line, merged(splicer->arena, reached));
}

/* Whether the number itself, and not just a condition on it, may have shaped the tokens. */
static bool uses_version_number(const Preprocessed *file, const Symbol *version, TokenRanges reached)
{
    const Span *number = version->macro && version->macro->body.count ? &version->macro->body.items[0].span : NULL;
    return (number && map_number(&file->glued, number->source->text + number->start)) ||
           is_expanded_in(file, version, reached);
}

static MacroSearch find_shaping_macros(const Splicer *splicer, TokenRanges reached)
{
    const Preprocessed *file = splicer->file;
    MacroSearch search = {.arena = splicer->arena,
                          .seen = {.arena = splicer->arena},
                          .shaping = {.arena = splicer->arena},
                          .versions = {OLDEST_GLSL, NEWEST_GLSL}};
    if (!reached.count || !splicer->declarations.count)
        return search;
    reached = merged(splicer->arena, reached);
    FOR_EACH (i, reached)
        for (uint32_t token = reached.items[i].first; token < reached.items[i].end; token++)
            follow(&search, map_get(&file->symbol_of_name, file->tokens.items[token].text));
    FOR_EACH (i, file->calls) {
        const MacroCall *call = &file->calls.items[i];
        if (overlaps(reached, call->first, call->end))
            FOR_EACH (k, call->expanded)
                depend_on(&search, call->expanded.items[k]);
    }
    FOR_EACH (i, file->conditionals) {
        const Conditional *conditional = file->conditionals.items[i];
        if (overlaps(reached, conditional->first, conditional->end) ||
            (conditional->skips_include && conditional->first < LAST(reached).end))
            depend_on_conditional(&search, conditional);
    }
    FOR_EACH (i, search.queue) {
        const Symbol *symbol = search.queue.items[i];
        FOR_EACH (k, symbol->definitions)
            if (symbol->definitions.items[k].token < LAST(reached).end)
                depend_on_conditional(&search, symbol->definitions.items[k].conditional);
    }
    const Symbol *version = map_get(&file->symbol_of_name, intern(splicer->context, "__VERSION__"));
    if (file->assumed_version && map_number(&search.seen, version) && uses_version_number(file, version, reached))
        narrow(&search, (Versions){file->assumed_version, file->assumed_version});
    return search;
}

/* Its value, if every compiler's #if can compare that; else NULL. */
static const char *integer_of(Arena *arena, const Macro *macro)
{
    if (!macro || macro->takes_arguments)
        return NULL;
    const Token *token = macro->body.items;
    size_t count = macro->body.count;
    for (; count > 2 && token_spells(token, "(") && token_spells(&token[count - 1], ")"); count -= 2)
        token++;
    bool negative = count == 2 && token_spells(token, "-");
    if (count != 1U + negative || token[negative].kind != TOKEN_NUMBER)
        return NULL;
    char *rest;
    long long value = strtoll(token[negative].text, &rest, 0);
    return *rest || value > INT32_MAX ? NULL : format_string(arena, "%lld", negative ? -value : value);
}

typedef struct Guard {
    Text lines;
    Text condition, assumed; /* of the #if that is not among the lines yet */
} Guard;

static void end_check(Guard *guard)
{
    if (guard->condition.length)
        text_format(&guard->lines,
                    "#if %s\n#error \"The derivatives here were made with %s. Run dshade again with the new macros.\"\n"
                    "#endif\n",
                    guard->condition.bytes, guard->assumed.bytes);
    guard->condition.length = guard->assumed.length = 0;
}

static void add_check(Guard *guard, const char *fails, const char *assumed)
{
    if (guard->assumed.length + strlen(assumed) > LONGEST_LIST)
        end_check(guard);
    text_format(&guard->condition, "%s%s", guard->condition.length ? " || " : "", fails);
    text_format(&guard->assumed, "%s%s", guard->assumed.length ? ", " : "", assumed);
}

/* At the top of the output, each macro is as -D or the compiler gave it. After the file, each is as the file left it.
 */
static void check_symbol(const Splicer *splicer, Guard *guard, const Symbol *symbol)
{
    Arena *arena = splicer->arena;
    Name name = symbol->name;
    bool after_file = splicer->options.only_derivatives;
    const Macro *macro = after_file ? symbol->macro : symbol->given ? symbol->given : symbol->assumed;
    bool may_be_missing = after_file || !symbol->given; /* the output defines only what -D gave */
    const Macro *fallback = !after_file && !macro ? symbol->open_test->fallback : NULL;
    const char *value = integer_of(arena, macro ? macro : fallback);
    if (value) {
        const char *differs = format_string(arena, "%s != %s", name, value);
        if (fallback)
            differs = format_string(arena, "(defined(%s) && %s)", name, differs);
        else if (may_be_missing)
            differs = format_string(arena, "!defined(%s) || %s", name, differs);
        add_check(guard, differs, format_string(arena, "%s=%s", name, value));
    } else if (!macro) {
        add_check(guard, format_string(arena, "defined(%s)", name), format_string(arena, "no %s", name));
    } else if (may_be_missing) {
        add_check(guard, format_string(arena, "!defined(%s)", name), name);
    }
}

/* GLSL with no #version gets one from whatever includes it. */
static void check_version(Guard *guard, int assumed, Versions versions)
{
    if (!assumed || (versions.least == OLDEST_GLSL && versions.most == NEWEST_GLSL))
        return;
    text_format(&guard->lines,
                "#if __VERSION__ < %d || __VERSION__ > %d\n#error \"The derivatives here were made for GLSL %d. "
                "Run dshade again with -D__VERSION__ set to the version of this shader.\"\n#endif\n",
                versions.least, versions.most, assumed);
}

/* A value that #if cannot compare is defined outright, so that the compiler objects if it has another. */
static void add_definition(const Splicer *splicer, Text *text, const Symbol *symbol, bool shaping)
{
    const Macro *macro = splicer->options.only_derivatives ? symbol->macro : symbol->given;
    if (macro && macro->origin != MACRO_PREDEFINED && shaping && !integer_of(splicer->arena, macro))
        text_format(text, "%s\n", definition_text(splicer, macro));
    else if (macro && !splicer->options.only_derivatives)
        text_format(text, "#ifndef %s\n%s\n#endif\n", symbol->name, definition_text(splicer, macro));
}

const char *macro_preamble(const Splicer *splicer, TokenRanges reached)
{
    Arena *arena = splicer->arena;
    const MacroSearch search = find_shaping_macros(splicer, reached);
    const Map *shaping = &search.shaping;
    Guard guard = {.lines = {.arena = arena}, .condition = {.arena = arena}, .assumed = {.arena = arena}};
    Text definitions = {.arena = arena};
    FOR_EACH (i, splicer->file->symbols) {
        const Symbol *symbol = splicer->file->symbols.items[i];
        add_definition(splicer, &definitions, symbol, map_number(shaping, symbol));
        if (map_number(shaping, symbol))
            check_symbol(splicer, &guard, symbol);
    }
    end_check(&guard);
    check_version(&guard, splicer->file->assumed_version, search.versions);
    const char *check = text_string(&guard.lines);
    if (splicer->options.only_derivatives)
        return format_string(arena, "%s%s", check, text_string(&definitions));
    return format_string(arena, "%s%s", text_string(&definitions), check);
}
