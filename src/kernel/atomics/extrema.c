/* An atomic minimum or maximum leaves one thread's value in the cell. So each thread whose value is there afterwards
 * stores it again, and one of those takes the gradient. If none does, the gradient stays with the old value. */
#include "kernel/atomics/atomics.h"

#include <float.h>
#include <string.h>

#include "ir/source_form.h"
#include "kernel/access/access.h"
#include "kernel/access/words.h"
#include "opt/simplify.h"

/* How far a value that is computed again may lie from the forward pass's, in units of its last place. A driver may fuse
 * other operations in the backward kernel. */
enum { ROUNDING_STEPS = 16 };

static bool may_carry_gradient(Kernels *kernels, Arena *arena, const Inst *atomic)
{
    Access cell = cell_of_atomic(arena, atomic);
    if (!twin_of(written_global(arena, atomic)) || has_used_result(atomic))
        return false;
    bool is_texel = !cell.global;
    return is_texel ||
           (!is_in_no_diff_field(cell) && (type_is_float(LAST(atomic->operands)->type) || word_memory(kernels, cell)));
}

static Value *build_detached(Builder *builder, Value *value)
{
    Value *real = float_of_bits(value);
    return real ? build_bitcast(builder, value->type, build1(builder, OP_DETACH, real))
                : build1(builder, OP_DETACH, value);
}

/* Group memory. */

bool is_settled(const Kernels *kernels, const Inst *inst)
{
    return inst->op == OP_CALL && map_number(&kernels->settled, inst->callee);
}

/* The outermost instruction that is `inst` or holds it, and has no barrier. All threads come to the end of that. */
static Inst *holder_in_phase(Inst *inst)
{
    while (inst->parent->owner && !has_inside(inst->parent->owner, is_barrier))
        inst = inst->parent->owner;
    return inst;
}

static bool keeps_its_index(const Inst *atomic, const Inst *holder)
{
    for (const Inst *inst = atomic; inst != holder; inst = inst->parent->owner)
        if (inst->parent->owner->op == OP_LOOP && !can_copy_out(atomic->operands.items[0], inst->parent, NULL))
            return false;
    return true;
}

static void settle_in_group(Kernels *kernels, Arena *arena, Inst *atomic, Inst *holder)
{
    Module *module = kernels->module;
    Access cell = cell_of_atomic(arena, atomic);
    Value *value = LAST(atomic->operands), *truth = constant_bool(module, true);
    Builder before = builder_at(module, holder->parent, holder), at = builder_at(module, atomic->parent, atomic),
            after = builder_at(module, holder->parent, holder->next);
    before.span = at.span = after.span = atomic->span;
    Value *has_offered = build_zeroed_variable(&before, truth->type, "has_offered"),
          *best = build_zeroed_variable(&before, value->type, "offer");
    cell.path = values_copy(arena, cell.path);
    FOR_EACH (i, cell.path) {
        if (!value_region(cell.path.items[i]))
            continue;
        Value *index = build_zeroed_variable(&before, cell.path.items[i]->type, "index");
        build_store(&at, index, cell.path.items[i]);
        cell.path.items[i] = build_load(&after, index);
    }
    Value *earlier = build_load(&at, best);
    Value *beats = build2(&at, built_in_of(atomic) == BUILT_IN_ATOMIC_MIN ? OP_LESS : OP_GREATER, value, earlier);
    Value *is_best = build2(&at, OP_OR, build1(&at, OP_NOT, build_load(&at, has_offered)), beats);
    build_store(&at, best, build3(&at, OP_SELECT, is_best, value, earlier));
    build_store(&at, has_offered, truth);

    LAST(atomic->operands) = build_detached(&at, value);
    Function *callee = NEW(kernels->arena, Function);
    *callee = *atomic->callee;
    atomic->callee = callee;
    map_put_number(&kernels->settled, callee, 1);

    build_barrier(&after);
    builder_enter(&after, build_inst(&after, OP_IF, VALUES(build_load(&after, has_offered)))->regions[0]);
    Value *place = build_place(&after, cell), *offer = build_convert(&after, place->type, build_load(&after, best));
    Value *has_won = build2(&after, OP_EQUAL, build_load(&after, place), offer);
    builder_enter(&after, build_inst(&after, OP_IF, VALUES(has_won))->regions[0]);
    build_store(&after, place, offer);
    builder_leave(&after);
    builder_leave(&after);
    build_barrier(&after);
}

void settle_group_extrema(Kernels *kernels, const Kernel *kernel)
{
    Arena *scratch = arena_create_under(kernels->arena);
    VEC(Inst *) atomics = {0};
    FOR_NESTED (inst, kernel->entry->body)
        if (is_extremum(inst) && is_shared(written_global(scratch, inst)) &&
            (type_is_float(LAST(inst->operands)->type) || float_of_bits(LAST(inst->operands))) &&
            may_carry_gradient(kernels, scratch, inst) && keeps_its_index(inst, holder_in_phase(inst)))
            PUSH(scratch, atomics, inst);
    FOR_EACH (i, atomics)
        settle_in_group(kernels, scratch, atomics.items[i], holder_in_phase(atomics.items[i]));
    if (atomics.count) {
        promote_variables(kernels->module, kernel->entry);
        simplify(kernels->module, kernel->entry, "settling extrema");
    }
    arena_destroy(scratch);
}

/* Resources. */

static bool may_come_after(UseStudy *study, const CellUse *later, const CellUse *use)
{
    return may_meet_in_thread(study, use, later, 1) || may_meet_across_barrier(study, use, later, 1);
}

static bool may_be_overwritten(UseStudy *study, const CellUse *load)
{
    FOR_EACH (i, study->uses)
        if (study->uses.items[i].writes && may_come_after(study, &study->uses.items[i], load))
            return true;
    return false;
}

/* Whether the output holds what the extrema left in the cell, and no load sees the winner of only some of them. */
static bool output_tells_winner(UseStudy *study, const CellUse *atomic)
{
    FOR_EACH (i, study->uses) {
        const CellUse *other = &study->uses.items[i];
        if (other->global != atomic->global || is_extremum(other->inst))
            continue;
        if (other->is_atomic
                ? may_meet(study, atomic, other, (Viewpoint){.who = WHO_ANY_THREAD}, 0)
                : may_come_after(study, other, atomic) && (other->writes || may_be_overwritten(study, other)))
            return false;
    }
    return true;
}

static Value *build_is_held(Builder *builder, Value *value, Value *held)
{
    Module *module = builder->module;
    const Type *type = value->type;
    Value *own = build_detached(builder, value), *is_equal = build2(builder, OP_EQUAL, own, held);
    if (float_of_bits(value)) {
        Value *gap = as_scalar(builder, SCALAR_UINT, build2(builder, OP_SUB, held, own));
        return build2(builder, OP_LESS_EQUAL, build2(builder, OP_ADD, gap, constant(module, gap->type, ROUNDING_STEPS)),
                      constant(module, gap->type, 2 * ROUNDING_STEPS));
    }
    if (!type_is_float(type) || type->scalar == SCALAR_HALF)
        return is_equal;
    Value *slack = constant(module, type, ROUNDING_STEPS * (type->scalar == SCALAR_FLOAT ? FLT_EPSILON : DBL_EPSILON));
    Value *is_near = build2(builder, OP_LESS, build1(builder, OP_ABS, build2(builder, OP_SUB, own, held)),
                            build2(builder, OP_MUL, slack, build1(builder, OP_ABS, held)));
    return build2(builder, OP_OR, is_equal, is_near);
}

/* As the source would spell it, so that the twins of images take it for the source's own. */
static Values build_image_call(Builder *builder, BuiltIn built_in, const char *name, const Type *result,
                               Values operands)
{
    const BuiltInForm *form = built_in_info(built_in)->forms;
    while (strcmp(form->name, name) != 0)
        form++;
    return build_form(builder, built_in, form, result, operands, NULL, 0);
}

/* `whole` is a place, or else a buffer or an image with the cell `at` in it. */
static Value *load_cell(Builder *builder, Value *whole, Value *at)
{
    if (whole->type->kind != TYPE_RESOURCE)
        return build_load(builder, whole);
    if (type_is_by_bytes(whole->type))
        return build_built_in(builder, BUILT_IN_LOAD_BYTES, type_scalar(builder->module->types, SCALAR_UINT),
                              VALUES(whole, at));
    Values texel =
        build_image_call(builder, BUILT_IN_FETCH, "imageLoad", whole->type->resource.texel, VALUES(whole, at));
    return build_part(builder, texel.items[0], 0);
}

static void store_cell(Builder *builder, Value *whole, Value *at, Value *value)
{
    if (whole->type->kind != TYPE_RESOURCE)
        build_store(builder, whole, value);
    else if (type_is_by_bytes(whole->type))
        build_built_in(builder, BUILT_IN_STORE_BYTES, NULL, VALUES(whole, at, as_scalar(builder, SCALAR_UINT, value)));
    else
        build_image_call(builder, BUILT_IN_STORE_TEXEL, "imageStore", NULL,
                         VALUES(whole, at, build_splat(builder, whole->type->resource.texel, value)));
}

static void store_if_held(Kernels *kernels, const Kernel *kernel, const CellUse *use)
{
    Inst *atomic = use->inst;
    Builder builder = builder_at(kernels->module, atomic->parent, atomic);
    builder.span = atomic->span;
    Value *const *x = atomic->operands.items;
    Value *value = LAST(atomic->operands),
          *output = build_place_in(&builder, version_of(kernels, kernel, use->global, AGE_FINAL), use);
    Value *held = build_convert(&builder, value->type, build1(&builder, OP_DETACH, load_cell(&builder, output, x[1])));
    builder_enter(&builder, build_inst(&builder, OP_IF, VALUES(build_is_held(&builder, value, held)))->regions[0]);
    store_cell(&builder, x[0], x[1], value);
    inst_unlink(atomic);
}

void settle_extrema(Kernels *kernels, const Kernel *kernel)
{
    bool has_extremum = false;
    FOR_NESTED (inst, kernel->entry->body)
        has_extremum |= is_extremum(inst);
    if (!has_extremum)
        return;
    Arena *scratch = arena_create_under(kernels->arena);
    UseStudy study = study_uses(kernels, scratch, kernel, false);
    CellUses settled = {0};
    FOR_EACH (i, study.uses) {
        const CellUse *use = &study.uses.items[i];
        if (is_extremum(use->inst) && !use->is_opaque && may_carry_gradient(kernels, scratch, use->inst) &&
            output_tells_winner(&study, use))
            PUSH(scratch, settled, *use);
    }
    FOR_EACH (i, settled)
        store_if_held(kernels, kernel, &settled.items[i]);
    arena_destroy(scratch);
}
