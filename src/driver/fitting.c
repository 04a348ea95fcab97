#include "driver/fitting.h"

#include <stdlib.h>

#include "base/diagnostic.h"
#include "driver/orders.h"

typedef struct Answer {
    double *values;
    bool *is_idle;
    bool has_best, has_ended;
} Answer;

Strings flags_for_fitting(Arena *arena, const Options *options)
{
    bool is_hlsl = options->preprocess.dialect.language == LANGUAGE_HLSL;
    const char *const own[] = {"-x", is_hlsl ? "hlsl" : "glsl", "--stage", "frag", "--sampler", "*=bilinear,repeat"};
    Strings flags = {0};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        PUSH(arena, flags, own[i]);
    FOR_EACH (i, options->fit_flags)
        PUSH(arena, flags, options->fit_flags.items[i]);
    return flags;
}

static Text write_order(Arena *arena, const Options *options, const Tuning *tuning)
{
    Text order = {.arena = arena};
    add_field(&order, "source", text_string(&tuning->shader));
    add_field(&order, "target", options->fit.target);
    add_field(&order, "steps", format_string(arena, "%zu", options->fit.steps));
    if (options->fit.plot)
        add_field(&order, "plot", options->fit.plot);
    if (tuning->has_y_up)
        add_field(&order, "y_up", "");
    FOR_EACH (i, tuning->numbers) {
        const TunedNumber *number = &tuning->numbers.items[i];
        add_field(&order, "number", format_string(arena, "%zu %.17g", number->name, number->value));
    }
    add_shared_fields(&order, options, flags_for_fitting(arena, options));
    return order;
}

/* A line that an interrupt cut short has no ";" after its numbers. */
static void take_best(Arena *arena, size_t count, const char *text, Answer *answer)
{
    double *values = NEW_ARRAY(arena, double, count);
    char *end = (char *)text;
    for (size_t i = 0; i < count; i++)
        values[i] = strtod(end, &end);
    answer->values = is_listed(end + (*end == ' '), ";") ? values : answer->values;
    answer->has_best = true;
}

static Answer read_answer(Context *context, const Tuning *tuning, Strings lines)
{
    size_t count = tuning->numbers.count;
    Answer answer = {.values = NEW_ARRAY(context->arena, double, count), NEW_ARRAY(context->arena, bool, count)};
    FOR_EACH (i, tuning->numbers)
        answer.values[i] = tuning->numbers.items[i].value;
    FOR_EACH (i, lines) {
        const char *line = lines.items[i], *rest;
        if ((rest = after_word(line, "best")))
            take_best(context->arena, count, rest, &answer);
        else if ((rest = after_word(line, "idle")))
            answer.is_idle[strtoul(rest, NULL, 10) % count] = true;
        else if ((rest = after_word(line, "warning")))
            report_warning(context, NULL, "%s", rest);
        else if ((rest = after_word(line, "error")))
            report_error(context, NULL, "%s", rest);
        else if (after_word(line, "end"))
            answer.has_ended = true;
        else if (has_errors(context))
            report_note(context, NULL, "%s", line);
    }
    return answer;
}

static void report_idle_names(Context *context, const Options *options, const Tuning *tuning, const bool *is_idle)
{
    bool *matters = NEW_ARRAY(context->arena, bool, tuning->names.count), any_matters = false;
    FOR_EACH (i, tuning->numbers) {
        matters[tuning->numbers.items[i].name] |= !is_idle[i];
        any_matters |= !is_idle[i];
    }
    FOR_EACH (i, tuning->names) {
        if (matters[i])
            continue;
        const TunedName *name = &tuning->names.items[i];
        (any_matters ? report_warning : report_error)(
            context, name->span, "the picture does not depend on '%s' near its value, so it cannot be fitted",
            name->name);
        report_note(context, NULL, "if it belongs to something that is hidden or out of the frame, start it in view%s",
                    options->fit.has_no_edges ? "; if it only moves an edge, drop --no-edges" : "");
    }
}

Text fit_to_picture(Context *context, const Options *options, const Preprocessed *file, const Tuning *tuning)
{
    if (!options->runner.call) {
        report_error(context, NULL, "--fit needs a device, so the library needs dshade_set_runner");
        return (Text){0};
    }
    Strings lines = run_order(context, options->runner, "dshade-fit", write_order(context->arena, options, tuning));
    Answer answer = read_answer(context, tuning, lines);
    if (!lines.count) {
        report_error(context, NULL, "cannot run dshade-fit");
        report_note(context, NULL,
                    "it belongs beside dshade, and is built where there are Vulkan's headers, Jansson and libpng");
    } else if (!answer.has_ended && !answer.has_best) {
        report_error(context, NULL, "dshade-fit was stopped, or crashed, before it had found better numbers");
    } else if (!answer.has_ended) {
        report_warning(context, NULL, "dshade-fit was stopped, or crashed; the output has its best numbers until then");
    }
    if (!has_errors(context))
        report_idle_names(context, options, tuning, answer.is_idle);
    return has_errors(context) ? (Text){0} : with_numbers(context->arena, file, tuning, answer.values);
}
