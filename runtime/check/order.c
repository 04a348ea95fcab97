#include "order.h"

#include <stdarg.h>
#include <stdio.h>

static void take_field(void *data, const char *key, char *value)
{
    Order *order = data;
    switch (place_among(key, "entry path source points seconds seed flag fatal at range")) {
    case 0: order->entry = value; break;
    case 1: order->path = value; break;
    case 2: order->source = value; break;
    case 3: order->points = strtoull(value, NULL, 10); break;
    case 4: order->seconds = strtoull(value, NULL, 10); break;
    case 5: order->seed = strtoull(value, NULL, 10); break;
    case 6: MUST(PUSH(order->flags, value)); break;
    case 7: MUST(PUSH(order->fatal, value)); break;
    case 8: MUST(PUSH(order->placements, read_placement(value, false))); break;
    case 9: MUST(PUSH(order->placements, read_placement(value, true))); break;
    default: give_up("dshade-vulkan is of another version than dshade");
    }
}

Order read_order(void)
{
    Order order = {0};
    read_fields(take_field, &order);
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
