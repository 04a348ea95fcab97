/* Chooses the source of each load's value. A load that is left as it was is refused later, if a slope needs it. */
#include "analysis/live.h"
#include "base/key.h"
#include "kernel/access/access.h"
#include "kernel/access/offsets.h"
#include "kernel/accessors.h"
#include "kernel/inplace/inplace.h"

static Global *saved_copy(const Global *global)
{
    const Saved *saved = global->memory->saved;
    for (size_t i = 0; saved && i < saved->copies.count; i++)
        if (saved->copies.items[i]->memory->original == global)
            return saved->copies.items[i];
    return NULL;
}

Version *version_of(Kernels *kernels, const Kernel *kernel, Global *global, Age age)
{
    Context *context = kernels->module->context;
    Key key = key_with_number(context, KEY(context, kernel, global), age);
    if (map_get(&kernels->made, key))
        return map_get(&kernels->made, key);
    Version *version = NEW(kernels->arena, Version);
    *version = (Version){NEW(kernels->arena, Global), kernel, .age = age};
    *version->global = *global;
    const Global *copy = age == AGE_OLD ? saved_copy(global) : NULL;
    if (copy) {
        version->global->name = copy->name;
        version->global->site = copy->site;
        version->global->type = bound_type(copy)->kind == TYPE_RESOURCE ? global->type : copy->type;
    }
    version->global->memory = NEW(kernels->arena, Memory);
    *version->global->memory = *global->memory;
    version->global->memory->original = global;
    map_put(&kernels->made, key, version);
    PUSH(kernels->arena, kernels->versions, version);
    return version;
}

/* A copy may be a bare array where its resource is a block of one. */
Value *build_place_in(Builder *builder, const Version *version, const CellUse *use)
{
    Arena *arena = builder_scratch(builder);
    Values steps = access_of(arena, use->inst->operands.items[0]).path, path = {0};
    bool has_block = version->global->type->is_block, had_block = use->global->type->is_block;
    if (has_block && !had_block)
        PUSH(arena, path, constant_int(builder->module, 0));
    for (size_t i = had_block && !has_block; i < steps.count; i++)
        PUSH(arena, path, steps.items[i]);
    return build_place(builder, (Access){version->global, path});
}

Value *build_load_of(Builder *builder, const Version *version, const CellUse *use)
{
    Values operands = values_copy(builder_scratch(builder), use->inst->operands);
    operands.items[0] = build_place_in(builder, version, use);
    return use->inst->op == OP_LOAD ? build_load(builder, operands.items[0])
                                    : build_call(builder, use->inst->callee, operands).items[0];
}

/* What may happen to the cell of one load. */
typedef struct History {
    const CellUse *earlier, *later; /* a store of each kind, or NULL */
    bool is_unknown;                /* it hangs on the timing of other groups */
} History;

/* A loop that ends by what it loads, and that does not store there itself, may be waiting for another group. */
static bool may_wait(const UseStudy *study, const CellUse *load)
{
    const Binding *binding = load->global->memory->binding;
    if (binding && !(binding->access & (ACCESS_COHERENT | ACCESS_VOLATILE)) && !LAST(study->uses).phase)
        return false;
    for (const Inst *loop = load->inst->parent->owner; loop; loop = loop->parent->owner) {
        if (loop->op != OP_LOOP)
            continue;
        Liveness liveness = liveness_in(study->arena, loop->regions[0]);
        mark_live(&liveness, VALUES(loop->regions[0]->yields.items[0]));
        for (size_t before = 0; before != liveness.marks.count;) {
            before = liveness.marks.count;
            for (size_t i = 1; i < loop->regions[0]->params.count; i++)
                if (is_live(&liveness, loop->regions[0]->params.items[i]))
                    mark_live(&liveness, VALUES(loop->regions[0]->yields.items[i]));
        }
        if (is_live(&liveness, load->inst))
            return true;
    }
    return false;
}

static bool may_meet_anywhere(UseStudy *study, const CellUse *load, const CellUse *store)
{
    return may_meet(study, load, store, (Viewpoint){.who = WHO_ANY_THREAD}, 0);
}

/* Groups may share a cell by atomics, and then what one of them loads after its own depends on the others' timing. */
static bool is_shared_by_groups(UseStudy *study, const CellUse *load, const CellUse *atomic)
{
    unsigned axes = asked_axes(study->arena, study->uniformity.kernel) & OF_GROUPS;
    const Inst *loop = loop_around(common_region(load->inst, atomic->inst));
    return (loop || atomic->order < load->order) && may_meet_anywhere(study, load, atomic) &&
           (!axes || (axes & ~axes_shared_to_meet(study, load, atomic)));
}

static History history_of(UseStudy *study, const CellUse *load)
{
    History history = {0};
    FOR_EACH (i, study->uses) {
        const CellUse *store = &study->uses.items[i];
        if (!store->writes || store->global != load->global)
            continue;
        if (!history.earlier && bearing_of(study, store, load))
            history.earlier = store;
        if (!history.later &&
            (may_meet_in_thread(study, load, store, 1) || may_meet_across_barrier(study, load, store, 1)))
            history.later = store;
        history.is_unknown |= store->is_atomic && is_shared_by_groups(study, load, store);
    }
    history.is_unknown |= may_wait(study, load);
    return history;
}

/* Whether the two differ only by trips and uniforms, and may be equal: the cell is then of the thread's own row. */
static bool is_in_own_row(UseStudy *study, const CellUse *load, const CellUse *store)
{
    Algebra algebra = algebra_in(study->arena, &study->uniformity);
    for (size_t i = 0; i < load->path.count && i < store->path.count; i++)
        for (uint32_t lane = 0; lane < load->path.items[i]->type->count; lane++) {
            Polynomial gap = plus(polynomial_of(&algebra, (Viewpoint){0}, (Lane){load->path.items[i], lane}), -1,
                                  polynomial_of(&algebra, (Viewpoint){0}, (Lane){store->path.items[i], lane}));
            for (size_t k = 0; k < gap.count * HIGHEST_DEGREE; k++) {
                const Unknown *unknown =
                    unknown_in(&algebra, &gap.terms[k / HIGHEST_DEGREE], (int)(k % HIGHEST_DEGREE));
                if (unknown && unknown->kind == UNKNOWN_VALUE &&
                    variation_of(&study->uniformity, unknown->lane.value) == VARIES)
                    return false;
            }
        }
    return may_meet(study, load, store, (Viewpoint){0}, 0) || may_meet_in_thread(study, load, store, -1) ||
           may_meet_in_thread(study, load, store, 1);
}

/* A source with a race has no one result, and so no gradient. Two threads that store to one cell are plainly such a
 * race, so only a load of a cell that the thread does not store to itself deserves a warning. */
static bool may_race(UseStudy *study, const CellUse *load)
{
    bool may = false;
    FOR_EACH (i, study->uses) {
        const CellUse *store = &study->uses.items[i];
        if (!store->writes || store->global != load->global)
            continue;
        if (!store->is_atomic && is_in_own_row(study, load, store))
            return false;
        may = may || (store->phase == load->phase && may_meet_anywhere(study, load, store));
    }
    return may;
}

/* Whether a gradient that went into the memory would be missed, were the value recalled in silence. */
static bool may_lose_gradient(const Kernels *kernels, const CellUse *load)
{
    return !twin_of(load->global) &&
           (kernels->has_bits || type_differential(kernels->module->types, load->inst->results.items[0]->type));
}

/* Stores through another name, or in a callee that stays one, are not among the uses. */
static Map written_unseen(Kernels *kernels, Arena *arena, const Kernel *kernel)
{
    Functions callees = {0};
    FOR_NESTED (inst, kernel->entry->body)
        if (inst->op == OP_CALL)
            PUSH(arena, callees, inst->callee);
    Effects effects = effects_of_all(arena, callees, (Route){.edges = EDGES_WITH_RULES});
    Map unseen = {.arena = arena};
    FOR_EACH (i, kernel->bound) {
        const Global *global = kernel->bound.items[i];
        bool is_unseen = use_of(&effects, global).writing || effects.nameless_store;
        FOR_EACH (k, kernel->bound)
            is_unseen |=
                shares_binding(global, kernel->bound.items[k]) && map_number(&kernels->stores, kernel->bound.items[k]);
        map_put_number(&unseen, global, is_unseen);
    }
    return unseen;
}

static void redirect(UseStudy *study, const CellUse *load, Version *version)
{
    Builder builder = builder_at(study->kernels->module, load->inst->parent, load->inst);
    builder.span = load->inst->span;
    if (!version->raced_at && may_race(study, load))
        version->raced_at = load->inst->span;
    load->inst->operands.items[0] = build_place_in(&builder, version, load);
}

static const AccessorKind RELABEL = {give_first_input, pass_derivative_on, pass_derivative_on, .is_passive = false};

Value *build_with_gradient_of(Kernels *kernels, Builder *builder, Value *known, Value *carrier)
{
    const Type *type = known->type;
    if (type_is_numeric(type) && type->kind != TYPE_MATRIX &&
        (type->scalar == SCALAR_UINT || type->scalar == SCALAR_INT) && kernels->has_words)
        return build_word_like(kernels, builder, known, carrier);
    if (type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR)
        return !type_is_float(type)
                   ? known
                   : call_accessor(kernels, builder, (Accessor){&RELABEL, .result = type}, VALUES(known, carrier));
    Values parts = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        Value *part = build_part(builder, known, i);
        if (type->kind != TYPE_STRUCT || !type->fields[i].no_diff)
            part = build_with_gradient_of(kernels, builder, part, build_part(builder, carrier, i));
        PUSH(builder_scratch(builder), parts, part);
    }
    return build_construct(builder, type, parts);
}

typedef struct Recaller {
    Cloner cloner;
    Kernels *kernels;
    Table recalled; /* load → its value */
} Recaller;

static void use_recalled(Cloner *cloner, Inst *inst)
{
    Recaller *recaller = (Recaller *)cloner;
    Builder *builder = cloner->builder;
    Value *known = table_get(&recaller->recalled, inst->serial);
    clone_inst(cloner, inst);
    if (!known)
        return;
    Value *result = inst->results.items[0], *loaded = cloned(cloner, result);
    const Global *global = read_global(builder_scratch(builder), inst);
    known = build1(builder, OP_DETACH, cloned(cloner, known));
    Value *value = build_with_gradient_of(recaller->kernels, builder, known, loaded);
    name_value(value, intern_format(builder->module->context, "%s_value", global->stem), false);
    bind_value(cloner, result, value);
}

/* So that each word goes straight from its load to a float. */
static void split_cast(Cloner *cloner, const Inst *cast)
{
    Value *bits = cloned(cloner, cast->operands.items[0]), *lanes[4] = {0};
    const Type *type = cast->results.items[0]->type;
    for (uint32_t lane = 0; lane < type->count; lane++)
        lanes[lane] = build_bitcast(cloner->builder, type->element, build_part(cloner->builder, bits, lane));
    bind_value(cloner, cast->results.items[0], build_construct(cloner->builder, type, (Values){lanes, type->count, 0}));
}

/* So that each use is of one cell. */
static void split_into_words(Cloner *cloner, Inst *inst)
{
    Builder *builder = cloner->builder;
    if (inst->op == OP_BITCAST && inst->results.items[0]->type->kind == TYPE_VECTOR &&
        defined_by(cloned(cloner, inst->operands.items[0]), OP_CONSTRUCT)) {
        split_cast(cloner, inst);
        return;
    }
    bool moves_words = built_in_rule(inst) == RULE_WORDS && inst->results.count < 2;
    const Global *global = moves_words ? touched_global(builder_scratch(builder), inst) : NULL;
    const Type *type = !global ? NULL : inst->results.count ? inst->results.items[0]->type : LAST(inst->operands)->type;
    if (!global || global->memory->is_unchanged || type->kind != TYPE_VECTOR ||
        scalar_bytes(type->scalar) != WORD_BYTES) {
        clone_inst(cloner, inst);
        return;
    }
    Values x = cloned_all(cloner, inst->operands);
    Value *lanes[4] = {0}, *stored = defined_by(LAST(x), OP_BITCAST) ? LAST(x)->inst->operands.items[0] : LAST(x);
    const Type *word = type_scalar(builder->module->types, SCALAR_UINT);
    for (uint32_t lane = 0; lane < type->count; lane++) {
        Value *offset =
            build2(builder, OP_ADD, x.items[1], constant(builder->module, x.items[1]->type, WORD_BYTES * lane));
        if (inst->results.count)
            lanes[lane] = build_bitcast(builder, type->element,
                                        build_built_in(builder, BUILT_IN_LOAD_BYTES, word, VALUES(x.items[0], offset)));
        else
            build_built_in(builder, BUILT_IN_STORE_BYTES, NULL,
                           VALUES(x.items[0], offset, build_bitcast(builder, word, build_part(builder, stored, lane))));
    }
    if (inst->results.count)
        bind_value(cloner, inst->results.items[0], build_construct(builder, type, (Values){lanes, type->count, 0}));
}

static bool reads_what_it_writes(Kernels *kernels, const Function *entry, bool *has_bytes)
{
    bool reads = false;
    FOR_NESTED (inst, entry->body) {
        const Global *global = read_global(kernels->arena, inst);
        if (global && !is_shared(global) && !global->memory->is_write_once && map_number(&kernels->stores, global)) {
            reads = true;
            *has_bytes |= type_is_by_bytes(innermost(global->type));
        }
    }
    return reads;
}

/* As in code that is written once for many sizes, and inlined for each. */
static bool is_never_reached(const UseStudy *study, const CellUse *use)
{
    Algebra algebra = algebra_in(study->arena, &study->uniformity);
    assume_reached(&algebra, (Viewpoint){0}, use->inst);
    return has_contradiction(&algebra, 0);
}

/* Gives the loads that stand between two stores. */
static CellUses choose_versions(UseStudy *study, const Kernel *kernel, Table *recalled)
{
    Kernels *kernels = study->kernels;
    Map unseen = written_unseen(kernels, study->arena, kernel), is_saved = {.arena = study->arena};
    CellUses between = {0}, untouched = {0};
    for (size_t i = 0; i < study->uses.count && study->proofs_left > 0; i++) {
        const CellUse *load = &study->uses.items[i];
        if (load->writes || load->global->memory->is_write_once || map_number(&unseen, load->global))
            continue;
        if (is_never_reached(study, load)) {
            table_put(recalled, load->inst->serial, zero(kernels->module, load->inst->results.items[0]->type));
            continue;
        }
        History history = history_of(study, load);
        if (history.is_unknown || (history.earlier && may_lose_gradient(kernels, load)))
            continue;
        if (history.earlier && history.later) {
            PUSH(study->arena, between, *load);
        } else if (history.later) {
            Version *old = version_of(kernels, kernel, load->global, AGE_OLD);
            old->overwritten_at = old->overwritten_at ? old->overwritten_at : history.later->inst->span;
            map_put(&is_saved, load->global, saved_copy(load->global));
            redirect(study, load, old);
        } else if (history.earlier) {
            redirect(study, load, version_of(kernels, kernel, load->global, AGE_FINAL));
        } else {
            PUSH(study->arena, untouched, *load);
        }
    }
    /* Either version would do for these. A host that keeps the old one then need not keep the other too. */
    FOR_EACH (i, untouched) {
        Global *global = untouched.items[i].global;
        redirect(study, &untouched.items[i],
                 version_of(kernels, kernel, global, map_get(&is_saved, global) ? AGE_OLD : AGE_FINAL));
    }
    return between;
}

void recall_overwritten(Kernels *kernels, const Kernel *kernel)
{
    bool has_bytes = false;
    if (!reads_what_it_writes(kernels, kernel->entry, &has_bytes))
        return;
    if (has_bytes)
        rewrite_body(kernels->module, kernel->entry, &(Cloner){.visit = split_into_words});
    Arena *scratch = arena_create_under(kernels->arena);
    UseStudy study = study_uses(kernels, scratch, kernel, false);
    Recaller recaller = {{.visit = use_recalled}, kernels, table_in(scratch)};
    CellUses between = choose_versions(&study, kernel, &recaller.recalled);
    for (size_t i = 0; i < between.count && study.proofs_left > 0; i++) {
        const CellUse *load = &between.items[i];
        History history = history_of(&study, load);
        Version *old = version_of(kernels, kernel, load->global, AGE_OLD);
        old->overwritten_at = old->overwritten_at ? old->overwritten_at : history.later->inst->span;
        table_put(&recaller.recalled, load->inst->serial, replay_stores(&study, load, &recaller.recalled));
    }
    if (!table_is_empty(&recaller.recalled))
        rewrite_body(kernels->module, kernel->entry, &recaller.cloner);
    arena_destroy(scratch);
}
