#include "driver/device_check.h"

#include <stdlib.h>
#include <string.h>

#include "base/diagnostic.h"
#include "pp/lex.h"

enum { MOST_RUNS = 6 };

static void add_field(Text *order, const char *key, const char *value)
{
    text_append(order, key, strlen(key) + 1);
    text_append(order, value, strlen(value) + 1);
}

static void add_placement(Text *order, const Placement *placement)
{
    Text value = {.arena = order->arena};
    text_add(&value, placement->name ? placement->name : "");
    FOR_EACH (i, placement->numbers)
        text_format(&value, "%c%.17g", i ? ',' : '=', placement->numbers.items[i]);
    add_field(order, placement->is_range ? "range" : "at", text_string(&value));
}

static Text write_order(Arena *arena, const Options *options, Text source, const Function *entry)
{
    const CheckOptions *check = &options->check;
    const char *path = options->input ? options->input : "<stdin>";
    Text order = {.arena = arena};
    add_field(&order, "entry", entry->stem);
    add_field(&order, "path", *path == '-' ? format_string(arena, "./%s", path) : path);
    if (strlen(text_string(&source)) == source.length) /* else it is of UTF-16, and is read again */
        add_field(&order, "source", text_string(&source));
    add_field(&order, "points", format_string(arena, "%zu", check->points));
    add_field(&order, "seconds", format_string(arena, "%zu", check->seconds));
    add_field(&order, "seed", format_string(arena, "%llu", (unsigned long long)check->seed));
    FOR_EACH (i, options->shader_flags)
        add_field(&order, "flag", options->shader_flags.items[i]);
    FOR_EACH (i, check->placements)
        add_placement(&order, &check->placements.items[i]);
    return order;
}

static Strings lines_of(Context *context, const char *text)
{
    Strings lines = {0};
    for (size_t length; *text; text += length + (text[length] != 0))
        PUSH(context->arena, lines, intern_bytes(context, text, length = strcspn(text, "\n")));
    return lines;
}

/* What follows the word, if the line starts with it; else NULL. */
static const char *after(const char *line, const char *word)
{
    size_t length = strlen(word);
    return strncmp(line, word, length) != 0 || (line[length] && line[length] != ' ')
               ? NULL
               : line + length + (line[length] != 0);
}

static void note_stopped_gradients(Context *context, const Options *options, const Preprocessed *file)
{
    const Token *token = file->tokens.items;
    while (
        token->kind != TOKEN_END &&
        !is_listed(token->text, "detach no_diff TreatAsDifferentiable NoDiffThis PrimalSubstitute PrimalSubstituteOf"))
        token++;
    if (token->kind != TOKEN_END || options->front.no_diff.count)
        report_note(
            context, token->kind != TOKEN_END ? &token->span : NULL,
            "finite differences of a kernel cannot stop a gradient, as this does; choose other inputs with --wrt");
}

static const char *take_verdict(Context *context, const Options *options, const Preprocessed *file,
                                const Function *entry, Strings lines, Text *verdicts)
{
    for (size_t i = 0; i + 1 < lines.count; i++) {
        const char *line = lines.items[i], *rest;
        if ((rest = after(line, "say"))) {
            text_format(verdicts, "%s\n", rest);
        } else if ((rest = after(line, "error"))) {
            report_error(context, entry->span, "%s", rest);
        } else if ((rest = after(line, "refusal"))) {
            return rest;
        } else if (after(line, "disagrees")) {
            note_stopped_gradients(context, options, file);
        } else if (has_errors(context) && !after(line, "try")) {
            report_note(context, NULL, "%s", after(line, "note") ? after(line, "note") : line);
        }
    }
    return NULL;
}

static bool can_check(Context *context, const Options *options, const Function *entry)
{
    FOR_EACH (i, options->check.placements)
        if (!options->check.placements.items[i].name && !options->check.placements.items[i].is_range) {
            report_error(context, entry->span, "for an entry point, --at needs a name, as in --at count=16");
            return false;
        }
    if (options->runner.call)
        return true;
    report_error(context, entry->span,
                 "checking an entry point needs a device, so the library needs dshade_set_runner");
    return false;
}

const char *check_entry_point(Context *context, const Options *options, const Preprocessed *file, Text source,
                              const Function *entry, Text *verdicts)
{
    if (!can_check(context, options, entry))
        return NULL;
    Text order = write_order(context->arena, options, source, entry);
    for (size_t run = 0; run < MOST_RUNS; run++) {
        const char *answer = options->runner.call(options->runner.data, order.bytes, order.length), *last_try = NULL;
        Strings lines = lines_of(context, answer ? answer : "");
        if (lines.count && after(LAST(lines), "end"))
            return take_verdict(context, options, file, entry, lines, verdicts);
        FOR_EACH (i, lines)
            last_try = after(lines.items[i], "try") ? after(lines.items[i], "try") : last_try;
        if (!last_try) {
            report_error(context, entry->span, "cannot run dshade-vulkan, which checks entry points");
            report_note(context, NULL,
                        "it belongs beside dshade, and is built where there are Vulkan's headers and Jansson");
            return NULL;
        }
        add_field(&order, "fatal", last_try);
    }
    report_error(context, entry->span,
                 "too few slopes of '%s' could be compared: at %d points it crashed, or ran for over %zu seconds",
                 entry->stem, MOST_RUNS, options->check.seconds);
    report_note(context, NULL,
                "choose sizes and inputs that suit it with --range or --at, or allow more with --seconds");
    return NULL;
}
