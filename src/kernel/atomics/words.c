/* Atomics on words that may hold floats. An exchange is left to access/words.c, as a store. */
#include "kernel/atomics/atomics.h"

#include "base/key.h"
#include "kernel/access/words.h"

bool is_word_sum(const Function *callee)
{
    const Param *params = callee->params.items;
    return callee->built_in == BUILT_IN_ATOMIC_ADD && !callee->form && type_is_float(LAST(callee->params).type) &&
           (params[0].type->kind == TYPE_RESOURCE || !type_is_float(params[0].type));
}

void build_sum_by_exchange(Kernels *kernels, Builder *builder, Access word, Value *amount)
{
    /* To exchange.c, the words themselves are as good as a twin that is declared as integers. */
    Key key = KEY(kernels->module->context, word.global, &kernels->twins);
    if (!map_get(&kernels->made, key)) {
        Twin *itself = NEW(kernels->arena, Twin);
        itself->global = word.global;
        map_put(&kernels->made, key, itself);
    }
    size_t rank = word.global->memory->rank;
    Cell cell = {map_get(&kernels->made, key), values_from(word.path, rank), amount->type,
                 .descriptor = {word.path.items, rank, 0}};
    exchange_in_cell(kernels, builder, cell, EXCHANGE_ADD, amount);
}

void follow_word_atomic(Exposer *exposer, Inst *atomic)
{
    Kernels *kernels = exposer->kernels;
    Access word = cell_of_atomic(kernels->arena, atomic);
    const WordMemory *memory = word_memory(kernels, word);
    bool needs_twin = memory && holds_floats(memory);
    if (!is_word_sum(atomic->callee)) {
        if (needs_twin && !adds_integers(atomic))
            refuse_atomic(kernels, exposer->addresses.uniformity.kernel, atomic);
        return;
    }
    Builder builder = builder_at(kernels->module, atomic->parent, atomic);
    builder.span = atomic->span;
    if (needs_twin)
        build_word_sum(kernels, &builder, word, LAST(atomic->operands));
    LAST(atomic->operands) = build1(&builder, OP_DETACH, LAST(atomic->operands));
}
