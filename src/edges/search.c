/* Finds a pixel's edges. A spoke goes from its centre to the middle of one of its sides, and is searched for one jump.
 * Offsets and slopes are in units of the pixel's side. */
#include "edges/state.h"

/* A change that shrinks this much with its bracket is no jump. */
enum { SHRINKING = 64 };

/* The function in hand, which has the pixel's side and the probe of its centre. */
typedef struct Searcher {
    Edger *edger;
    Builder builder;
    Value *pixel, *side, *centre;
} Searcher;

/* The two ends of a part of a spoke, from 0 at the centre to 1. */
typedef struct Bracket {
    Value *inner_at, *outer_at, *inner, *outer;
} Bracket;

static Value *position_at(Searcher *searcher, Value *offset)
{
    Builder *builder = &searcher->builder;
    return build2(builder, OP_ADD, searcher->pixel, build2(builder, OP_MUL, offset, searcher->side));
}

static Value *probe_at(Searcher *searcher, Value *offset, Value *wanted, const char *name)
{
    Value *position = position_at(searcher, offset);
    return named(searcher->edger, build_probe(searcher->edger, &searcher->builder, position, searcher->centre, wanted),
                 name);
}

static Value *compare(Searcher *searcher, Op op, Value *a, Value *b, uint32_t field)
{
    Builder *builder = &searcher->builder;
    return build2(builder, op, choices_of(searcher->edger, builder, a, field),
                  choices_of(searcher->edger, builder, b, field));
}

static Value *change_of(Searcher *searcher, Value *a, Value *b)
{
    return build_change(searcher->edger, &searcher->builder, a, b);
}

/* A point with `length` on that axis, and 0 on the others. */
static Value *along_axis(Searcher *searcher, Value *axis, Value *length)
{
    Edger *edger = searcher->edger;
    Builder *builder = &searcher->builder;
    Value *lanes[3];
    for (uint32_t i = 0; i < edger->axes; i++)
        lanes[i] = build3(builder, OP_SELECT, build2(builder, OP_EQUAL, axis, constant_int(edger->module, i)), length,
                          real_of(edger, 0));
    return edger->axes == 1 ? length : build_construct(builder, edger->point, (Values){lanes, edger->axes, 0});
}

/* Where both halves have a change of path, as with a ray marcher's count of steps, the values decide. */
static Bracket bisect(Searcher *searcher, Value *spoke, Value *end, Value *least)
{
    Edger *edger = searcher->edger;
    Builder *builder = &searcher->builder;
    Module *module = edger->module;
    add_note(builder, "Close in on the jump. A change that shrinks with the bracket is none.");
    Inst *loop = enter_loop(builder, constant_int(module, HALVINGS));
    Bracket was = {named(edger, add_carried(module, loop, real_of(edger, 0)), "inner_at"),
                   named(edger, add_carried(module, loop, real_of(edger, 1)), "outer_at"),
                   named(edger, add_carried(module, loop, searcher->centre), "inner"),
                   named(edger, add_carried(module, loop, end), "outer")};
    Value *at = build2(builder, OP_MUL, real_of(edger, 0.5), build2(builder, OP_ADD, was.inner_at, was.outer_at));
    Value *middle = probe_at(searcher, build2(builder, OP_MUL, named(edger, at, "middle_at"), spoke), NULL, "middle");
    Value *changes_more =
        build2(builder, OP_GREATER, change_of(searcher, was.inner, middle), change_of(searcher, middle, was.outer));
    Value *is_inside =
        build2(builder, OP_AND, compare(searcher, OP_NOT_EQUAL, was.inner, middle, CHOICES_PATH),
               build2(builder, OP_OR, compare(searcher, OP_EQUAL, middle, was.outer, CHOICES_PATH), changes_more));
    Inst *branch = build_inst(builder, OP_IF, VALUES(named(edger, is_inside, "is_in_inner_half")));
    Bracket next = {add_if_result(module, branch, was.inner_at, at), add_if_result(module, branch, at, was.outer_at),
                    add_if_result(module, branch, was.inner, middle), add_if_result(module, branch, middle, was.outer)};
    set_next(was.inner_at, next.inner_at);
    set_next(was.outer_at, next.outer_at);
    set_next(was.inner, next.inner);
    set_next(was.outer, next.outer);
    go_on_while(builder, loop, build2(builder, OP_GREATER, change_of(searcher, next.inner, next.outer), least));
    return (Bracket){carried_result(was.inner_at), carried_result(was.outer_at), carried_result(was.inner),
                     carried_result(was.outer)};
}

/* The last one that both ends come to by the same path. */
static Value *find_choice(Searcher *searcher, Bracket bracket, Value *spoke)
{
    Edger *edger = searcher->edger;
    Builder *builder = &searcher->builder;
    Module *module = edger->module;
    add_note(builder, "Find the first choice that the two sides make differently.");
    Value *count = compare(searcher, OP_MIN, bracket.inner, bracket.outer, CHOICES_COUNT);
    Value *last = build2(builder, OP_SUB, count, constant_int(module, 1)); /* the likeliest, where it ends the run */
    Inst *loop = enter_loop(builder, NULL);
    Value *first = named(edger, add_carried(module, loop, constant_int(module, 0)), "choice");
    Value *end = named(edger, add_carried(module, loop, count), "too_late");
    Value *guess = named(edger, add_carried(module, loop, last), "guess");
    Value *inner = probe_at(searcher, build2(builder, OP_MUL, bracket.inner_at, spoke), guess, "at_inner");
    Value *outer = probe_at(searcher, build2(builder, OP_MUL, bracket.outer_at, spoke), guess, "at_outer");
    Inst *branch = build_inst(builder, OP_IF, VALUES(compare(searcher, OP_EQUAL, inner, outer, CHOICES_PATH_BEFORE)));
    set_next(first, add_if_result(module, branch, guess, first));
    set_next(end, add_if_result(module, branch, end, guess));
    set_next(guess, build2(builder, OP_DIV, build2(builder, OP_ADD, carried_next(first), carried_next(end)),
                           constant_int(module, 2)));
    go_on_while(builder, loop,
                build2(builder, OP_GREATER, build2(builder, OP_SUB, carried_next(end), carried_next(first)),
                       constant_int(module, 1)));
    return carried_result(first);
}

/* Replaces each lane of `slope` by a difference, unless the stride crosses an earlier choice. Gives whether it replaced
 * all. */
static Value *measure_slope(Searcher *searcher, Value *offset, Value *choice, Value *base, Value *stride, Value **slope)
{
    Edger *edger = searcher->edger;
    Builder *builder = &searcher->builder;
    Module *module = edger->module;
    Inst *loop = enter_loop(builder, constant_int(module, edger->axes));
    Value *lanes = named(edger, add_carried(module, loop, *slope), "slope");
    Value *is_whole = named(edger, add_carried(module, loop, constant_bool(module, true)), "has_all_axes");
    Value *unit = named(edger, along_axis(searcher, named(edger, trip_of(loop), "axis"), real_of(edger, 1)), "unit");
    Value *moved = build2(builder, OP_ADD, offset, build2(builder, OP_MUL, stride, unit));
    Value *beside = probe_at(searcher, moved, choice, "beside");
    /* Far from 0, the two positions are rounded by a good part of the stride. */
    Value *apart = build2(builder, OP_SUB, position_at(searcher, moved), position_at(searcher, offset));
    Value *run = named(edger, total_of(builder, build2(builder, OP_DIV, apart, searcher->side)), "run");
    Value *rise = build2(builder, OP_SUB, tested_in(edger, builder, beside), tested_in(edger, builder, base));
    Value *is_valid = build2(builder, OP_AND, compare(searcher, OP_EQUAL, beside, base, CHOICES_PATH_BEFORE),
                             build2(builder, OP_NOT_EQUAL, run, real_of(edger, 0)));
    Value *others = build2(builder, OP_MUL, lanes, build2(builder, OP_SUB, real_of(edger, 1), unit));
    Value *measured =
        build2(builder, OP_ADD, others, build2(builder, OP_MUL, build2(builder, OP_DIV, rise, run), unit));
    set_next(lanes, build3(builder, OP_SELECT, named(edger, is_valid, "is_same_choice"), measured, lanes));
    set_next(is_whole, build2(builder, OP_AND, is_whole, is_valid));
    builder_leave(builder);
    *slope = carried_result(lanes);
    return carried_result(is_whole);
}

/* Of the choice's float. A long stride suffers less from rounding, but a ray marcher's distance bends within one. */
static Value *find_slope(Searcher *searcher, Value *offset, Value *choice)
{
    enum { STRIDES = 4 };
    Edger *edger = searcher->edger;
    Builder *builder = &searcher->builder;
    Module *module = edger->module;
    add_note(builder, "Measure the slope of the float that it tests, by shorter strides until two agree.");
    Value *base = probe_at(searcher, offset, choice, "at_edge");
    Inst *loop = enter_loop(builder, constant_int(module, STRIDES));
    Value *last = named(edger, add_carried(module, loop, zero(module, edger->point)), "last_slope"), *slope = last;
    Value *stride = named(edger, add_carried(module, loop, real_of(edger, 1.0 / 32)), "stride");
    Value *is_whole = measure_slope(searcher, offset, choice, base, stride, &slope);
    Value *change = add_size(builder, NULL, build2(builder, OP_SUB, slope, last));
    Value *bound = build2(builder, OP_MUL, real_of(edger, 0.02), add_size(builder, NULL, slope));
    Value *is_settled = build2(builder, OP_AND, is_whole, build2(builder, OP_LESS_EQUAL, change, bound));
    set_next(last, slope);
    set_next(stride, build2(builder, OP_MUL, real_of(edger, -0.25), stride));
    go_on_while(builder, loop, build1(builder, OP_NOT, named(edger, is_settled, "is_settled")));
    return carried_result(last);
}

static void declare_edge(Edger *edger)
{
    Fields fields = {0};
    FOR_EACH (i, edger->outlets)
        PUSH(edger->arena, fields,
             field_of(edger, format_string(edger->arena, "%s_weight", edger->outlets.items[i].name),
                      edger->probe_type->fields[i].type));
    PUSH(edger->arena, fields, field_of(edger, "is_found", scalar_of(edger, SCALAR_BOOL)));
    PUSH(edger->arena, fields, field_of(edger, "along_spoke", scalar_of(edger, SCALAR_FLOAT)));
    PUSH(edger->arena, fields, field_of(edger, "offset", edger->point));
    PUSH(edger->arena, fields, field_of(edger, "choice", scalar_of(edger, SCALAR_INT)));
    edger->edge_type = generated_type(edger, "Edge", fields.items, fields.count);
}

/* An edge crosses spokes of each axis in proportion to its normal's part along that axis. Dividing by the sum of the
 * slopes makes those crossings add up to the area that it sweeps. */
static Value *weigh_edge(Searcher *searcher, Bracket bracket, Value *spoke)
{
    Edger *edger = searcher->edger;
    Builder *builder = &searcher->builder;
    Value *offset = named(edger, build2(builder, OP_MUL, bracket.inner_at, spoke), "offset");
    Value *choice = find_choice(searcher, bracket, spoke), *slope = find_slope(searcher, offset, choice);
    Value *steepness = named(edger, add_size(builder, NULL, slope), "steepness");
    Value *outward = build1(builder, OP_SIGN, total_of(builder, build2(builder, OP_MUL, slope, spoke)));
    Value *scale = named(edger, build2(builder, OP_DIV, outward, steepness), "scale");
    Values parts = {0};
    for (uint32_t i = 0; i < edger->outlets.count; i++) {
        Value *jump =
            build2(builder, OP_SUB, build_part(builder, bracket.outer, i), build_part(builder, bracket.inner, i));
        PUSH(edger->arena, parts, build2(builder, OP_MUL, scale, jump));
    }
    Value *rest[] = {build2(builder, OP_GREATER, steepness, real_of(edger, 0)), bracket.inner_at, offset, choice};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        PUSH(edger->arena, parts, rest[i]);
    return build_construct(builder, edger->edge_type, parts);
}

static Function *define_spoke_search(Edger *edger)
{
    Searcher searcher = {.edger = edger};
    Builder *builder = &searcher.builder;
    Param more[] = {param_of(edger, "side", edger->point, DIRECTION_IN),
                    param_of(edger, "spoke", edger->point, DIRECTION_IN),
                    param_of(edger, "at_centre", edger->probe_type, DIRECTION_IN)};
    Function *function = open_helper(edger, builder, "edge_on_spoke", edger->edge_type, more, COUNT_OF(more));
    function->output.comment = "Finds the largest jump from the pixel's centre to the end of `spoke`.";
    Value *const *own = &LAST(function->body->params) - (COUNT_OF(more) - 1), *spoke = own[1];
    searcher.pixel = function->body->params.items[edger->pixel];
    searcher.side = own[0];
    searcher.centre = own[2];
    Value *end = probe_at(&searcher, spoke, NULL, "at_end");
    Value *least = build2(builder, OP_DIV, change_of(&searcher, searcher.centre, end), real_of(edger, SHRINKING));
    Bracket bracket = bisect(&searcher, spoke, end, named(edger, least, "least_jump"));
    Inst *branch =
        enter_if(builder, build2(builder, OP_GREATER, change_of(&searcher, bracket.inner, bracket.outer), least));
    Value *edge = weigh_edge(&searcher, bracket, spoke);
    builder_leave(builder);
    yield_all(builder,
              VALUES(named(edger, add_if_result(edger->module, branch, edge, zero(edger->module, edger->edge_type)),
                           "edge")));
    return function;
}

/* Spokes are numbered from 0, two for each axis. */
static Value *spoke_numbered(Searcher *searcher, Value *number)
{
    Edger *edger = searcher->edger;
    Builder *builder = &searcher->builder;
    Value *two = constant_int(edger->module, 2);
    named(edger, number, "number");
    Value *is_even = build2(builder, OP_EQUAL, build2(builder, OP_REM, number, two), constant_int(edger->module, 0));
    Value *length = build3(builder, OP_SELECT, is_even, real_of(edger, 0.5), real_of(edger, -0.5));
    return named(
        edger,
        along_axis(searcher, named(edger, build2(builder, OP_DIV, number, two), "axis"), named(edger, length, "reach")),
        "spoke");
}

/* An iteration that stops a trip later makes a tiny jump, and a ray marcher has those all over. They are left out where
 * the values along the axis lie on a line, to within a step of an 8-bit picture. */
static Value *is_only_converging(Searcher *searcher, Value *const ends[2])
{
    Edger *edger = searcher->edger;
    Builder *builder = &searcher->builder;
    Value *bend = NULL, *size = NULL;
    for (uint32_t i = 0; i < edger->outlets.count; i++) {
        if (!edger->outlets.items[i].is_seen)
            continue;
        Value *middle = build_part(builder, searcher->centre, i);
        Value *sum = build2(builder, OP_ADD, build_part(builder, ends[0], i), build_part(builder, ends[1], i));
        bend =
            add_size(builder, bend, build2(builder, OP_SUB, sum, build2(builder, OP_MUL, real_of(edger, 2), middle)));
        size = add_size(builder, size, middle);
    }
    Value *counts_differ =
        build2(builder, OP_OR, compare(searcher, OP_NOT_EQUAL, ends[0], searcher->centre, CHOICES_COUNT),
               compare(searcher, OP_NOT_EQUAL, ends[1], searcher->centre, CHOICES_COUNT));
    Value *is_straight = build2(builder, OP_LESS, bend, build2(builder, OP_DIV, size, real_of(edger, 256)));
    return named(edger, build2(builder, OP_AND, counts_differ, is_straight), "is_only_converging");
}

/* A list of the spokes to search, as octal digits from 1 on. Each thread then goes through its own list, so the threads
 * of a wave search together though their spokes differ. */
static Value *list_spokes(Searcher *searcher)
{
    static const char *const names[] = {"after_x", "before_x", "after_y", "before_y", "after_z", "before_z"};
    Edger *edger = searcher->edger;
    Builder *builder = &searcher->builder;
    Module *module = edger->module;
    add_note(builder, "List, as octal digits, the spokes whose ends differ in their choices and in their values.");
    Value *list = constant_int(module, 0);
    for (int first = 0; first < 2 * (int)edger->axes; first += 2) {
        Value *ends[2];
        for (int i = 0; i < 2; i++)
            ends[i] =
                probe_at(searcher, spoke_numbered(searcher, constant_int(module, first + i)), NULL, names[first + i]);
        Value *matters = edger->has_open_loop ? build1(builder, OP_NOT, is_only_converging(searcher, ends))
                                              : constant_bool(module, true);
        for (int i = 0; i < 2; i++) {
            Value *differs =
                build2(builder, OP_AND, compare(searcher, OP_NOT_EQUAL, searcher->centre, ends[i], CHOICES_PATH),
                       build2(builder, OP_GREATER, change_of(searcher, searcher->centre, ends[i]), real_of(edger, 0)));
            Value *longer = build2(builder, OP_ADD, build2(builder, OP_MUL, constant_int(module, 8), list),
                                   constant_int(module, first + i + 1));
            list = named(edger, build3(builder, OP_SELECT, build2(builder, OP_AND, matters, differs), longer, list),
                         "spokes");
        }
    }
    return list;
}

/* What the search has so far. */
enum { FOUND_COUNT, FOUND_EDGES, FOUND_CLEAR, FOUND_NEAREST, FOUND_PARTS };

/* A slope may grow like 1 / sqrt(distance) toward an edge. Over the nearest quarter of a pixel, its mean is then its
 * value at a sixteenth. */
static void record_edge(Searcher *searcher, Value *edge, Value *spoke, Value **found)
{
    Edger *edger = searcher->edger;
    Builder *builder = &searcher->builder;
    uint32_t first = (uint32_t)edger->outlets.count;
    Value *at = build_part(builder, edge, first + EDGE_DISTANCE);
    Inst *branch = enter_if(builder, build_part(builder, edge, first + EDGE_IS_FOUND));
    Value *next[FOUND_PARTS] = {
        [FOUND_EDGES] = build_insert(builder, found[FOUND_EDGES], VALUES(found[FOUND_COUNT]), edge),
        [FOUND_COUNT] = build2(builder, OP_ADD, found[FOUND_COUNT], constant_int(edger->module, 1))};
    Value *clear = build2(builder, OP_MUL, build2(builder, OP_SUB, at, real_of(edger, 0.125)), spoke);
    next[FOUND_CLEAR] =
        build3(builder, OP_SELECT, build2(builder, OP_LESS, at, found[FOUND_NEAREST]), clear, found[FOUND_CLEAR]);
    next[FOUND_NEAREST] = build2(builder, OP_MIN, at, found[FOUND_NEAREST]);
    builder_leave(builder);
    for (int i = 0; i < FOUND_PARTS; i++)
        set_next(found[i], add_if_result(edger->module, branch, next[i], found[i]));
}

Function *define_search(Edger *edger)
{
    static const char *const names[] = {"edge_count", "edges", "clear_of_edges", "nearest"};
    Module *module = edger->module;
    declare_edge(edger);
    Function *on_spoke = define_spoke_search(edger);
    const Type *edges = type_array(module->types, edger->edge_type, 2 * edger->axes);
    Searcher searcher = {.edger = edger};
    Builder *builder = &searcher.builder;
    Param more[] = {param_of(edger, "side", edger->point, DIRECTION_IN),
                    param_of(edger, names[FOUND_EDGES], edges, DIRECTION_OUT),
                    param_of(edger, names[FOUND_CLEAR], edger->point, DIRECTION_OUT),
                    param_of(edger, "at_centre", edger->probe_type, DIRECTION_OUT)};
    Function *function = open_helper(edger, builder, "find_edges", scalar_of(edger, SCALAR_INT), more, COUNT_OF(more));
    function->output.comment =
        "Counts and lists the pixel's edges, and gives an offset that is not too near any of them.";
    searcher.pixel = function->body->params.items[edger->pixel];
    searcher.side = LAST(function->body->params);
    searcher.centre = named(edger, build_probe(edger, builder, searcher.pixel, NULL, NULL), "at_centre");
    Value *list = list_spokes(&searcher), *none = constant_int(module, 0), *eight = constant_int(module, 8);
    Value *firsts[FOUND_PARTS] = {none, undefined(module, edges), zero(module, edger->point), real_of(edger, 0.5)};

    Inst *branch = enter_if(builder, build2(builder, OP_NOT_EQUAL, list, none)), *loop = enter_loop(builder, NULL);
    Value *found[FOUND_PARTS];
    for (int i = 0; i < FOUND_PARTS; i++)
        found[i] = named(edger, add_carried(module, loop, firsts[i]), names[i]);
    list = named(edger, add_carried(module, loop, list), "spokes");
    Value *spoke = spoke_numbered(
        &searcher, build2(builder, OP_SUB, build2(builder, OP_REM, list, eight), constant_int(module, 1)));
    Values inputs = inputs_at(edger, builder, searcher.pixel, VALUES(searcher.side, spoke, searcher.centre));
    record_edge(&searcher, named(edger, build_call(builder, on_spoke, inputs).items[0], "edge"), spoke, found);
    set_next(list, build2(builder, OP_DIV, list, eight));
    go_on_while(builder, loop, build2(builder, OP_NOT_EQUAL, carried_next(list), none));
    builder_leave(builder);
    for (int i = 0; i < FOUND_NEAREST; i++)
        found[i] = add_if_result(module, branch, carried_result(found[i]), firsts[i]);
    yield_all(builder, VALUES(found[FOUND_COUNT], found[FOUND_EDGES], found[FOUND_CLEAR], searcher.centre));
    return function;
}
