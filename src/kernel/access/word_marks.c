/* Accessors that touch no memory, and only tell diff/ something of a value. */
#include "ir/built_in_call.h"
#include "kernel/access/access.h"
#include "kernel/access/words.h"

static Value *run_packing(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    Value *numbers = inputs.items[0];
    if (numbers->type->kind == TYPE_SCALAR)
        return build_bitcast(builder, accessor->result, numbers);
    Value *halves[2];
    for (uint32_t i = 0; i < COUNT_OF(halves); i++)
        halves[i] =
            build_built_in(builder, BUILT_IN_PACK_HALF, accessor->result, VALUES(build_part(builder, numbers, i)));
    return build2(builder, OP_BIT_OR, halves[0],
                  build2(builder, OP_SHIFT_LEFT, halves[1], constant(kernels->module, accessor->result, 16)));
}

static Value *pass_nothing(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *given)
{
    (void)builder, (void)accessor, (void)given;
    return zero(kernels->module, LAST(inputs)->type);
}

static const AccessorKind SAME = {give_first_input, pass_nothing, pass_nothing, .is_passive = true};
static const AccessorKind PACKING = {run_packing, pass_nothing, pass_nothing, .is_passive = true};
static const AccessorKind WATCH = {give_nothing, pass_nothing, pass_nothing, .is_passive = false};

Value *build_word_of(Kernels *kernels, Builder *builder, Value *numbers)
{
    Value *word = call_accessor(kernels, builder, (Accessor){&PACKING, .result = scalar_type(kernels, SCALAR_UINT)},
                                VALUES(numbers));
    word->inst->callee->access.gives_words = true;
    return word;
}

Value *build_word_like(Kernels *kernels, Builder *builder, Value *known, Value *carrier)
{
    Value *word = call_accessor(kernels, builder, (Accessor){&SAME, .result = known->type}, VALUES(known, carrier));
    word->inst->callee->access.stands_for_last = true;
    return word;
}

Value *build_suspect(Kernels *kernels, Builder *builder, Value *word)
{
    word = call_accessor(kernels, builder, (Accessor){&SAME, .result = word->type}, VALUES(word));
    word->inst->callee->access.gives_words = word->inst->callee->access.gives_bits = true;
    return word;
}

void build_watch(Kernels *kernels, Builder *builder, const Global *memory, Value *integer, bool loses_words)
{
    if (!value_region(integer))
        return;
    call_accessor(kernels, builder, (Accessor){.kind = &WATCH}, VALUES(integer));
    Function *watcher = LAST(kernels->accessors)->function;
    watcher->access.loses_bits_in = memory;
    watcher->access.loses_words = loses_words;
}
