#include "analysis/effects.h"

#include "ir/built_in_call.h"
#include "ir/signature.h"

bool is_size_query(const Inst *inst)
{
    return has_trait(built_in_of(inst), TRAIT_MEASURES);
}

bool synchronizes(const Inst *inst)
{
    return is_external(inst) && !inst->operands.count && (inst->callee->effects & EFFECT_WRITES);
}

/* Loading a resource only gives its handle. */
static bool reads_first_operand(const Inst *inst)
{
    if (inst->op == OP_LOAD)
        return inst->results.items[0]->type->kind != TYPE_RESOURCE || inst->results.items[0]->type->is_reference;
    return is_external(inst) && inst->results.count && inst->operands.count && !is_size_query(inst);
}

static bool writes_first_operand(const Inst *inst)
{
    return inst->op == OP_STORE ||
           (is_external(inst) && inst->operands.count && (inst->callee->effects & EFFECT_WRITES));
}

static Global *memory_under(Arena *arena, const Inst *inst)
{
    Global *global = access_of(arena, inst->operands.items[0]).global;
    return global && global->memory ? global : NULL;
}

Global *read_global(Arena *arena, const Inst *inst)
{
    return reads_first_operand(inst) ? memory_under(arena, inst) : NULL;
}

Global *written_global(Arena *arena, const Inst *inst)
{
    return writes_first_operand(inst) ? memory_under(arena, inst) : NULL;
}

Global *touched_global(Arena *arena, const Inst *inst)
{
    return reads_first_operand(inst) || writes_first_operand(inst) ? memory_under(arena, inst) : NULL;
}

static bool is_nameless_store(Arena *arena, const Inst *inst)
{
    if (!writes_first_operand(inst) || memory_under(arena, inst))
        return false;
    Value *place = inst->operands.items[0], *root = place_root(place);
    return root->type->kind == TYPE_RESOURCE && !defined_by(root, OP_GLOBAL) && (root != place || inst->op == OP_CALL);
}

typedef struct EffectSearch {
    Effects effects;
    Arena *scratch;
    Globals passed_on; /* resources that may get another name */
} EffectSearch;

GlobalUse use_of(const Effects *effects, const Global *global)
{
    const GlobalUse *use = map_get(&effects->uses, global);
    return use ? *use : (GlobalUse){0};
}

/* What is done to a second declaration of a buffer is done to these too. */
static Globals main_declaration(const Global *global)
{
    return global->memory ? global->memory->aliased : (Globals){0};
}

static GlobalUse *note_named(EffectSearch *survey, Global *global)
{
    Effects *effects = &survey->effects;
    if (!map_get(&effects->uses, global)) {
        map_put(&effects->uses, global, NEW(effects->uses.arena, GlobalUse));
        PUSH(effects->uses.arena, effects->named, global);
        FOR_EACH (i, main_declaration(global))
            note_named(survey, main_declaration(global).items[i]);
    }
    return map_get(&effects->uses, global);
}

static void note_read(EffectSearch *survey, Global *global, const Span *span)
{
    GlobalUse *use = note_named(survey, global);
    if (!use->is_read)
        use->read_at = span;
    use->is_read = true;
    FOR_EACH (i, main_declaration(global))
        note_read(survey, main_declaration(global).items[i], span);
}

static void note_write(EffectSearch *survey, Global *global, Writing writing, const Span *span)
{
    GlobalUse *use = note_named(survey, global);
    if (!use->writing)
        use->written_at = span;
    use->writing = writing > use->writing ? writing : use->writing;
    FOR_EACH (i, main_declaration(global))
        note_write(survey, main_declaration(global).items[i], writing, span);
}

/* A Reach already holds all that the initializers of its globals name in turn. */
static void note_reach(EffectSearch *survey, const Reach *reach, bool is_of_initializer, const Span *span)
{
    survey->effects.has_rules |= reach->ruled != NULL;
    survey->effects.uses_wave |= reach->uses_wave && !is_of_initializer;
    FOR_EACH (i, reach->named) {
        Global *global = reach->named.items[i];
        note_named(survey, global);
        /* An initializer has run before any function changes a thread's own global. */
        if (global->memory || !is_of_initializer)
            note_read(survey, global, span);
    }
    FOR_EACH (i, reach->written)
        note_write(survey, reach->written.items[i], WRITTEN_UNSEEN, span);
}

static void note_passed_on(EffectSearch *survey, Values values)
{
    FOR_EACH (i, values) {
        Global *resource = values.items[i]->type->writable ? access_of(survey->scratch, values.items[i]).global : NULL;
        if (resource)
            PUSH(survey->scratch, survey->passed_on, resource);
    }
}

static void note_memory(EffectSearch *survey, const Inst *inst)
{
    bool reads = reads_first_operand(inst), writes = writes_first_operand(inst);
    Global *global = reads || writes ? access_of(survey->scratch, inst->operands.items[0]).global : NULL;
    /* Loading a buffer reference reads nothing of the block that it stands for. */
    if (global && reads && !global->referent)
        note_read(survey, global, inst->span);
    if (global && writes)
        note_write(survey, global, WRITTEN_BY_NAME, inst->span);
    if (!survey->effects.nameless_store && is_nameless_store(survey->scratch, inst))
        survey->effects.nameless_store = inst;
    if (is_nameless_store(survey->scratch, inst))
        survey->effects.stores_nameless_floats |=
            !type_is_numeric(LAST(inst->operands)->type) || type_is_float(LAST(inst->operands)->type);
    if (inst->op != OP_ELEMENT && inst->op != OP_LOAD && !is_external(inst))
        note_passed_on(survey, inst->operands);
    for (int side = 0; side < 2 && inst->regions[side]; side++)
        note_passed_on(survey, inst->regions[side]->yields);
}

static void note_bits(Effects *effects, const Inst *inst)
{
    bool casts = inst->op == OP_BITCAST || has_trait(built_in_of(inst), TRAIT_REINTERPRETS);
    bool may_cast = casts || (inst->op == OP_CALL && inst->callee->unread.reach);
    BuiltIn built_in = built_in_of(inst);
    const Value *moved = built_in == BUILT_IN_STORE_BYTES                         ? LAST(inst->operands)
                         : built_in == BUILT_IN_LOAD_BYTES && inst->results.count ? inst->results.items[0]
                                                                                  : NULL;
    effects->casts_bits |= casts || (moved && (type_is_float(moved->type) || !type_is_numeric(moved->type)));
    effects->makes_bits |= casts && type_is_float(inst->operands.items[0]->type);
    effects->makes_floats |= may_cast && inst->results.count && type_is_float(inst->results.items[0]->type);
}

static void note_members(EffectSearch *survey, const Global *whole, const Span *span)
{
    for (uint32_t i = 0; whole->members && i < whole->type->count; i++) {
        note_read(survey, whole->members[i], span);
        note_members(survey, whole->members[i], span);
    }
}

static void note_inst(EffectSearch *survey, const Inst *inst)
{
    Effects *effects = &survey->effects;
    note_memory(survey, inst);
    note_bits(effects, inst);
    if (!effects->barrier && synchronizes(inst))
        effects->barrier = inst;
    if (!effects->discard && inst->op == OP_DISCARD)
        effects->discard = inst;
    if (inst->op == OP_GLOBAL)
        note_named(survey, memory_named(inst));
    if (inst->op == OP_GLOBAL)
        note_members(survey, inst->global, inst->span);
    if (inst->op == OP_GLOBAL && inst->global->reach)
        note_reach(survey, inst->global->reach, true, inst->span);
}

static void note_function(EffectSearch *survey, const Function *function, const Span *called_at)
{
    Effects *effects = &survey->effects;
    effects->uses_wave |= function->uses_wave;
    effects->has_rules |= function->rules.forward || function->rules.backward || function->rules.substitute;
    effects->has_unread_code |= function->unread.reach != NULL;
    effects->has_forward_derivative |= function->primal && !kind_is_backward(function->kind);
    if (function->unread.reach)
        note_reach(survey, function->unread.reach, false, called_at ? called_at : function->span);
    if (function->body)
        note_passed_on(survey, function->body->yields);
}

Effects effects_of_all(Arena *arena, Functions roots, Route route)
{
    EffectSearch survey = {{.uses = {.arena = arena}}, .scratch = arena_create_under(arena)};
    Map first_calls = {.arena = survey.scratch}; /* of each function that was not read: where its effects are blamed */
    route.is_breadth_first = true;
    CallWalk walk = call_walk(survey.scratch, route);
    FOR_EACH (i, roots)
        FOR_STEPS (walk, roots.items[i]) {
            const Inst *inst = walk.inst;
            if (walk.step == AT_START)
                note_function(&survey, walk.function, map_get(&first_calls, walk.function));
            if (inst)
                note_inst(&survey, inst);
            if (inst && inst->op == OP_CALL && inst->callee->unread.reach && !map_get(&first_calls, inst->callee))
                map_put(&first_calls, inst->callee, inst->span);
        }
    for (size_t i = 0; i < survey.passed_on.count && (survey.effects.nameless_store || survey.effects.has_unread_code);
         i++)
        note_write(&survey, survey.passed_on.items[i], WRITTEN_UNDER_ALIAS, NULL);
    arena_destroy(survey.scratch);
    return survey.effects;
}

Effects effects_of(Arena *arena, const Function *root, unsigned edges)
{
    return effects_of_all(arena, (Functions){(Function *[]){(Function *)root}, 1, 0}, (Route){.edges = edges});
}

void summarize_effects(Function *function)
{
    if (function->body) {
        function->effects = 0;
        FOR_NESTED (inst, function->body)
            function->effects |= inst_effects(inst);
    }
    if (function->is_derived)
        function->effects &= ~(unsigned)EFFECT_RULES;
    if (function->rules.forward || function->rules.backward)
        function->effects |= EFFECT_RULES;
    function->summarized = true;
}
