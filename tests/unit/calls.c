// The walk of the call graph, and the summary of effects.
#include "analysis/effects.h"
#include "functions.h"
#include "modules.h"

enum { LONG_CHAIN = 200000, GRAPH_SIZE = 12 };

static Function *empty_function(const char *name)
{
    start_function(name);
    function->result = type_void(module->types);
    return function;
}

static Inst *append(Function *owner, Op op)
{
    Builder end = builder_at(module, owner->body, NULL);
    return build_inst(&end, op, NO_VALUES);
}

static void add_call(Function *caller, Function *callee)
{
    append(caller, OP_CALL)->callee = callee;
}

// The names of the functions, in the order in which the walk finishes them.
static const char *finished(const Function *root, Route route)
{
    Text names = {.arena = context->arena};
    CallWalk walk = call_walk(context->arena, route);
    FOR_STEPS (walk, root)
        if (walk.step == AT_END)
            text_add(&names, walk.function->name);
    return text_string(&names);
}

static bool is_not_b(const Function *visited)
{
    return *visited->name != 'b';
}

START_TEST(a_route_chooses_the_edges_and_the_order)
{
    Function *a = empty_function("a"), *b = empty_function("b"), *c = empty_function("c"), *d = empty_function("d");
    add_call(a, b);
    add_call(a, d);
    add_call(b, c);
    add_call(c, a);
    b->rules.substitute = empty_function("s");
    b->rules.forward = empty_function("f");
    ck_assert_str_eq(finished(a, (Route){0}), "cbda");
    ck_assert_str_eq(finished(a, (Route){.is_breadth_first = true}), "abdc");
    ck_assert_str_eq(finished(a, (Route){.edges = EDGES_WITH_RULES}), "fscbda");
    ck_assert_str_eq(finished(a, (Route){EDGES_DIFFERENTIATED, .visits = is_not_b}), "sda");

    Function *derivative = module_derivative(module, d, FORWARD_PLAIN);
    ck_assert_str_eq(finished(derivative, (Route){.edges = EDGE_PRIMAL}), "dd_fwd");
    builder_for(module, derivative);
    ck_assert_str_eq(finished(derivative, (Route){.edges = EDGE_PRIMAL}), "d_fwd");
}
END_TEST

START_TEST(a_long_chain_needs_no_stack)
{
    Function *top = empty_function("g");
    const Inst *discard = append(top, OP_DISCARD);
    for (int i = 0; i < LONG_CHAIN; i++) {
        Function *callee = top;
        top = empty_function("g");
        add_call(top, callee);
    }
    CallWalk walk = call_walk(context->arena, (Route){0});
    size_t ends = 0;
    FOR_STEPS (walk, top)
        ends += walk.step == AT_END;
    ck_assert_uint_eq(ends, LONG_CHAIN + 1);
    ck_assert_ptr_eq(effects_of(context->arena, top, EDGES_AS_WRITTEN).discard, discard);
}
END_TEST

static bool discards(const Inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == OP_DISCARD;
}

// The answers that a search remembers must hold in a graph with cycles too, in whatever order it is asked.
START_TEST(a_search_agrees_with_the_closure_of_a_random_graph)
{
    uint32_t state = (uint32_t)_i;
    Function *all[GRAPH_SIZE];
    bool leads[GRAPH_SIZE][GRAPH_SIZE] = {0}, expected[GRAPH_SIZE] = {0};
    for (int i = 0; i < GRAPH_SIZE; i++)
        all[i] = empty_function("g");
    for (int edge = 0; edge < 16; edge++) {
        uint32_t from = next_random(&state, GRAPH_SIZE), to = next_random(&state, GRAPH_SIZE);
        add_call(all[from], all[to]);
        leads[from][to] = true;
    }
    append(all[0], OP_DISCARD);
    expected[0] = true;
    for (int step = 0; step < GRAPH_SIZE * GRAPH_SIZE * GRAPH_SIZE; step++) {
        int from = step % GRAPH_SIZE, to = step / GRAPH_SIZE % GRAPH_SIZE;
        expected[from] |= leads[from][to] && expected[to];
    }
    CallSearch search = call_search(context->arena, (Route){0}, discards, NULL);
    for (int question = 0; question < 4 * GRAPH_SIZE; question++) {
        uint32_t asked = next_random(&state, GRAPH_SIZE);
        ck_assert_int_eq(is_found_in(&search, all[asked]), expected[asked]);
    }
}
END_TEST

static GlobalUse use_named(const Effects *effects, const char *name)
{
    FOR_EACH (i, effects->named)
        if (!strcmp(effects->named.items[i]->name, name))
            return use_of(effects, effects->named.items[i]);
    ck_abort_msg("'%s' is not named", name);
}

START_TEST(effects_tell_how_sure_each_write_is)
{
    const Module *read =
        read_for("f", "RWBuffer<float> loaded, stored, passed, unseen, in_rule;"
                      "void put(RWBuffer<float> to) { to[0] = 1; }"
                      "void unread() { RayQuery<0> query; unseen[0] = 1; }"
                      "DifferentialPair<float> rule(DifferentialPair<float> x) { in_rule[0] = 1; return x; }"
                      "[ForwardDerivative(rule)] float g(float x) { return WaveActiveSum(x); }"
                      "float f(float x) { stored[0] = loaded[0]; put(passed); unread(); return g(x); }");
    const Function *f = read->requested.items[0]->primal;
    Effects own = effects_of(context->arena, f, EDGES_AS_WRITTEN),
            all = effects_of(context->arena, f, EDGES_WITH_RULES);
    ck_assert(use_named(&own, "loaded").is_read && !use_named(&own, "stored").is_read);
    ck_assert_int_eq(use_named(&own, "loaded").writing, WRITTEN_NEVER);
    ck_assert_int_eq(use_named(&own, "stored").writing, WRITTEN_BY_NAME);
    ck_assert_int_eq(use_named(&own, "passed").writing, WRITTEN_UNDER_ALIAS);
    ck_assert_int_eq(use_named(&own, "unseen").writing, WRITTEN_UNSEEN);
    ck_assert_int_eq(use_named(&all, "in_rule").writing, WRITTEN_BY_NAME);
    ck_assert_uint_eq(all.named.count, own.named.count + 1);
    ck_assert(own.uses_wave && own.has_rules && own.has_unread_code && own.nameless_store);
    ck_assert(!own.barrier && !own.discard && !own.casts_bits);
}
END_TEST

Suite *unit_suite(void)
{
    Suite *suite = suite_create("calls");
    TCase *tests = add_case(suite, "graph");
    tcase_add_test(tests, a_route_chooses_the_edges_and_the_order);
    tcase_add_test(tests, a_long_chain_needs_no_stack);
    tcase_add_loop_test(tests, a_search_agrees_with_the_closure_of_a_random_graph, 0, 100);
    tcase_add_test(tests, effects_tell_how_sure_each_write_is);
    return suite;
}
