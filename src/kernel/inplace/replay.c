/* Runs the thread again up to a load, with one variable in place of the resource: the cell that the load reads. It
 * starts as the saved copy has it, and takes each store whose index is the load's. Whatever that does not need is dead
 * code, and so is the saved copy wherever a store is proven to come first. Group memory has no copy, so there it must
 * be. */
#include "kernel/inplace/replay.h"

#include "analysis/live.h"
#include "ir/describe.h"
#include "ir/source_form.h"
#include "opt/simplify.h"

enum { MOST_COPIES = 50000, DEEPEST_GUESS = 16 };

/* A load that may be of the cell, and what it gives if so. */
typedef struct CellGuess {
    Values path;
    Value *value;
} CellGuess;

static bool is_lost(const Inst *inst)
{
    return inst->op == OP_CALL && inst->callee->is_built_in && !inst->callee->built_in && !inst->callee->body &&
           !inst->operands.count;
}

Value *build_lost(Replayer *replayer, const Type *type)
{
    Builder unused;
    Function *function = open_function(replayer->study->kernels, &unused, "lost", type, NO_VALUES);
    drop_body(function);
    function->is_built_in = function->summarized = true;
    return build_call(replayer->cloner.builder, function, NO_VALUES).items[0];
}

static void lose_cell(Replayer *replayer)
{
    build_store(replayer->cloner.builder, replayer->cell, build_lost(replayer, replayer->cell->type));
    replayer->last_store = replayer->cloner.builder->region->last->serial;
}

/* Whether two paths agree as far as both go. It is a constant where that is proven. */
static Value *build_agreement(Replayer *replayer, Values a, Values b)
{
    Builder *builder = replayer->cloner.builder;
    Algebra *algebra = &replayer->algebra;
    Value *agree = constant_bool(builder->module, true);
    for (size_t i = 0; i < a.count && i < b.count; i++)
        for (uint32_t lane = 0; lane < a.items[i]->type->count && lane < b.items[i]->type->count; lane++) {
            LaneTest equal = {OP_EQUAL, {a.items[i], lane}, {b.items[i], lane}};
            Polynomial gap = plus(polynomial_of(algebra, (Viewpoint){0}, equal.left), -1,
                                  polynomial_of(algebra, (Viewpoint){0}, equal.right));
            if (is_zero_polynomial(gap) || is_comparison_proven(algebra, (Viewpoint){0}, equal))
                continue;
            if (is_never_zero(algebra, gap))
                return constant_bool(builder->module, false);
            Value *left = as_scalar(builder, SCALAR_UINT, build_part(builder, a.items[i], lane));
            Value *right = as_scalar(builder, SCALAR_UINT, build_part(builder, b.items[i], lane));
            agree = build2(builder, OP_AND, agree, build2(builder, OP_EQUAL, left, right));
        }
    return agree;
}

/* A value that is stored to `path` matters only if that is the cell. So any load of `path` in it gave the cell, and
 * this copies the value with that in place of the load. */
typedef struct Guesser {
    Cloner cloner;
    Replayer *replayer;
    Values path;
} Guesser;

static void use_guess(Cloner *cloner, Inst *inst)
{
    Guesser *guesser = (Guesser *)cloner;
    const CellGuess *guess = table_get(&guesser->replayer->guesses, inst->serial);
    if (guess && is_number(build_agreement(guesser->replayer, guess->path, guesser->path), 1))
        bind_unnamed(cloner, inst->results.items[0], cloned(cloner, guess->value));
    else
        clone_inst(cloner, inst);
}

/* An IF may read the cell, so it gives the same again only if nothing has been stored there since it began. */
static bool can_be_copied(const Replayer *replayer, const Inst *inst)
{
    if (inst->op != OP_IF)
        return is_pure(inst);
    return inst->serial > replayer->last_store &&
           loop_around(inst->parent) == loop_around(replayer->cloner.builder->region);
}

static Value *with_guesses(Guesser *guesser, Value *value, int depth)
{
    const Replayer *replayer = guesser->replayer;
    if (depth && value->kind == VALUE_RESULT && is_defined_in(value, replayer->draft->body) &&
        can_be_copied(replayer, value->inst) && !table_get(&guesser->cloner.copies, value->serial)) {
        Values used = free_values(replayer->study->arena, value->inst);
        FOR_EACH (i, used)
            with_guesses(guesser, used.items[i], depth - 1);
        use_guess(&guesser->cloner, value->inst);
    }
    return cloned(&guesser->cloner, value);
}

/* As a load of the same place would give it. */
static Value *as_loaded(Replayer *replayer, const CellUse *store, Value *value)
{
    Builder *builder = replayer->cloner.builder;
    const Type *type = replayer->cell->type;
    if (built_in_rule(store->inst) == RULE_WORDS)
        return build_bitcast(builder, type, value);
    if (built_in_rule(store->inst) != RULE_TEXEL)
        return value;
    /* An image gives 0 for the colours that its format lacks, and 1 for such an alpha. */
    Lanes kept = {(uint8_t)store->global->memory->channels, {0, 1, 2, 3}};
    Value *opaque = build_set_lanes(builder, zero(builder->module, type), (Lanes){1, {3}},
                                    constant(builder->module, type->element, 1));
    return build_set_lanes(builder, opaque, kept, build_swizzle(builder, build_convert(builder, type, value), kept));
}

static void store_to_cell(Replayer *replayer, const CellUse *store)
{
    Cloner *cloner = &replayer->cloner;
    Builder *builder = cloner->builder;
    Values path = cloned_all(cloner, store->path), own = replayer->load->path;
    Value *agree = build_agreement(replayer, path, own);
    if (is_number(agree, 0))
        return;
    Value *value = cloned(cloner, LAST(store->inst->operands)), *place = replayer->cell;
    Guesser guesser = {{builder, table_in(replayer->study->arena), use_guess}, replayer, path};
    value = as_loaded(replayer, store,
                      table_is_empty(&replayer->guesses) ? value : with_guesses(&guesser, value, DEEPEST_GUESS));
    Lanes lanes = store->inst->lanes;
    if (is_number(agree, 1) && !lanes.count && path.count <= own.count)
        replayer->covered_in = builder->region;
    builder_enter(builder, build_inst(builder, OP_IF, VALUES(agree))->regions[0]);
    for (size_t i = own.count; i < path.count; i++)
        place = build_element(builder, place, path.items[i]);
    if (own.count > path.count && lanes.count) {
        Value *others = build_splat(builder, store->inst->operands.items[0]->type, build_load(builder, place));
        value = build_set_lanes(builder, others, lanes, value);
        lanes.count = 0;
    }
    if (own.count > path.count)
        value = build_extract(builder, value, values_from(own, path.count));
    build_store_lanes(builder, place, lanes, value);
    replayer->last_store = builder->region->last->serial;
    builder_leave(builder);
}

/* Of a resource that changes, and that has no version for it. */
static Value *load_again(Replayer *replayer, const CellUse *use)
{
    Cloner *cloner = &replayer->cloner;
    Value *recalled = table_get(replayer->recalled, use->inst->serial), *part = NULL;
    const Type *type = use->inst->results.items[0]->type;
    Values path = cloned_all(cloner, use->path), own = replayer->load->path;
    if (replayer->is_recording && use->global == replayer->load->global && !use->is_opaque && path.count >= own.count)
        part =
            build_extract(cloner->builder, build_load(cloner->builder, replayer->cell), values_from(path, own.count));
    if (part && part->type == type && is_number(build_agreement(replayer, path, own), 1)) {
        replayer->has_read_cell = true;
        return part;
    }
    if (recalled)
        return cloned(cloner, recalled);
    Value *lost = build_lost(replayer, type);
    if (part && part->type == type) {
        CellGuess *guess = NEW(replayer->study->arena, CellGuess);
        *guess = (CellGuess){{path.items, own.count, 0}, part};
        table_put(&replayer->guesses, lost->inst->serial, guess);
        replayer->has_read_cell = true;
    }
    return lost;
}

/* Whether it may give something else, or do something, if it is run again later by this thread alone. */
static bool changes(const Inst *inst, const void *arena)
{
    if (inst->op == OP_CALL && (inst->callee->body || inst->callee->access.is_accessor))
        return false;
    const Global *read = read_global((Arena *)arena, inst);
    return (inst_effects(inst) & (EFFECT_READS | EFFECT_WRITES)) &&
           (!read || !read->memory->original || written_global((Arena *)arena, inst));
}

static void settle_condition(Replayer *replayer, Value *condition)
{
    Cloner *cloner = &replayer->cloner;
    for (int truth = 0; truth < 2; truth++)
        if (is_proven(&replayer->algebra, (Viewpoint){0}, (Lane){cloned(cloner, condition), 0}, truth))
            bind_unnamed(cloner, condition, constant_bool(cloner->builder->module, truth));
}

static void replay_inst(Cloner *cloner, Inst *inst)
{
    Replayer *replayer = (Replayer *)cloner;
    const CellUse *use = table_get(&replayer->uses, inst->serial);
    bool bears = replayer->is_recording && is_marked(&replayer->holders, inst->serial);
    bool is_redirected = use && !use->writes && !changes(inst, replayer->study->arena);
    if (inst->op == OP_IF)
        settle_condition(replayer, inst->operands.items[0]);
    if (--replayer->copies_left >= 0 && inst->op == OP_LOOP) {
        bool was_recording = replayer->is_recording;
        if (bears)
            replay_trips(replayer, inst, false);
        replayer->is_recording &= !bears;
        clone_inst(cloner, inst);
        replayer->is_recording = was_recording;
    } else if (replayer->copies_left >= 0 && use && !use->writes && !is_redirected) {
        bind_value(cloner, inst->results.items[0], load_again(replayer, use));
    } else if (replayer->copies_left >= 0 &&
               (inst->op == OP_IF ||
                (!is_found_at(&replayer->changes, inst) && !is_found_at(&replayer->study->kernels->waves, inst)))) {
        clone_inst(cloner, inst);
    } else {
        if (bears && use && !use->is_atomic && !use->is_opaque)
            store_to_cell(replayer, use);
        else if (bears)
            lose_cell(replayer);
        FOR_EACH (i, inst->results)
            bind_unnamed(cloner, inst->results.items[i], build_lost(replayer, inst->results.items[i]->type));
    }
}

static bool holds_others_store(const Replayer *replayer, const Inst *inst)
{
    const CellUses *uses = &replayer->study->uses;
    FOR_EACH (i, *uses)
        if (replayer->bearings[i] == BEARS_ACROSS_THREADS && holder_in(inst->parent, uses->items[i].inst) == inst)
            return true;
    return false;
}

/* What another thread stored is lost, unless this one stores there itself before the next barrier. Any other store
 * would then be a race. */
static void replay_up_to(Replayer *replayer, const Inst *end)
{
    const Inst *owner = end->parent->owner;
    const Marks *synchronized = &replayer->study->synchronized;
    if (owner)
        replay_up_to(replayer, owner);
    replayer->cloner.copies = table_in(replayer->study->arena);
    if (owner && owner->op == OP_LOOP && is_marked(&replayer->holders, owner->serial)) {
        if (is_marked(synchronized, owner->serial) && holds_others_store(replayer, owner))
            lose_cell(replayer);
        else
            replay_trips(replayer, owner, true);
    }
    bool is_lost_in_phase = false;
    for (Inst *inst = end->parent->first; inst != end; inst = inst->next) {
        bool has_barrier = synchronizes(inst) || is_marked(synchronized, inst->serial);
        is_lost_in_phase &= !has_barrier;
        if (!is_marked(&replayer->holders, inst->serial))
            continue;
        bool has_others = holds_others_store(replayer, inst);
        if (has_others && !is_lost_in_phase)
            lose_cell(replayer);
        is_lost_in_phase |= has_others && !has_barrier;
        replayer->cloner.copies = table_in(replayer->study->arena);
        if (!has_others || !has_barrier)
            replay_inst(&replayer->cloner, inst);
    }
}

/* Whether a helper can name it by itself. */
static bool is_uniform_load(Arena *arena, const Value *value)
{
    const Inst *load = defined_by(value, OP_LOAD);
    Access access = load && is_pure(load) ? access_of(arena, load->operands.items[0]) : (Access){0};
    FOR_EACH (i, access.path)
        if (value_region(access.path.items[i]))
            return false;
    return access.global && !access.global->referent && !access.global->reference;
}

/* Adds what a helper must be given in order to have `value`. */
static void add_argument(Arena *arena, Values *arguments, Value *value)
{
    FOR_EACH (i, *arguments)
        if (arguments->items[i] == value)
            return;
    for (size_t i = 0; is_place(value) && i < value->inst->operands.count; i++)
        add_argument(arena, arguments, value->inst->operands.items[i]);
    if (value_region(value) && !is_place(value))
        PUSH(arena, *arguments, value);
}

/* The values that the draft takes from the entry point become parameters. */
static Value *call_as_helper(Replayer *replayer, Region *draft)
{
    Kernels *kernels = replayer->study->kernels;
    Arena *arena = replayer->study->arena;
    const CellUse *load = replayer->load;
    Inst whole = {.op = OP_LOOP, .regions = {draft}};
    Values taken = free_values(arena, &whole), arguments = {0};
    FOR_EACH (i, taken)
        if (!is_uniform_load(arena, taken.items[i]))
            add_argument(arena, &arguments, taken.items[i]);
    FOR_EACH (i, arguments)
        name_value(arguments.items[i], describe_value(kernels->module, arguments.items[i]), false);
    Builder builder;
    Function *helper = open_function(kernels, &builder, format_string(arena, "stored_%s", load->global->stem),
                                     draft->yields.items[0]->type, arguments);
    Cloner cloner = cloner_for(&builder);
    bind_values(&cloner, arguments, helper->body->params);
    FOR_EACH (i, taken)
        if (is_uniform_load(arena, taken.items[i])) {
            rebuild_place(&cloner, taken.items[i]->inst->operands.items[0]);
            clone_inst(&cloner, taken.items[i]->inst);
        }
    FOR_EACH (i, taken)
        rebuild_place(&cloner, taken.items[i]);
    helper->body->yields = clone_region(&cloner, draft, NO_VALUES);
    helper->span = load->inst->span;
    helper->no_diff = true;
    helper->output.comment = format_string(kernels->arena, "What the load of %s (%s) gave in the forward pass.",
                                           load->global->stem, span_label(arena, load->inst->span));
    simplify(kernels->module, helper, "replaying stores");
    helper->effects = 0;
    builder = builder_at(kernels->module, load->inst->parent, load->inst);
    builder.span = load->inst->span;
    return build_call(&builder, helper, arguments).items[0];
}

static void mark_holders(Replayer *replayer)
{
    const CellUses *uses = &replayer->study->uses;
    FOR_EACH (i, *uses) {
        table_put(&replayer->uses, uses->items[i].inst->serial, &uses->items[i]);
        for (const Inst *inst = uses->items[i].inst; inst && replayer->bearings[i]; inst = inst->parent->owner)
            set_mark(&replayer->holders, inst->serial);
    }
}

Value *replay_stores(UseStudy *study, const CellUse *load, const Table *recalled)
{
    Kernels *kernels = study->kernels;
    Module *module = kernels->module;
    Arena *arena = study->arena;
    const Type *type = load->inst->results.items[0]->type;
    if (load->is_opaque || type_contains(type, TYPE_ARRAY))
        return NULL;
    Bearing *bearings = NEW_ARRAY(arena, Bearing, study->uses.count);
    FOR_EACH (i, study->uses)
        bearings[i] = bearing_of(study, &study->uses.items[i], load);
    Builder builder;
    Function *draft = open_function(kernels, &builder, "draft", type, NO_VALUES);
    Replayer replayer = {{&builder, table_in(arena), replay_inst},
                         study,
                         load,
                         bearings,
                         recalled,
                         algebra_in(arena, &study->uniformity),
                         draft,
                         .uses = table_in(arena),
                         marks_in(arena),
                         table_in(arena),
                         call_search(arena, (Route){0}, changes, arena),
                         true,
                         .copies_left = MOST_COPIES};
    mark_holders(&replayer);
    assume_reached(&replayer.algebra, (Viewpoint){0}, load->inst);
    builder.span = load->inst->span;
    replayer.cell = build_variable(&builder, type, intern(module->context, "cell"));
    build_store(
        &builder, replayer.cell,
        is_shared(load->global)
            ? build_lost(&replayer, type)
            : build_load_of(&builder, version_of(kernels, study->uniformity.kernel, load->global, AGE_OLD), load));
    replay_up_to(&replayer, load->inst);
    PUSH(draft->body->arena, draft->body->yields, build_load(&builder, replayer.cell));
    rewrite_body(module, draft, &(Cloner){0});
    promote_variables(module, draft);
    remove_dead(module, draft->body, 0);
    bool is_whole = replayer.copies_left >= 0;
    FOR_NESTED (inst, draft->body)
        is_whole &= !is_lost(inst);
    Value *value = is_whole ? call_as_helper(&replayer, draft->body) : NULL;
    drop_body(draft);
    return value;
}
