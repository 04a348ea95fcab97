#include "edges/edges.h"

#include "edges/state.h"
#include "ir/built_in_call.h"

/* Each costs a field in every probe. */
enum { MOST_OUTLETS = 64 };

static void refuse_edges(Context *context, const Edges *edges, const Span *span, const char *what, const char *way_out)
{
    report_error(context, span ? span : edges->function->span, "the edges of '%s' are not supported: %s",
                 edges->function->stem, what);
    report_note(context, NULL, "%s", way_out);
}

static bool needs_other_threads(const Inst *inst, const void *data)
{
    (void)data;
    return (has_trait(built_in_of(inst), TRAIT_USES_WAVE | TRAIT_USES_QUAD) && !is_difference_across_pixels(inst)) ||
           synchronizes(inst) || (inst->op == OP_CALL && inst->callee->unread.reach && inst->callee->uses_wave);
}

/* Whether it can be run any number of times, at any place. */
static bool is_repeatable(Edger *edger, const Edges *edges)
{
    Effects effects = effects_of(edger->arena, edger->function, EDGES_AS_WRITTEN);
    const Inst *joint = find_inst(edger->module, edger->function, EDGES_AS_WRITTEN, needs_other_threads, NULL);
    const Span *store = effects.nameless_store ? effects.nameless_store->span : NULL;
    bool stores = effects.nameless_store;
    FOR_EACH (i, effects.named) {
        Global *global = effects.named.items[i];
        GlobalUse use = use_of(&effects, global);
        if (use.writing && global->storage == STORAGE_PRIVATE)
            PUSH(edger->arena, edger->written, global);
        else if (use.writing && !stores)
            store = use.written_at;
        stores |= use.writing && global->storage != STORAGE_PRIVATE;
    }
    if (stores)
        refuse_edges(edger->module->context, edges, store, "it stores to memory",
                     "return the value, and store it in the caller");
    else if (effects.discard)
        refuse_edges(edger->module->context, edges, effects.discard->span,
                     "a pixel that it discards has no value to jump to",
                     "return a colour or a coverage there, and discard in the caller");
    else if (joint)
        refuse_edges(edger->module->context, edges, joint->span,
                     "it works with other threads, which do not search along",
                     "do that in the caller, and pass in what it gives");
    return !stores && !effects.discard && !joint;
}

/* The user's own function under another stem, for the substitute to call. */
static Function *without_edges(Edger *edger, const char *suffix)
{
    Function *copy = NEW(edger->arena, Function);
    *copy = *edger->function;
    copy->stem = intern_format(edger->module->context, "%s_%s", copy->stem, suffix);
    copy->wrt = (Globals){0};
    hold_body(copy->body);
    rewrite_body(edger->module, copy, &(Cloner){0});
    return copy;
}

/* Adds to each outlet its jump times the float that each edge's choice tests, whose slope is how the edge moves. */
static void add_jumps(Edger *edger, Builder *builder, Values found, Value *pixel, Value *side, Values before,
                      Values sums)
{
    Module *module = edger->module;
    uint32_t first = (uint32_t)edger->outlets.count;
    Inst *loop = enter_loop(builder, found.items[0]);
    Value *edge = named(edger, build_extract(builder, found.items[1], VALUES(trip_of(loop))), "edge");
    Value *position =
        build2(builder, OP_ADD, pixel, build2(builder, OP_MUL, build_part(builder, edge, first + EDGE_OFFSET), side));
    Value *choice = build_part(builder, edge, first + EDGE_CHOICE);
    Value *choices = fresh_choices(edger, builder, build_part(builder, LAST(found), first), choice);
    Values wholes = run_and_undo(edger, builder, map_get(&edger->watched, edger->function),
                                 inputs_at(edger, builder, position, VALUES(choices, real_of(edger, 0))), before);
    Value *tested = named(edger, LAST(wholes), "tested");
    for (uint32_t i = 0; i < first; i++) {
        Value *sum = sums.items[i] =
            name_value(add_carried(module, loop, sums.items[i]), edger->outlets.items[i].name, true);
        Value *swept = build_convert(builder, sum->type, build2(builder, OP_MUL, build_part(builder, edge, i), tested));
        set_next(sum, build2(builder, OP_ADD, sum, swept));
    }
    builder_leave(builder);
    FOR_EACH (i, sums)
        sums.items[i] = carried_result(sums.items[i]);
}

static Function *define_substitute(Edger *edger, const Edges *edges, Function *search)
{
    Module *module = edger->module;
    const Function *source = edger->function;
    Function *function =
        function_create(module, intern_format(module->context, "%s_with_edges", source->stem), source->result);
    function->generated = true;
    function->span = source->span;
    function->params = source->params;
    function->no_diff_result = source->no_diff_result;
    function->output.site = source->output.site;
    Builder at = builder_for(module, function), *builder = &at;
    builder->span = source->span;
    Values params = function->body->params, before = load_written(edger, builder), sums = {0};
    Value *pixel = params.items[edger->pixel];
    Value *side = build1(builder, OP_DETACH, inline_unnamed(builder, edges->side->body, params).items[0]);
    Values found = build_call(builder, search, inputs_at(edger, builder, pixel, VALUES(side)));
    named(edger, found.items[0], "edge_count");
    store_written(edger, builder, before);

    Value *clear = build2(builder, OP_ADD, pixel, build2(builder, OP_MUL, found.items[2], side));
    Values wholes = run_and_undo(edger, builder, without_edges(edger, "smooth"),
                                 inputs_at(edger, builder, clear, NO_VALUES), before);
    FOR_EACH (i, edger->outlets)
        PUSH(edger->arena, sums, outlet_in(builder, &edger->outlets.items[i], wholes));
    add_jumps(edger, builder, found, pixel, side, before, sums);

    Function *plain = without_edges(edger, "value");
    plain->no_diff = true;
    wholes = run_and_undo(edger, builder, plain, params, before);
    FOR_EACH (i, edger->outlets) {
        const Outlet *outlet = &edger->outlets.items[i];
        Value **whole = &wholes.items[outlet->whole];
        Value *value = build2(builder, OP_WITH_SLOPE, outlet_in(builder, outlet, wholes), sums.items[i]);
        *whole = outlet->path.count ? build_insert(builder, *whole, outlet->path, value) : value;
    }
    store_written(edger, builder, values_from(wholes, source->body->yields.count));
    yield_all(builder, (Values){wholes.items, source->body->yields.count, 0});
    return function;
}

static void report_edges(const Edger *edger, Text *report)
{
    uint32_t spokes = 2 * edger->axes;
    text_format(report,
                "edges of %s (%s): %zu choices in the source are watched\n"
                "  each pixel runs it %u more times, and its derivative once\n"
                "  each of its %u spokes whose ends differ runs it up to %d more times\n"
                "  each jump runs it %u more times or over, and its derivative once more\n",
                edger->function->stem, span_label(edger->arena, edger->function->span), edger->choice_count, spokes + 2,
                spokes, HALVINGS + 1, 2 * edger->axes + 3);
}

/* What the differentiated code does outside the function. */
static Effects effects_elsewhere(Edger *edger)
{
    Functions roots = module_derivatives(edger->module);
    Region *body = edger->function->body;
    edger->function->body = NULL;
    Effects effects = effects_of_all(edger->arena, roots, (Route){.edges = EDGES_AS_WRITTEN});
    edger->function->body = body;
    return effects;
}

static void add_edges_to(Module *module, Edges *edges, Text *report)
{
    Function *function = edges->function;
    const Type *point = function_input(function, edges->pixel)->type;
    Edger edger = {module,
                   module->arena,
                   function,
                   edges->pixel,
                   point,
                   point->count,
                   .held_at = table_in(module->arena),
                   .watched = {.arena = module->arena}};
    if (!is_repeatable(&edger, edges))
        return;
    Effects elsewhere = effects_elsewhere(&edger);
    find_outlets(&edger, &elsewhere);
    if (edger.outlets.count > MOST_OUTLETS) {
        refuse_edges(module->context, edges, NULL,
                     format_string(edger.arena, "it writes more than %d floats or vectors", MOST_OUTLETS),
                     "make its large arrays local, or mark them no_diff");
        return;
    }
    Function *watched = edger.outlets.count ? watch_choices(&edger) : NULL;
    if (!watched)
        return;
    define_probe(&edger, watched);
    function->rules.substitute = edges->substitute = define_substitute(&edger, edges, define_search(&edger));
    if (report)
        report_edges(&edger, report);
}

/* An edge's weight and place are constants, so a derivative of the derivative would lack their terms. */
static void refuse_second_order(Module *module, const Function *derivative)
{
    CallWalk walk = call_walk(module->arena, (Route){.edges = EDGES_DIFFERENTIATED});
    FOR_STEPS (walk, derivative) {
        const Edges *edges = walk.step == AT_START ? edges_of(module, walk.function) : NULL;
        if (edges)
            refuse_edges(module->context, edges, derivative->span,
                         "a derivative of its derivative would need their curvature",
                         "take the second derivative of a function that has no [Edges]");
    }
}

void add_edges(Module *module, Text *report)
{
    if (!module->edges.count)
        return;
    Functions derivatives = module_derivatives(module);
    CallWalk walk = call_walk(module->arena, (Route){.edges = EDGES_DIFFERENTIATED});
    FOR_EACH (i, derivatives) {
        FOR_STEPS (walk, derivatives.items[i]->primal ? derivatives.items[i]->primal : derivatives.items[i]) {
            Edges *edges = walk.step == AT_END ? edges_of(module, walk.function) : NULL;
            if (walk.step == AT_START && walk.function->primal)
                refuse_second_order(module, walk.function);
            /* Callees come first, so an inner function's edges are its own, and not counted twice. */
            if (edges && !is_opaque(walk.function))
                add_edges_to(module, edges, report);
        }
    }
}
