#include "diff/prepare/prepare.h"

#include "ir/describe.h"
#include "ir/source_form.h"

typedef struct Preparer {
    Cloner cloner;
    Differ *differ;
    Mode mode;
    VEC(Param) globals;
    Map variables;   /* by global */
    Map known_rules; /* a set: each that has been listed */
    bool differs;    /* from the user's function, by more than globals that it only reads */
} Preparer;

static bool is_threaded(const Differ *differ, const Global *global)
{
    return (global->storage == STORAGE_PRIVATE && global->written) || global->is_stored_again ||
           map_number(&differ->wrt, global);
}

static Global *stored_global(const Inst *store)
{
    const Inst *root = defined_by(place_root(store->operands.items[0]), OP_GLOBAL);
    return root && root->global->storage == STORAGE_PRIVATE ? root->global : NULL;
}

static void thread(Preparer *preparer, Global *global, Direction direction)
{
    FOR_EACH (i, preparer->globals)
        if (preparer->globals.items[i].global == global) {
            preparer->globals.items[i].direction |= direction;
            return;
        }
    PUSH(preparer->differ->scratch, preparer->globals,
         (Param){.name = global->stem, .type = global->type, .direction = direction, .global = global});
}

/* The same function, known to do nothing but give its outputs. */
static Function *without_effects(Differ *differ, const Function *function)
{
    Function *twin = NEW(differ->module->arena, Function);
    *twin = *function;
    twin->body = NULL;
    twin->uses_wave = effects_of(differ->scratch, function, EDGES_AS_WRITTEN).uses_wave;
    twin->effects = twin->uses_wave ? EFFECT_READS : 0;
    summarize_effects(twin);
    return twin;
}

/* Stands in for a callee that has been refused, so that the search for other errors can go on. */
static const Prepared *abandoned(Differ *differ, const Function *function)
{
    Prepared *prepared = NEW(differ->scratch, Prepared);
    prepared->function = without_effects(differ, function);
    prepared->function->no_diff = true;
    return prepared;
}

static const Prepared *prepare_callee(Differ *differ, const Inst *call, Mode mode)
{
    PUSH(differ->scratch, differ->calls, call);
    const Prepared *prepared = prepare(differ, call->callee, mode);
    differ->calls.count--;
    if (prepared->function)
        return prepared;
    refuse(differ, call->span,
           format_string(differ->scratch, "'%s' calls itself, and recursion is not supported", call->callee->stem),
           "write the recursion as a loop");
    return abandoned(differ, call->callee);
}

static bool is_dropped(const Preparer *preparer, const Inst *inst)
{
    if (preparer->mode == MODE_FORWARD)
        return false;
    if (inst->op == OP_CALL)
        return inst->callee->is_built_in && !inst->callee->body && (inst->callee->effects & EFFECT_WRITES);
    return inst->op == OP_STORE && !stored_global(inst);
}

static void add_rules(Preparer *preparer, Functions *rules, Functions more)
{
    FOR_EACH (i, more) {
        if (!map_number(&preparer->known_rules, more.items[i]))
            PUSH(preparer->differ->scratch, *rules, more.items[i]);
        map_put_number(&preparer->known_rules, more.items[i], 1);
    }
}

static void add_unread_call(Arena *arena, Prepared *own, const Inst *call)
{
    FOR_EACH (i, own->unread_calls)
        if (own->unread_calls.items[i]->callee == call->callee)
            return;
    PUSH(arena, own->unread_calls, call);
}

static void survey_call(Preparer *preparer, const Inst *call, Prepared *own, Map *callees)
{
    Differ *differ = preparer->differ;
    const Prepared *callee = prepare_callee(differ, call, preparer->mode);
    const Function *function = callee->function;
    map_put(callees, call->callee, callee);
    FOR_EACH (i, function->params)
        if (i >= call->callee->params.count)
            thread(preparer, function->params.items[i].global, function->params.items[i].direction);
    preparer->differs |= function != call->callee && function->name != call->callee->name &&
                         map_get(&differ->replacements, function) != call->callee;
    add_rules(preparer, &own->rules, callee->rules);
    if (function->unread.reach && call->callee->unread.reach)
        add_unread_call(differ->scratch, own, call);
    FOR_EACH (i, callee->unread_calls)
        add_unread_call(differ->scratch, own, callee->unread_calls.items[i]);
}

static void survey(Preparer *preparer, const Region *body, Prepared *own, Map *callees)
{
    FOR_NESTED (inst, body) {
        preparer->differs |= is_dropped(preparer, inst);
        if (inst->op == OP_CALL)
            survey_call(preparer, inst, own, callees);
        else if (inst->op == OP_STORE && stored_global(inst))
            thread(preparer, stored_global(inst), DIRECTION_INOUT);
        else if (inst->op == OP_DISCARD && preparer->mode == MODE_BACKWARD)
            thread(preparer, preparer->differ->discarded, DIRECTION_INOUT);
        else if (inst->op == OP_GLOBAL && is_threaded(preparer->differ, inst->global))
            thread(preparer, inst->global, DIRECTION_IN);
        else if (inst->op == OP_GLOBAL && inst->global->storage == STORAGE_PRIVATE)
            inst->global->storage = STORAGE_READ_ONLY;
    }
    FOR_EACH (i, preparer->globals)
        preparer->differs |= preparer->globals.items[i].global->written;
}

typedef struct Rewriter {
    Preparer preparer;
    const Map *callees;
} Rewriter;

static void rewrite_call(Rewriter *rewriter, const Inst *call)
{
    Cloner *cloner = &rewriter->preparer.cloner;
    const Map *variables = &rewriter->preparer.variables;
    Function *callee = ((const Prepared *)map_get(rewriter->callees, call->callee))->function;
    Values inputs = cloned_all(cloner, call->operands);
    for (size_t i = call->callee->params.count; i < callee->params.count; i++)
        PUSH(builder_scratch(cloner->builder), inputs,
             build_load(cloner->builder, map_get(variables, callee->params.items[i].global)));
    Values outputs = build_call(cloner->builder, callee, inputs);
    bind_values(cloner, call->results, outputs);
    for (size_t i = call->results.count; i < outputs.count; i++)
        build_store(cloner->builder, map_get(variables, function_output(callee, i)->global), outputs.items[i]);
}

/* A discard returns only from its own function. A loop in a caller might never end on what that leaves.
 * Where the pixel runs on as a helper, it stays in a loop that may have a derivative across pixels. */
static void stop_once_discarded(Builder *builder, const Inst *loop, Value *flag)
{
    FOR_NESTED (inst, loop->regions[0])
        if (builder->module->discards_go_on && (inst_effects(inst) & EFFECT_RULES))
            return;
    Value **goes_on = loop->regions[0]->yields.items;
    builder_enter(builder, loop->regions[0]);
    *goes_on = build2(builder, OP_AND, *goes_on, build1(builder, OP_NOT, build_load(builder, flag)));
    builder_leave(builder);
}

static void rewrite_inst(Cloner *cloner, Inst *inst)
{
    Preparer *preparer = (Preparer *)cloner;
    Module *module = cloner->builder->module;
    Value *flag = map_get(&preparer->variables, preparer->differ->discarded);
    if (is_dropped(preparer, inst)) {
        FOR_EACH (i, inst->results)
            bind_value(cloner, inst->results.items[i], zero(module, inst->results.items[i]->type));
    } else if (inst->op == OP_GLOBAL && map_get(&preparer->variables, inst->global)) {
        bind_value(cloner, inst->results.items[0], map_get(&preparer->variables, inst->global));
    } else if (inst->op == OP_DISCARD && flag) {
        build_store(cloner->builder, flag, constant_bool(module, true));
    } else if (inst->op == OP_CALL) {
        rewrite_call((Rewriter *)cloner, inst);
    } else if (inst->op == OP_LOOP && inst->counter.test == OP_LOOP && flag) {
        clone_inst(cloner, inst);
        stop_once_discarded(cloner->builder, cloner->builder->region->last, flag);
    } else {
        clone_inst(cloner, inst);
    }
}

static Value *detached_if(Builder *builder, Value *condition, Value *value)
{
    if (!condition || !type_differential(builder->module->types, value->type))
        return value;
    Value *constant_value = build1(builder, OP_DETACH, value);
    if (condition->kind == VALUE_CONSTANT)
        return constant_value;
    return add_if_result(builder->module, build_inst(builder, OP_IF, VALUES(condition)), constant_value, value);
}

/* Gives `function`, which has the parameters of `source` and then the globals, the body of `source`. */
static void rewrite(Rewriter *rewriter, const Function *source, Function *function)
{
    Preparer *preparer = &rewriter->preparer;
    Module *module = preparer->differ->module;
    const Region *body = source->body;
    Builder builder = builder_for(module, function);
    builder.scratch = arena_create_under(module->arena);
    Value *always = constant_bool(module, true);
    preparer->cloner = cloner_for(&builder);
    preparer->cloner.visit = rewrite_inst;
    FOR_EACH (i, function->body->params) {
        const Param *param = function_input(function, i);
        Value *input = function->body->params.items[i];
        if (i < body->params.count) {
            bind_unnamed(&preparer->cloner, body->params.items[i],
                         detached_if(&builder, param->no_diff ? always : NULL, input));
            continue;
        }
        map_put(&preparer->variables, param->global, build_variable(&builder, param->type, param->name));
        build_store(&builder, map_get(&preparer->variables, param->global), input);
    }
    Values yields = clone_region(&preparer->cloner, body, NO_VALUES);
    FOR_EACH (i, preparer->globals)
        if (preparer->globals.items[i].direction & DIRECTION_OUT)
            PUSH(function->body->arena, yields,
                 build_load(&builder, map_get(&preparer->variables, preparer->globals.items[i].global)));
    Value *flag = map_get(&preparer->variables, preparer->differ->discarded);
    Value *discarded = flag ? build_load(&builder, flag) : NULL;
    FOR_EACH (i, yields) {
        const Param *param = function_output(function, i);
        bool no_diff = function->no_diff || (param ? param->no_diff : function->no_diff_result);
        yields.items[i] = detached_if(&builder, no_diff ? always : discarded, yields.items[i]);
    }
    function->body->yields = yields;
    arena_destroy(builder.scratch);
    if (preparer->globals.count)
        promote_variables(module, function);
}

static Function *declare_variant(Preparer *preparer, Function *source)
{
    Differ *differ = preparer->differ;
    Function *variant = generate_function(differ, source, ""), name = *variant;
    *variant = *source;
    variant->name = name.name;
    if (!source->access.is_accessor)
        variant->output.detail = intern(differ->module->context, "primal");
    variant->generated = true;
    variant->output.has_exact_name = variant->is_method = false;
    variant->primal = NULL;
    variant->params.capacity = 0;
    variant->params.count = 0;
    FOR_EACH (i, source->params)
        PUSH(differ->module->arena, variant->params, source->params.items[i]);
    FOR_EACH (i, preparer->globals)
        PUSH(differ->module->arena, variant->params, preparer->globals.items[i]);
    variant->output.comment = format_string(differ->module->arena, "%s (%s), as its derivatives run it.", source->stem,
                                            span_label(differ->scratch, source->span));
    if (!preparer->differs)
        map_put(&differ->replacements, variant, source);
    return variant;
}

static Function *prepare_body(Differ *differ, Function *source, Mode mode, Prepared *own)
{
    Map callees = {.arena = differ->scratch};
    Rewriter rewriter = {{.differ = differ, .mode = mode, .variables = callees, .known_rules = callees}, &callees};
    Preparer *preparer = &rewriter.preparer;
    survey(preparer, source->body, own, &callees);
    own->footprint = check_accesses(differ, source, mode, &callees);
    bool has_twin = false;
    FOR_NESTED (inst, source->body)
        has_twin |= inst->op == OP_CALL && ((Prepared *)map_get(&callees, inst->callee))->function != inst->callee;
    bool is_variant = preparer->differs || preparer->globals.count || has_twin;
    Function *function = is_variant ? declare_variant(preparer, source) : source;
    /* Footprints, and the flows of the other mode, still point into the old body. */
    if (!is_variant)
        PUSH(differ->scratch, differ->held_bodies, source->body);
    rewrite(&rewriter, source, function);
    finish_function(differ, function, "preparing");
    name_by_role(differ->module, function);
    if (is_variant && !preparer->differs && !source->summarized) { /* the output will call the source in its place */
        source->effects = function->effects | EFFECT_READS;
        source->summarized = function->summarized;
    }
    return is_variant && preparer->differs ? unique_function(differ, function) : function;
}

const Prepared *prepare(Differ *differ, Function *function, Mode mode)
{
    Prepared *prepared = map_get(&differ->prepared[mode], function);
    if (prepared)
        return prepared;
    prepared = NEW(differ->scratch, Prepared);
    map_put(&differ->prepared[mode], function, prepared);
    Function *rule = function->no_diff ? NULL : rule_for(function, mode);
    if (function->primal)
        derive(differ, function);
    if (function->rules.substitute && !rule) {
        *prepared = *prepare(differ, function->rules.substitute, mode);
    } else if (function->primal && !function->body) {
        if (differ->failed)
            *prepared = *abandoned(differ, function);
    } else if (function->body && (!rule || rule == function->rules.backward)) {
        prepared->function = prepare_body(differ, function, mode, prepared);
    } else {
        bool keeps_effects = function->is_built_in || mode == MODE_FORWARD;
        prepared->function = keeps_effects ? function : without_effects(differ, function);
        if (function->is_built_in && !function->body)
            summarize_effects(function);
    }
    if (rule || function->no_diff)
        prepared->rules = (Functions){0};
    if (rule)
        PUSH(differ->scratch, prepared->rules, rule);
    return prepared;
}
