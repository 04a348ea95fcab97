#include "driver/device_check.h"

#include <stdlib.h>
#include <string.h>

#include "base/diagnostic.h"
#include "driver/orders.h"
#include "pp/lex.h"

enum { MOST_RUNS = 6 };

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
    add_shared_fields(&order, options, options->shader_flags);
    return order;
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
        if ((rest = after_word(line, "say"))) {
            text_format(verdicts, "%s\n", rest);
        } else if ((rest = after_word(line, "error"))) {
            report_error(context, entry->span, "%s", rest);
        } else if ((rest = after_word(line, "refusal"))) {
            return rest;
        } else if (after_word(line, "disagrees")) {
            note_stopped_gradients(context, options, file);
        } else if (has_errors(context) && !after_word(line, "try")) {
            report_note(context, NULL, "%s", after_word(line, "note") ? after_word(line, "note") : line);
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
        Strings lines = run_order(context, options->runner, "dshade-vulkan", order);
        const char *last_try = NULL;
        if (lines.count && after_word(LAST(lines), "end"))
            return take_verdict(context, options, file, entry, lines, verdicts);
        FOR_EACH (i, lines)
            last_try = after_word(lines.items[i], "try") ? after_word(lines.items[i], "try") : last_try;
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
