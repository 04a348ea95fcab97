#include "order.h"

#include <stdarg.h>
#include <stdio.h>

#include "process.h"

void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("error ", stdout);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    end_process();
}

void *must_allocate(size_t count, size_t size)
{
    void *memory = allocate(count, size);
    MUST(memory);
    return memory;
}

static void add_placement(Order *order, bool is_range, char *text)
{
    char *equals = strchr(text, '=');
    if (!equals)
        give_up("the order is not dshade's");
    Placement placement = {text, .is_range = is_range};
    for (char *end = equals; *end;)
        MUST(PUSH(placement.numbers, strtod(end + 1, &end)));
    *equals = 0;
    MUST(PUSH(order->placements, placement));
}

static void take_field(Order *order, const char *key, char *value)
{
    switch (place_among(key, "entry path source points seconds seed flag fatal at range")) {
    case 0: order->entry = value; break;
    case 1: order->path = value; break;
    case 2: order->source = value; break;
    case 3: order->points = strtoull(value, NULL, 10); break;
    case 4: order->seconds = strtoull(value, NULL, 10); break;
    case 5: order->seed = strtoull(value, NULL, 10); break;
    case 6: MUST(PUSH(order->flags, value)); break;
    case 7: MUST(PUSH(order->fatal, value)); break;
    case 8: add_placement(order, false, value); break;
    case 9: add_placement(order, true, value); break;
    default: give_up("dshade-vulkan is of another version than dshade");
    }
}

Order read_order(void)
{
    VEC(char) text = {0};
    do {
        MUST(RESERVE(text, text.count + BUFSIZ + 2));
        text.count += fread(text.items + text.count, 1, BUFSIZ, stdin);
    } while (!feof(stdin) && !ferror(stdin));
    memset(text.items + text.count, 0, 2);
    Order order = {0};
    for (char *key = text.items, *value; key < text.items + text.count; key = value) {
        value = key + strlen(key) + 1;
        size_t length = strlen(value);
        take_field(&order, key, value);
        value += length + 1;
    }
    if (!order.entry || !order.path)
        give_up("the order is not dshade's");
    return order;
}

bool attempt(const Order *order, size_t seconds, const char *format, ...)
{
    char name[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    FOR_EACH (i, order->fatal)
        if (is_same(order->fatal.items[i], name))
            return false;
    printf("try %s\n", name);
    fflush(stdout);
    set_deadline(seconds);
    return true;
}
