/* Copies a function, and each helper that makes a choice, so that they note their choices as they run.
 *
 * A kink such as `max` counts as a choice too. It makes no jump, but a later test of its result may, and that result
 * has a slope on only one side: `sqrt(max(h, 0.0)) > 0.0` must be put down to h. */
#include "edges/state.h"
#include "ir/built_in_call.h"
#include "ir/source_form.h"

typedef struct Watcher {
    Cloner cloner;
    Edger *edger;
    Value *choices, *tested; /* VARIABLEs */
} Watcher;

bool is_opaque(const Function *function)
{
    return !function->body || function->is_built_in || function->no_diff || function->rules.forward ||
           function->rules.backward || function->rules.substitute;
}

static void define_note(Edger *edger)
{
    enum { HASH_FACTOR = 16777619 }; /* being odd, it keeps two paths apart that differ in one outcome */
    Module *module = edger->module;
    const Type *word = scalar_of(edger, SCALAR_UINT);
    Function *note = edger->note =
        function_create(module, intern(module->context, "note_choice"), scalar_of(edger, SCALAR_BOOL));
    note->generated = true;
    note->output.comment = "Adds an outcome to the hash of the path, and tells whether this choice is the wanted one.";
    PUSH(edger->arena, note->params, param_of(edger, "choices", edger->choices_type, DIRECTION_INOUT));
    PUSH(edger->arena, note->params, param_of(edger, "outcome", scalar_of(edger, SCALAR_INT), DIRECTION_IN));
    Builder at = builder_for(module, note), *builder = &at;
    Value *choices = note->body->params.items[0], *outcome = build_convert(builder, word, note->body->params.items[1]);
    Value *count = build_part(builder, choices, CHOICES_COUNT), *path = build_part(builder, choices, CHOICES_PATH);
    Value *is_wanted =
        named(edger, build2(builder, OP_EQUAL, count, build_part(builder, choices, CHOICES_WANTED)), "is_wanted");
    choices = with_part(builder, choices, CHOICES_PATH_BEFORE,
                        build3(builder, OP_SELECT, is_wanted, path, build_part(builder, choices, CHOICES_PATH_BEFORE)));
    path = build2(builder, OP_MUL, path, constant(module, word, HASH_FACTOR));
    choices = with_part(builder, choices, CHOICES_PATH, build2(builder, OP_ADD, path, outcome));
    choices = with_part(builder, choices, CHOICES_COUNT, build2(builder, OP_ADD, count, constant_int(module, 1)));
    yield_all(builder, VALUES(is_wanted, choices));
}

static void note_choice(Watcher *watcher, Value *tested, Value *outcome)
{
    Edger *edger = watcher->edger;
    Builder *builder = watcher->cloner.builder;
    for (uint32_t i = 0; tested->type->kind != TYPE_SCALAR && i < tested->type->count; i++) {
        Value *lane_outcome = build_part(builder, outcome, i);
        note_choice(watcher, build_part(builder, tested, i), lane_outcome);
    }
    if (tested->type->kind != TYPE_SCALAR || constant_of(tested))
        return;
    edger->choice_count++;
    outcome = build_convert(builder, scalar_of(edger, SCALAR_INT), outcome);
    Values outputs = build_call(builder, edger->note, VALUES(build_load(builder, watcher->choices), outcome));
    build_store(builder, watcher->choices, outputs.items[1]);
    tested = build_convert(builder, watcher->tested->type, tested);
    build_store(builder, watcher->tested,
                build3(builder, OP_SELECT, named(edger, outputs.items[0], "is_wanted"), tested,
                       build_load(builder, watcher->tested)));
}

static void note_order(Watcher *watcher, Value *a, Value *b)
{
    Builder *builder = watcher->cloner.builder;
    Value *is_less = build2(builder, OP_LESS, a, b);
    note_choice(watcher, build2(builder, OP_SUB, a, b), is_less);
}

static void note_rounding(Watcher *watcher, Op rounding, Value *tested)
{
    note_choice(watcher, tested, build1(watcher->cloner.builder, rounding, tested));
}

/* What is under the root in `refract`. */
static Value *refraction_test(Builder *builder, Value *const *x)
{
    Value *one = constant(builder->module, x[2]->type, 1), *cosine = build2(builder, OP_DOT, x[0], x[1]);
    Value *sine_squared = build2(builder, OP_SUB, one, build2(builder, OP_MUL, cosine, cosine));
    return build2(builder, OP_SUB, one, build2(builder, OP_MUL, build2(builder, OP_MUL, x[2], x[2]), sine_squared));
}

static bool is_choice(const Inst *inst)
{
    if (!inst->operands.count || !type_is_float(inst->operands.items[0]->type))
        return false;
    switch (inst->op) {
    case OP_CONVERT: return !type_is_float(inst->results.items[0]->type) && !type_is_bool(inst->results.items[0]->type);
    /* clang-format off */
    case OP_LESS: case OP_LESS_EQUAL: case OP_GREATER: case OP_GREATER_EQUAL: case OP_STEP: case OP_SIGN: case OP_FLOOR:
    case OP_CEIL: case OP_TRUNC: case OP_ROUND: case OP_ROUND_EVEN: case OP_FRAC: case OP_MOD: case OP_FMOD:
    case OP_ATAN2: case OP_FACEFORWARD: case OP_REFRACT: case OP_MIN: case OP_MAX: case OP_CLAMP: case OP_SATURATE:
    case OP_SMOOTHSTEP: return true;
    /* clang-format on */
    default: return false;
    }
}

static void note_choices_of(Watcher *watcher, Op op, Values operands, Value *result)
{
    Builder *builder = watcher->cloner.builder;
    Value *const *x = operands.items;
    Value *nothing = zero(builder->module, x[0]->type);
    Value *none = zero(builder->module, type_scalar(builder->module->types, x[0]->type->scalar));
    switch (op) {
    case OP_FRAC: note_rounding(watcher, OP_FLOOR, x[0]); break;
    case OP_MOD: note_rounding(watcher, OP_FLOOR, build2(builder, OP_DIV, x[0], x[1])); break;
    case OP_FMOD: note_rounding(watcher, OP_TRUNC, build2(builder, OP_DIV, x[0], x[1])); break;
    case OP_ATAN2: note_order(watcher, x[0], nothing); break;
    case OP_FACEFORWARD: note_order(watcher, build2(builder, OP_DOT, x[1], x[2]), none); break;
    case OP_REFRACT: note_order(watcher, refraction_test(builder, x), none); break;
    case OP_MIN:
    case OP_MAX: note_order(watcher, x[0], x[1]); break;
    case OP_SATURATE:
    case OP_CLAMP:
        note_order(watcher, x[0], op == OP_CLAMP ? x[1] : nothing);
        note_order(watcher, x[0], op == OP_CLAMP ? x[2] : constant(builder->module, x[0]->type, 1));
        break;
    case OP_SMOOTHSTEP:
        note_order(watcher, x[2], x[0]);
        note_order(watcher, x[2], x[1]);
        break;
    default: note_choice(watcher, operands.count == 2 ? build2(builder, OP_SUB, x[0], x[1]) : x[0], result); break;
    }
}

/* Every probe takes what the run at the pixel's centre got here last. */
static void hold_difference(Watcher *watcher, const Inst *inst, Values operands)
{
    Builder *builder = watcher->cloner.builder;
    uint32_t field = (uint32_t)table_number(&watcher->edger->held_at, inst->serial);
    Value *choices = build_load(builder, watcher->choices);
    FOR_EACH (i, operands)
        operands.items[i] = build1(builder, OP_DETACH, operands.items[i]);
    enter_if(builder, build_part(builder, choices, CHOICES_FIXED));
    Value *own = build_call(builder, inst->callee, operands).items[0];
    build_store(builder, watcher->choices, with_part(builder, choices, field, own));
    builder_leave(builder);
    bind_value(&watcher->cloner, inst->results.items[0],
               build_part(builder, build_load(builder, watcher->choices), field));
}

static void watch_inst(Cloner *cloner, Inst *inst)
{
    Watcher *watcher = (Watcher *)cloner;
    Builder *builder = cloner->builder;
    Values operands = cloned_all(cloner, inst->operands), texel = sample_level_zero(builder, inst, operands);
    Function *callee = inst->op == OP_CALL ? map_get(&watcher->edger->watched, inst->callee) : NULL;
    if (texel.count) {
        bind_values(cloner, inst->results, texel);
    } else if (is_difference_across_pixels(inst)) {
        hold_difference(watcher, inst, operands);
    } else if (callee) {
        PUSH(builder_scratch(builder), operands, build_load(builder, watcher->choices));
        PUSH(builder_scratch(builder), operands, build_load(builder, watcher->tested));
        Values outputs = build_call(builder, callee, operands);
        bind_values(cloner, inst->results, outputs);
        build_store(builder, watcher->choices, outputs.items[inst->results.count + PROBE_CHOICES]);
        build_store(builder, watcher->tested, outputs.items[inst->results.count + PROBE_TESTED]);
    } else {
        clone_inst(cloner, inst);
        if (is_choice(inst))
            note_choices_of(watcher, inst->op, operands, cloned(cloner, inst->results.items[0]));
    }
}

static Function *copy_watched(Edger *edger, const Function *source)
{
    Module *module = edger->module;
    Function *copy =
        function_create(module, intern_format(module->context, "%s_watched", source->stem), source->result);
    copy->generated = true;
    copy->span = source->span;
    copy->output.site = source->output.site;
    copy->no_diff_result = source->no_diff_result;
    copy->output.comment = format_string(edger->arena, "%s, as it notes its choices.", source->stem);
    FOR_EACH (i, source->params)
        PUSH(edger->arena, copy->params, source->params.items[i]);
    PUSH(edger->arena, copy->params, param_of(edger, "choices", edger->choices_type, DIRECTION_INOUT));
    PUSH(edger->arena, copy->params, param_of(edger, "tested", scalar_of(edger, SCALAR_FLOAT), DIRECTION_INOUT));
    Builder builder = builder_for(module, copy);
    Values params = copy->body->params;
    Value *variables[2];
    params.count -= COUNT_OF(variables);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        Value *first = params.items[params.count + i];
        variables[i] = build_variable(&builder, first->type, first->name);
        build_store(&builder, variables[i], first);
    }
    Watcher watcher = {cloner_for(&builder), edger, variables[PROBE_CHOICES], variables[PROBE_TESTED]};
    watcher.cloner.visit = watch_inst;
    copy->body->yields = clone_region(&watcher.cloner, source->body, params);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        PUSH(copy->body->arena, copy->body->yields, build_load(&builder, variables[i]));
    promote_variables(module, copy);
    return copy;
}

static bool is_read_through(const Function *function)
{
    return !is_opaque(function);
}

/* Those that need a watched copy, each after its callees, and the fields that hold their differences. */
static Functions functions_to_watch(Edger *edger, Function *root, Fields *fields)
{
    Functions watched = {0};
    Map needs_copy = {.arena = edger->arena};
    CallWalk walk = call_walk(edger->arena, (Route){.visits = is_read_through});
    FOR_STEPS (walk, root) {
        if (walk.step != AT_END)
            continue;
        bool needs = false;
        FOR_NESTED (inst, walk.function->body) {
            needs |= is_choice(inst) || is_difference_across_pixels(inst) || built_in_of(inst) == BUILT_IN_SAMPLE ||
                     (inst->op == OP_CALL && map_get(&needs_copy, inst->callee));
            edger->has_open_loop |= inst->op == OP_LOOP && !constant_of(inst->regions[0]->yields.items[0]);
            if (!is_difference_across_pixels(inst))
                continue;
            if (fields->count == CHOICES_FIXED)
                PUSH(edger->arena, *fields, field_of(edger, "is_centre", scalar_of(edger, SCALAR_BOOL)));
            table_put_number(&edger->held_at, inst->serial, fields->count);
            PUSH(edger->arena, *fields,
                 field_of(edger,
                          format_string(edger->arena, "%s_%zu", inst->callee->stem, fields->count - CHOICES_FIXED),
                          inst->results.items[0]->type));
            LAST(*fields).no_diff = true;
        }
        if (needs) {
            map_put(&needs_copy, walk.function, walk.function);
            PUSH(edger->arena, watched, walk.function);
        }
    }
    return watched;
}

Function *watch_choices(Edger *edger)
{
    const Type *number = scalar_of(edger, SCALAR_INT), *hash = scalar_of(edger, SCALAR_UINT);
    const Field fixed[] = {field_of(edger, "count", number), field_of(edger, "path", hash),
                           field_of(edger, "wanted", number), field_of(edger, "path_before", hash)};
    Fields fields = {0};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        PUSH(edger->arena, fields, fixed[i]);
    Functions watched = functions_to_watch(edger, edger->function, &fields);
    edger->choices_type = generated_type(edger, "Choices", fields.items, fields.count);
    define_note(edger);
    FOR_EACH (i, watched)
        map_put(&edger->watched, watched.items[i], copy_watched(edger, watched.items[i]));
    return edger->choice_count ? map_get(&edger->watched, edger->function) : NULL;
}

Value *fresh_choices(Edger *edger, Builder *builder, Value *centre, Value *wanted)
{
    Module *module = edger->module;
    const Type *type = edger->choices_type;
    Values parts = {0};
    for (uint32_t i = 0; i < type->count; i++)
        PUSH(edger->arena, parts,
             i > CHOICES_FIXED && centre ? build_part(builder, centre, i) : zero(module, type->fields[i].type));
    parts.items[CHOICES_PATH] = constant(module, type->fields[CHOICES_PATH].type, 1);
    parts.items[CHOICES_WANTED] = wanted ? wanted : constant_int(module, -1);
    if (type->count > CHOICES_FIXED)
        parts.items[CHOICES_FIXED] = constant_bool(module, !centre);
    return build_construct(builder, type, parts);
}
