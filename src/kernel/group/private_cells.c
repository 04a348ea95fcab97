/* An array of group memory often serves only to reduce: each thread works on its own cell, a tree joins the cells, and
 * all read the first. In a backward kernel the cell then becomes a variable, and the tree one reduction, so that the
 * array needs no twin and no snapshots. */
#include "analysis/conditions.h"
#include "ir/source_form.h"
#include "kernel/group/trees.h"
#include "kernel/inlining.h"
#include "opt/simplify.h"

/* What the variable that stands for an array holds. */
typedef enum Holding { HOLDS_OWN_CELL, HOLDS_FIRST_CELL, HOLDS_EITHER } Holding;

typedef struct Privatizer {
    Cloner cloner;
    Kernels *kernels;
    const Kernel *kernel;
    Arena *arena;
    Table trees; /* loop → its Tree */
    VEC(Tree *) candidates;
    Map kept;      /* a set: each array that must stay in group memory */
    Map variables; /* array → the VARIABLE that stands for it */
} Privatizer;

static bool is_for_first_thread(const Privatizer *privatizer, const Inst *inst)
{
    LaneTests known = comparisons_at(privatizer->arena, inst);
    FOR_EACH (i, known) {
        LaneTest test = known.items[i];
        if (test.test == OP_EQUAL && test.right.value && is_number(test.right.value, 0) &&
            test.left.value->type->kind == TYPE_SCALAR && is_thread_number(privatizer->kernel, test.left.value))
            return true;
    }
    return false;
}

static bool reduces(const Tree *tree, const Global *array)
{
    for (size_t i = 0; tree && i < tree->arrays.count; i++)
        if (tree->arrays.items[i].global == array)
            return true;
    return false;
}

/* What the variable holds after a use of the array. Keeps the array if the variable cannot serve that use. */
static Holding follow_use(Privatizer *privatizer, Global *array, const Inst *inst, Holding held)
{
    Values path = access_of(privatizer->arena, inst->operands.items[0]).path;
    bool is_own = path.count && is_thread_number(privatizer->kernel, path.items[0]);
    bool is_first = path.count && (is_number(path.items[0], 0) || (is_own && is_for_first_thread(privatizer, inst)));
    bool is_served = inst->op == OP_STORE ? is_own
                                          : inst->op == OP_LOAD && ((is_own && held == HOLDS_OWN_CELL) ||
                                                                    (is_first && held == HOLDS_FIRST_CELL));
    if (!is_served)
        map_put_number(&privatizer->kept, array, 1);
    if (inst->op != OP_STORE || held == HOLDS_OWN_CELL)
        return held;
    return path.count == 1 && !inst->lanes.count ? HOLDS_OWN_CELL : HOLDS_EITHER;
}

static Holding follow(Privatizer *privatizer, Global *array, const Region *region, Holding held)
{
    FOR_INSTS (inst, region) {
        if (reduces(table_get(&privatizer->trees, inst->serial), array)) {
            if (held != HOLDS_OWN_CELL)
                map_put_number(&privatizer->kept, array, 1);
            held = HOLDS_FIRST_CELL;
        } else if (inst->op == OP_IF) {
            Holding then = follow(privatizer, array, inst->regions[0], held);
            held = follow(privatizer, array, inst->regions[1], held) == then ? then : HOLDS_EITHER;
        } else if (inst->op == OP_LOOP) {
            if (follow(privatizer, array, inst->regions[0], held) != held && held != HOLDS_EITHER)
                follow(privatizer, array, inst->regions[0], held = HOLDS_EITHER);
        } else if (touched_global(privatizer->arena, inst) == array) {
            held = follow_use(privatizer, array, inst, held);
        }
    }
    return held;
}

/* After a tree, a thread's own variable has the whole only in the first thread. */
static bool is_used_by_others(const Privatizer *privatizer, const Value *result)
{
    const Region *region = result->inst->parent;
    FOR_NESTED (inst, region) {
        bool is_used = values_include(inst->operands, result);
        for (int side = 0; side < 2 && inst->regions[side]; side++)
            is_used |= values_include(inst->regions[side]->yields, result);
        if (is_used && !is_for_first_thread(privatizer, inst))
            return true;
    }
    return values_include(region->yields, result);
}

static void find_trees(Privatizer *privatizer)
{
    FOR_NESTED (inst, privatizer->kernel->entry->body) {
        Tree *tree = match_tree(privatizer->arena, privatizer->kernel, inst);
        for (size_t i = 0; tree && i < tree->arrays.count; i++)
            if (tree->arrays.items[i].variable &&
                is_used_by_others(privatizer, carried_result(tree->arrays.items[i].variable)))
                tree = NULL;
        if (tree) {
            table_put(&privatizer->trees, inst->serial, tree);
            PUSH(privatizer->arena, privatizer->candidates, tree);
        }
    }
}

/* A tree stays if one of its arrays does, and then so do its others. */
static void keep_whole_trees(Privatizer *privatizer)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        FOR_EACH (i, privatizer->candidates) {
            const Tree *tree = privatizer->candidates.items[i];
            bool stays = false;
            FOR_EACH (k, tree->arrays)
                stays |= map_number(&privatizer->kept, tree->arrays.items[k].global);
            if (!stays || !table_get(&privatizer->trees, tree->loop->serial))
                continue;
            has_grown = true;
            table_put(&privatizer->trees, tree->loop->serial, NULL);
            FOR_EACH (k, tree->arrays)
                map_put_number(&privatizer->kept, tree->arrays.items[k].global, 1);
        }
    }
}

static void replace_tree(Privatizer *privatizer, Tree tree)
{
    Cloner *cloner = &privatizer->cloner;
    Builder *builder = cloner->builder;
    tree.first_reach = cloned(cloner, tree.first_reach);
    /* They may order other memory too. */
    FOR_NESTED (inst, tree.loop->regions[0])
        if (synchronizes(inst))
            clone_inst(cloner, inst);
    builder_follow(builder, tree.loop);
    FOR_EACH (i, tree.loop->results)
        bind_unnamed(cloner, tree.loop->results.items[i], zero(builder->module, tree.loop->results.items[i]->type));
    FOR_EACH (i, tree.arrays) {
        const TreeArray *array = &tree.arrays.items[i];
        Value *variable = cloned(cloner, map_get(&privatizer->variables, array->global));
        Value *whole = build_reduction(privatizer->kernels, builder, privatizer->kernel, &tree, array->op,
                                       build_load(builder, variable));
        const char *role = array->op == OP_ADD ? "sum" : array->op == OP_MAX ? "max" : "min";
        name_value(whole, intern_format(builder->module->context, "%s_%s", array->global->stem, role), true);
        build_store(builder, variable, whole);
        if (array->variable)
            bind_value(cloner, carried_result(array->variable), whole);
    }
}

static void privatize_inst(Cloner *cloner, Inst *inst)
{
    Privatizer *privatizer = (Privatizer *)cloner;
    const Tree *tree = table_get(&privatizer->trees, inst->serial);
    const Global *touched = touched_global(privatizer->arena, inst);
    Value *place = touched ? map_get(&privatizer->variables, touched) : NULL;
    if (tree) {
        replace_tree(privatizer, *tree);
        return;
    }
    if (!place) {
        clone_inst(cloner, inst);
        return;
    }
    place = cloned(cloner, place);
    Values path = access_of(privatizer->arena, inst->operands.items[0]).path;
    for (size_t i = 1; i < path.count; i++)
        place = build_element(cloner->builder, place, cloned(cloner, path.items[i]));
    if (inst->op == OP_LOAD)
        bind_value(cloner, inst->results.items[0], build_load(cloner->builder, place));
    else
        build_store_lanes(cloner->builder, place, inst->lanes, cloned(cloner, LAST(inst->operands)));
}

/* Only a function with a rule can, since all others that use group memory have been inlined. */
static bool calls_what_may_use_arrays(const Privatizer *privatizer)
{
    CallSearch changes = search_for_changes(privatizer->kernels, privatizer->arena);
    FOR_NESTED (inst, privatizer->kernel->entry->body)
        if (inst->op == OP_CALL && !inst->callee->is_built_in &&
            (inst->callee->unread.reach || is_found_in(&changes, inst->callee)))
            return true;
    return false;
}

static Value *build_cell_variable(Builder *builder, const Global *array)
{
    Value *variable = build_variable(builder, array->type->element, NULL);
    build_store(builder, variable, zero(builder->module, variable->type));
    return name_value(variable, intern_format(builder->module->context, "own_%s", array->stem), false);
}

void replace_trees(Kernels *kernels, const Kernel *kernel)
{
    Module *module = kernels->module;
    Function *entry = kernel->entry;
    Arena *arena = arena_create_under(kernels->arena);
    Map empty = {.arena = arena}, followed = empty;
    Privatizer privatizer = {{.visit = privatize_inst}, kernels, kernel, arena, table_in(arena), .kept = empty, empty};
    Globals arrays = {0};
    find_trees(&privatizer);
    FOR_EACH (i, privatizer.candidates)
        FOR_EACH (k, privatizer.candidates.items[i]->arrays) {
            Global *array = privatizer.candidates.items[i]->arrays.items[k].global;
            if (map_number(&followed, array))
                continue;
            map_put_number(&followed, array, 1);
            PUSH(arena, arrays, array);
            follow(&privatizer, array, entry->body, HOLDS_OWN_CELL);
        }
    keep_whole_trees(&privatizer);
    if (arrays.count && !calls_what_may_use_arrays(&privatizer)) {
        Builder builder = builder_at(module, entry->body, entry->body->first);
        FOR_EACH (i, arrays)
            if (!map_number(&privatizer.kept, arrays.items[i]))
                map_put(&privatizer.variables, arrays.items[i], build_cell_variable(&builder, arrays.items[i]));
        rewrite_body(module, entry, &privatizer.cloner);
        promote_variables(module, entry);
        simplify(module, entry, "replacing trees");
    }
    arena_destroy(arena);
}
