/* Finds which pieces the words of each memory hold, from all that is decoded from them, stored to them and moved
 * between them. */
#include "analysis/effects.h"
#include "analysis/live.h"
#include "kernel/access/word_follower.h"

static void add_news(Follower *follower, WordMemory *memory, Piece piece)
{
    follower->has_news |= add_piece(follower->kernels, memory, piece);
}

static void demand(Follower *follower, const WordBits *bits, Piece piece, bool is_sure)
{
    Piece own;
    const BitSource *source = source_of_piece(bits, piece, &own);
    if (!source || map_number(&follower->seen, piece_key(follower, source, own)) > is_sure)
        return;
    map_put_number(&follower->seen, piece_key(follower, source, own), 1U + is_sure);
    for (int side = 0; side < 2 && source->kind == SOURCE_CHOICE; side++)
        demand(follower, bits_of_side(&follower->tracer, source, side), own, is_sure);
    WordMemory *memory = source->kind == SOURCE_LOAD ? memory_of_load(follower, source->leaf) : NULL;
    if (!memory || !has_room(memory, own))
        return;
    follower->has_news |= !memory->is_read;
    memory->is_read = true;
    memory->is_sure |= is_sure;
    add_news(follower, memory, own);
}

/* Notes the pieces that end at each bit of a stored word. */
static void offer(Follower *follower, WordMemory *memory, const WordBits *bits)
{
    for (int top = 0; top < WORD_BITS; top++) {
        const BitSource *source = bits->from[top];
        const WordMemory *from = source && source->kind == SOURCE_LOAD ? memory_of_load(follower, source->leaf) : NULL;
        Piece own, number = source ? source->piece : WHOLE_FLOAT;
        bool keeps_sign = top + 1 < WORD_BITS && bits->from[top + 1] == source && bits->at[top + 1] == number.top;
        if (number.encoding == ENCODING_HALF && bits->at[top] == number.top - 1 && !keeps_sign)
            number = (Piece){ENCODING_HALF, number.top - 1, number.width - 1, true};
        memory->is_sure |= source && source->kind == SOURCE_NUMBER;
        Pieces pieces = from ? from->pieces : (Pieces){&number, source && source->kind == SOURCE_NUMBER, 0};
        FOR_EACH (i, pieces) {
            Piece piece = pieces.items[i];
            piece.top = top;
            if (pieces.items[i].top == bits->at[top] && source_of_piece(bits, piece, &own))
                add_news(follower, memory, piece);
        }
    }
}

bool is_tentative(const WordMemory *memory)
{
    return is_shared(memory->global) || twin_of(memory->global)->is_tentative;
}

bool twin_is_needed(const WordMemory *memory)
{
    if (is_shared(memory->global))
        return memory->is_read;
    return !is_tentative(memory) || memory->pieces.count || memory->holds_bits;
}

bool holds_floats(const WordMemory *memory)
{
    return twin_is_needed(memory) && (memory->is_sure || (!memory->field && !is_tentative(memory)));
}

Pieces pieces_to_store(const WordMemory *memory)
{
    return memory->pieces.count ? memory->pieces : (Pieces){(Piece *)&WHOLE_FLOAT, 1, 0};
}

const WordBits *bits_of_loaded_float(Follower *follower, Component leaf)
{
    return bits_of_source(&follower->tracer, SOURCE_LOAD, leaf);
}

Components loaded_floats(Follower *follower, const Inst *load)
{
    Components all = {0}, floats = {0};
    if (moves_bytes(load))
        list_word_leaves(follower, (Component){.value = load->results.items[0]}, true, &all);
    FOR_EACH (i, all)
        if (type_is_float(type_of_leaf(all.items[i])))
            PUSH(follower->arena, floats, all.items[i]);
    return floats;
}

static bool makes_bits(Follower *follower, const Inst *inst)
{
    if (inst->op == OP_CALL && !inst->callee->is_built_in && !inst->callee->access.is_accessor) {
        Effects effects = effects_of(follower->arena, inst->callee, EDGES_AS_WRITTEN);
        return effects.makes_bits || effects.has_unread_code;
    }
    bool casts = inst->op == OP_BITCAST || has_trait(built_in_of(inst), TRAIT_REINTERPRETS) ||
                 (inst->op == OP_CALL && inst->callee->access.gives_words);
    return casts && type_is_float(inst->operands.items[0]->type);
}

/* Whether anything that is stored there comes from the bits of a float, in any way. */
static bool may_hold_bits(Follower *follower, const Region *body, const WordMemory *memory)
{
    Liveness liveness = liveness_in(follower->arena, body);
    FOR_EACH (i, follower->stores) {
        const StoredWord *word = &follower->stores.items[i];
        if (word->memory == memory || (!word->memory && word->access.global == memory->global))
            mark_live(&liveness, VALUES(word->leaf.value));
    }
    FOR_NESTED (inst, body) {
        const Global *read = is_live(&liveness, inst) ? read_global(follower->arena, inst) : NULL;
        if (is_live(&liveness, inst) && makes_bits(follower, inst))
            return true;
        FOR_EACH (i, follower->kernels->word_memories) {
            const WordMemory *other = follower->kernels->word_memories.items[i];
            if (read && twin_of(other->global) == twin_of(read) && (other->holds_bits || other->pieces.count) &&
                is_shared(memory->global))
                return true;
        }
    }
    return false;
}

void survey_words(Follower *follower, const Region *body)
{
    Piece piece;
    FOR_EACH (i, follower->decodes)
        for (uint32_t lane = 0; lane < follower->decodes.items[i]->results.items[0]->type->count; lane++) {
            const WordBits *bits = decoded_bits(&follower->tracer, follower->decodes.items[i], lane, &piece);
            demand(follower, bits, piece, true);
        }
    FOR_EACH (i, follower->loads) {
        Components floats = loaded_floats(follower, follower->loads.items[i]);
        FOR_EACH (k, floats)
            demand(follower, bits_of_loaded_float(follower, floats.items[k]), WHOLE_FLOAT, true);
    }
    FOR_EACH (i, follower->stores)
        if (!follower->stores.items[i].memory) /* an atomic's word has a memory too */
            word_memory(follower->kernels, follower->stores.items[i].access);
    do {
        follower->has_news = false;
        FOR_EACH (i, follower->stores) {
            const StoredWord *word = &follower->stores.items[i];
            FOR_EACH (k, word->outcomes)
                offer(follower, word->memory, word->outcomes.items[k]);
            for (size_t k = 0; word->memory && twin_is_needed(word->memory) && k < pieces_to_store(word->memory).count;
                 k++)
                demand(follower, trace_bits(&follower->tracer, word->leaf), pieces_to_store(word->memory).items[k],
                       false);
        }
        FOR_EACH (i, follower->kernels->word_memories) {
            WordMemory *memory = follower->kernels->word_memories.items[i];
            if (twin_of(memory->global) && is_tentative(memory) && !memory->holds_bits &&
                may_hold_bits(follower, body, memory))
                follower->has_news = memory->holds_bits = true;
        }
    } while (follower->has_news);
}
