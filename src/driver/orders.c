#include "driver/orders.h"

#include <string.h>

void add_field(Text *order, const char *key, const char *value)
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

void add_shared_fields(Text *order, const Options *options, Strings flags)
{
    add_field(order, "seed", format_string(order->arena, "%llu", (unsigned long long)options->check.seed));
    FOR_EACH (i, flags)
        add_field(order, "flag", flags.items[i]);
    FOR_EACH (i, options->check.placements)
        add_placement(order, &options->check.placements.items[i]);
}

Strings run_order(Context *context, Runner runner, const char *program, Text order)
{
    const char *text = runner.call(runner.data, program, order.bytes, order.length);
    Strings lines = {0};
    for (size_t length; text && *text; text += length + (text[length] != 0))
        PUSH(context->arena, lines, intern_bytes(context, text, length = strcspn(text, "\n")));
    return lines;
}

const char *after_word(const char *line, const char *word)
{
    size_t length = strlen(word);
    return strncmp(line, word, length) != 0 || (line[length] && line[length] != ' ')
               ? NULL
               : line + length + (line[length] != 0);
}
