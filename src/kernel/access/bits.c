/* Only the words of a twinned buffer of uints have a place for the gradient of a float that is kept as bits. Each
 * other integer that goes to a twinned resource or to group memory is shown to diff/, which knows where it is from. */
#include "kernel/access/access.h"
#include "kernel/exposer.h"

static Value *run_nothing(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    (void)kernels, (void)builder, (void)accessor, (void)inputs;
    return NULL;
}

static Value *pass_nothing(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    (void)given;
    return run_nothing(kernels, builder, accessor, inputs);
}

static const AccessorKind WATCH = {run_nothing, pass_nothing, pass_nothing, .is_passive = false};

static bool holds_integers(const Type *type)
{
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (!type->fields[i].no_diff && holds_integers(type->fields[i].type))
            return true;
    if (type->kind == TYPE_ARRAY)
        return holds_integers(type->element);
    return type_is_numeric(type) && !type_is_float(type) && !type_is_bool(type);
}

static void watch(Exposer *exposer, Global *global, Value *value)
{
    Kernels *kernels = exposer->kernels;
    Builder *builder = exposer->cloner.builder;
    const Type *type = value->type;
    if (!value_region(value) || !holds_integers(type))
        return;
    /* What is known of an array holds for each of its elements. */
    for (uint32_t i = 0; !type_is_numeric(type) && i < (type->kind == TYPE_ARRAY ? 1 : type->count); i++)
        if (type->kind == TYPE_ARRAY || !type->fields[i].no_diff)
            watch(exposer, global, build_part(builder, value, i));
    if (!type_is_numeric(type))
        return;
    call_accessor(kernels, builder, (Accessor){.kind = &WATCH}, VALUES(value));
    Function *watcher = LAST(kernels->accessors)->function;
    watcher->access.loses_bits_in = global;
    watcher->access.loses_words = is_shared(global) && kernels->decodes_bits;
}

void watch_stored_bits(Exposer *exposer, const Inst *inst)
{
    Kernels *kernels = exposer->kernels;
    Global *global = kernels->has_bits ? written_global(kernels->arena, inst) : NULL;
    bool is_followed_memory =
        is_shared(global) ? exposer->addresses.uniformity.kernel != NULL : twin_of(global) != NULL;
    if (!is_followed_memory || is_in_no_diff_field(access_of(kernels->arena, inst->operands.items[0])))
        return;
    bool is_on_place = inst->op == OP_STORE || inst->callee->params.items[0].is_place;
    if (!is_on_place || (inst->op == OP_STORE && is_twinned_words(global) && !is_shared(global)))
        return;
    for (size_t i = 1; i < inst->operands.count; i++)
        watch(exposer, global, cloned(&exposer->cloner, inst->operands.items[i]));
}
