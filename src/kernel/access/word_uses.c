/* Lists the loads, stores and decodings of words in a function. */
#include "kernel/access/offsets.h"
#include "kernel/access/word_follower.h"
#include "kernel/atomics/atomics.h"
#include "kernel/texture/texture.h"

enum { MOST_OUTCOMES = 64 };

Key piece_key(const Follower *follower, const BitSource *source, Piece piece)
{
    size_t number =
        (((size_t)piece.top * WORD_BITS + (size_t)piece.width) * 4 + piece.encoding) * 2 + piece.is_unsigned;
    return key_with_number(follower->kernels->module->context, source, number);
}

Builder builder_before(const Follower *follower, Inst *inst)
{
    Builder builder = builder_at(follower->kernels->module, inst->parent, inst);
    builder.span = inst->span;
    return builder;
}

bool moves_bytes(const Inst *inst)
{
    return built_in_rule(inst) == RULE_WORDS && inst->results.count < 2;
}

/* Whether a typed access to bytes moves only whole words, in an order that no option changes. */
static bool is_made_of_words(const Type *type)
{
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (!is_made_of_words(type->fields[i].type))
            return false;
    if (type->kind == TYPE_SCALAR)
        return type->scalar == SCALAR_FLOAT || type->scalar == SCALAR_INT || type->scalar == SCALAR_UINT;
    return type->kind == TYPE_STRUCT ||
           ((type->kind == TYPE_VECTOR || type->kind == TYPE_ARRAY) && is_made_of_words(type->element));
}

bool moves_texel(const Follower *follower, const Inst *inst)
{
    return integer_texel_use(follower->kernels, inst).handle;
}

/* With no global for a channel that the format lacks. */
static Access access_to_channel(Follower *follower, Inst *inst, Component leaf)
{
    Kernels *kernels = follower->kernels;
    TexelUse use = integer_texel_use(kernels, inst);
    Builder builder = builder_before(follower, inst);
    Cloner in_place = cloner_for(&builder);
    Texel texel = cloned_texel(cloned_texture(kernels, &in_place, use.handle), &in_place, use);
    Value *none = constant_int(kernels->module, 0);
    Value *steps[TEXEL_STEPS] = {texel.position, texel.level, texel.sample,
                                 leaf.path.count ? leaf.path.items[0] : use.lane};
    Access access = texture_access(kernels, use.handle);
    access.path = values_copy(follower->arena, access.path);
    for (int i = 0; i < TEXEL_STEPS; i++)
        PUSH(follower->arena, access.path, steps[i] ? steps[i] : none);
    const Value *channel = constant_of(LAST(access.path));
    return access.global && !(channel && channel->number.integer >= access.global->memory->channels) ? access
                                                                                                     : (Access){0};
}

Access access_to_leaf(Follower *follower, Inst *inst, Component leaf)
{
    if (moves_texel(follower, inst))
        return access_to_channel(follower, inst, leaf);
    Access access = is_atomic(inst) ? cell_of_atomic(follower->arena, inst) : (Access){0};
    access = access.global ? access : access_of(follower->arena, inst->operands.items[0]);
    if (moves_bytes(inst)) {
        Builder builder = builder_before(follower, inst);
        ByteOffset offset = {0};
        Value *start = inst->operands.items[1];
        offset_of_path(&builder, packed_as(&follower->kernels->packer, leaf.value->type, PACKING_SCALAR, ORDER_ROWS),
                       leaf.path, &offset);
        PUSH(follower->arena, access.path,
             build2(&builder, OP_ADD, start, constant(builder.module, start->type, (double)offset.fixed)));
    } else if (inst->lanes.count && inst->operands.items[0]->type->kind == TYPE_VECTOR) {
        size_t lane = leaf.path.count ? (size_t)leaf.path.items[0]->number.integer : 0;
        PUSH(follower->arena, access.path, constant_int(follower->kernels->module, inst->lanes.at[lane]));
    } else {
        FOR_EACH (i, leaf.path)
            PUSH(follower->arena, access.path, leaf.path.items[i]);
    }
    return access;
}

WordMemory *memory_of_load(Follower *follower, Component leaf)
{
    Inst *inst = leaf.value->inst;
    const Global *global = read_global(follower->arena, inst);
    bool is_of_buffer = global && !type_is_texture(bound_type(global));
    if (!moves_texel(follower, inst) &&
        !(is_of_buffer && (inst->op == OP_LOAD || (moves_bytes(inst) && is_made_of_words(leaf.value->type)))))
        return NULL;
    return word_memory(follower->kernels, access_to_leaf(follower, inst, leaf));
}

void list_word_leaves(Follower *follower, Component leaf, bool takes_floats, Components *leaves)
{
    const Type *type = type_of_leaf(leaf);
    if (type->kind == TYPE_RESOURCE || (type_is_numeric(innermost(type)) && !takes_floats &&
                                        (type_is_float(innermost(type)) || type_is_bool(innermost(type)))))
        return;
    if (type->kind == TYPE_SCALAR)
        PUSH(follower->arena, *leaves, leaf);
    for (uint32_t i = 0; type->kind != TYPE_SCALAR && i < type->count; i++)
        if (type->kind != TYPE_STRUCT || !type->fields[i].no_diff)
            list_word_leaves(follower, leaf_inside(follower->kernels->module, follower->arena, leaf, i), takes_floats,
                             leaves);
}

/* The choices that have been made on the way to an outcome. */
typedef struct Chosen {
    const BitSource *choice;
    const WordBits *bits;
    const struct Chosen *earlier;
} Chosen;

/* A loop's word that comes round to where it was adds nothing. One that has moved could be anywhere. */
static const WordBits *bits_met_again(Follower *follower, const Chosen *chosen, const WordBits *bits)
{
    static const WordBits nothing;
    for (int i = 0; i < WORD_BITS; i++)
        if (bits->from[i] == chosen->choice &&
            (chosen->bits->from[i] != chosen->choice || chosen->bits->at[i] != bits->at[i]))
            return bits_of_source(&follower->tracer, SOURCE_OTHER, chosen->choice->leaf);
    return &nothing;
}

static void list_outcomes(Follower *follower, const WordBits *bits, const Chosen *earlier, Outcomes *outcomes)
{
    const BitSource *choice = NULL;
    for (int i = 0; i < WORD_BITS; i++)
        choice = bits->from[i] && bits->from[i]->kind == SOURCE_CHOICE ? bits->from[i] : choice;
    if (!choice) {
        PUSH(follower->arena, *outcomes, bits);
        return;
    }
    const Chosen *again = earlier;
    size_t depth = outcomes->count;
    for (; again && again->choice != choice; again = again->earlier)
        depth++;
    const WordBits *only = again                   ? bits_met_again(follower, again, bits)
                           : depth > MOST_OUTCOMES ? bits_of_source(&follower->tracer, SOURCE_OTHER, choice->leaf)
                                                   : NULL;
    for (int side = 0; side < (only ? 1 : 2); side++) {
        const WordBits *taken = only ? only : bits_of_side(&follower->tracer, choice, side);
        WordBits *outcome = NEW(follower->arena, WordBits);
        for (int i = 0; i < WORD_BITS; i++) {
            bool is_chosen = bits->from[i] == choice;
            outcome->from[i] = is_chosen ? taken->from[bits->at[i]] : bits->from[i];
            outcome->at[i] = (int8_t)(is_chosen ? taken->at[bits->at[i]] : bits->at[i]);
        }
        list_outcomes(follower, outcome, &(Chosen){choice, bits, earlier}, outcomes);
    }
}

static void note_store(Follower *follower, Inst *inst)
{
    bool stores = inst->op == OP_STORE || moves_bytes(inst) ||
                  (built_in_of(inst) == BUILT_IN_ATOMIC_EXCHANGE && !has_used_result(inst));
    bool is_of_texture = type_is_texture(bound_type(written_global(follower->arena, inst)));
    bool is_plain = is_of_texture ? moves_texel(follower, inst) : stores;
    if (!is_plain && !stores && !is_atomic(inst))
        return;
    WordMemory *changed =
        is_atomic(inst) ? word_memory(follower->kernels, cell_of_atomic(follower->arena, inst)) : NULL;
    if (changed)
        set_mark(&follower->exposer->words.followed, inst->serial);
    if (changed && !is_plain && !is_settled(follower->kernels, inst))
        PUSH(follower->arena, follower->atomics, inst);
    if (changed && is_word_sum(inst->callee)) {
        add_piece(follower->kernels, changed, WHOLE_FLOAT);
        changed->is_sure = changed->holds_bits = true;
    }
    Components leaves = {0};
    list_word_leaves(follower, (Component){.value = LAST(inst->operands)}, moves_bytes(inst), &leaves);
    FOR_EACH (k, leaves) {
        StoredWord word = {inst, leaves.items[k], .access = access_to_leaf(follower, inst, leaves.items[k])};
        if (!word.access.global)
            continue;
        word.memory = is_plain ? word_memory(follower->kernels, word.access) : NULL;
        if (word.memory)
            list_outcomes(follower, trace_bits(&follower->tracer, word.leaf), NULL, &word.outcomes);
        if (word.memory || !is_in_no_diff_field(access_of(follower->arena, inst->operands.items[0])))
            PUSH(follower->arena, follower->stores, word);
    }
}

void note_word_use(Follower *follower, Inst *inst)
{
    Value *texture = integer_texel_use(follower->kernels, inst).handle;
    const Global *global =
        texture ? texture_access(follower->kernels, texture).global : touched_global(follower->arena, inst);
    bool is_followed =
        is_shared(global) ? follower->exposer->addresses.uniformity.kernel != NULL : twin_of(global) != NULL;
    if (decodes_bits(inst))
        PUSH(follower->arena, follower->decodes, inst);
    if (!is_followed || (type_is_texture(bound_type(global)) && !has_followed_words(global)))
        return;
    /* diff/ refuses to make floats of what any other lookup gives. */
    if (texture || (type_is_texture(bound_type(global)) && !written_global(follower->arena, inst)))
        set_mark(&follower->exposer->words.followed, inst->serial);
    if (moves_bytes(inst)) {
        const Type *type = (inst->results.count ? inst->results.items[0] : LAST(inst->operands))->type;
        if (!is_made_of_words(type))
            return;
        set_mark(&follower->exposer->words.followed, inst->serial);
    }
    if (written_global(follower->arena, inst))
        note_store(follower, inst);
    else if (has_followed_words(global) && (inst->op == OP_LOAD || moves_bytes(inst)))
        PUSH(follower->arena, follower->loads, inst);
}
