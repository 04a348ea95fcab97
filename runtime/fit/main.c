/* dshade-fit: the part of --fit that needs a device and libpng. dshade finds the numbers, and writes them back. */
#include <math.h>
#include <stdio.h>

#include "search.h"
#include "sheet.h"

static void take_field(void *data, const char *key, char *value)
{
    FitOrder *order = data;
    switch (place_among(key, "source target plot y_up steps seed flag number at")) {
    case 0: order->source = value; break;
    case 1: order->target = value; break;
    case 2: order->plot = value; break;
    case 3: order->has_y_up = true; break;
    case 4: order->steps = strtoull(value, NULL, 10); break;
    case 5: order->seed = strtoull(value, NULL, 10); break;
    case 6: MUST(PUSH(order->flags, value)); break;
    case 7: {
        size_t name = strtoull(value, &value, 10);
        MUST(PUSH(order->numbers, (Number){name, strtod(value, NULL)}));
        break;
    }
    case 8: MUST(PUSH(order->uniforms, read_placement(value, false))); break;
    default: give_up("dshade-fit is of another version than dshade");
    }
}

static void add_panel(Sheet *sheet, const char *label, Picture picture)
{
    Picture panel = sheet_add_panel(sheet, label);
    if (!panel.pixels)
        give_up("out of memory");
    draw_whole_picture(panel, picture);
}

static void draw_plot(Search *search, const char *path)
{
    Sheet sheet = {.steps = (int)search->losses.count, .curve_count = 1, .curves = {{"", search->losses.items}}};
    add_panel(&sheet, "target", search->judge.target);
    add_panel(&sheet, "start", picture_at(&search->judge, search->start));
    add_panel(&sheet, "result", picture_at(&search->judge, search->best));
    if (!sheet_write(&sheet, path))
        printf("warning the plot was not written\n");
}

int main(int argc, char **argv)
{
    static FitOrder order;
    static Search search = {.order = &order};
    if (argc != 2 || !is_same(argv[1], "--order")) {
        fputs("dshade-fit is run by dshade, for --fit\n", stderr);
        return DSHADE_WRONG_CALL;
    }
    catch_interrupts();
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    puts("start");
    read_fields(take_field, &order);
    if (!order.source || !order.target || !order.numbers.count)
        give_up("the order is not dshade's");
    Fault fault;
    Judge *judge = &search.judge;
    judge->has_y_up = order.has_y_up;
    judge->target = picture_read(order.target, &fault);
    if (!judge->target.pixels)
        give_up("cannot read '%s' as a PNG picture: %s", order.target, fault.text);
    judge->painter = open_painter(&order, (size_t)judge->target.width, (size_t)judge->target.height);
    show_start(&judge->painter);
    run_search(&search);
    show_result(&search);
    for (size_t i = 0; i < search.count; i++)
        if (!search.has_slope[i] && search.losses.count > 1)
            printf("idle %zu\n", i);
    if (order.plot)
        draw_plot(&search, order.plot);
    end_process();
}
