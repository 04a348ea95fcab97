/* First finds which pieces the words of each memory hold, from all that is decoded from them, stored to them and moved
 * between them. Then adds, in place, the floats that carry those pieces' gradients. */
#include "kernel/access/words.h"

#include "analysis/effects.h"
#include "analysis/live.h"
#include "base/key.h"
#include "kernel/access/access.h"
#include "kernel/access/offsets.h"
#include "kernel/atomics/atomics.h"
#include "kernel/texture/texture.h"

enum { MOST_OUTCOMES = 64 };

typedef VEC(const WordBits *) Outcomes;

/* One word of a store. */
typedef struct StoredWord {
    Inst *inst;
    Component leaf;
    Access access;
    WordMemory *memory; /* NULL where the twin has no place for it, or it is an atomic but no exchange */
    Outcomes outcomes;  /* what it may be, with no choice left in it */
} StoredWord;

typedef struct Follower {
    Exposer *exposer;
    Kernels *kernels;
    Arena *arena;
    BitTracer tracer;
    VEC(Inst *) decodes, loads, atomics;
    VEC(StoredWord) stores;
    Map seen, carriers; /* both by source and piece */
    bool has_news;
} Follower;

static Key key_of(const Follower *follower, const BitSource *source, Piece piece)
{
    size_t number =
        (((size_t)piece.top * WORD_BITS + (size_t)piece.width) * 4 + piece.encoding) * 2 + piece.is_unsigned;
    return key_with_number(follower->kernels->module->context, source, number);
}

static Builder builder_before(const Follower *follower, Inst *inst)
{
    Builder builder = builder_at(follower->kernels->module, inst->parent, inst);
    builder.span = inst->span;
    return builder;
}

static bool moves_bytes(const Inst *inst)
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

static bool moves_texel(const Follower *follower, const Inst *inst)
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

/* Where a part of what `inst` loads or stores lies. */
static Access access_to_leaf(Follower *follower, Inst *inst, Component leaf)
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

static WordMemory *memory_of_load(Follower *follower, Component leaf)
{
    Inst *inst = leaf.value->inst;
    const Global *global = read_global(follower->arena, inst);
    bool is_of_buffer = global && !type_is_texture(bound_type(global));
    if (!moves_texel(follower, inst) &&
        !(is_of_buffer && (inst->op == OP_LOAD || (moves_bytes(inst) && is_made_of_words(leaf.value->type)))))
        return NULL;
    return word_memory(follower->kernels, access_to_leaf(follower, inst, leaf));
}

/* Its integers; or all its scalars. */
static void list_leaves(Follower *follower, Component leaf, bool takes_floats, Components *leaves)
{
    const Type *type = type_of_leaf(leaf);
    if (type->kind == TYPE_RESOURCE || (type_is_numeric(innermost(type)) && !takes_floats &&
                                        (type_is_float(innermost(type)) || type_is_bool(innermost(type)))))
        return;
    if (type->kind == TYPE_SCALAR)
        PUSH(follower->arena, *leaves, leaf);
    for (uint32_t i = 0; type->kind != TYPE_SCALAR && i < type->count; i++)
        if (type->kind != TYPE_STRUCT || !type->fields[i].no_diff)
            list_leaves(follower, leaf_inside(follower->kernels->module, follower->arena, leaf, i), takes_floats,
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
    list_leaves(follower, (Component){.value = LAST(inst->operands)}, moves_bytes(inst), &leaves);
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

static void note_inst(Follower *follower, Inst *inst)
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

/* The survey. */

static void add_news(Follower *follower, WordMemory *memory, Piece piece)
{
    follower->has_news |= add_piece(follower->kernels, memory, piece);
}

static void demand(Follower *follower, const WordBits *bits, Piece piece, bool is_sure)
{
    Piece own;
    const BitSource *source = source_of_piece(bits, piece, &own);
    if (!source || map_number(&follower->seen, key_of(follower, source, own)) > is_sure)
        return;
    map_put_number(&follower->seen, key_of(follower, source, own), 1U + is_sure);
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

static bool is_tentative(const WordMemory *memory)
{
    return is_shared(memory->global) || twin_of(memory->global)->is_tentative;
}

/* Whether stores must give its twin their gradients. */
static bool is_needed(const WordMemory *memory)
{
    if (is_shared(memory->global))
        return memory->is_read;
    return !is_tentative(memory) || memory->pieces.count || memory->holds_bits;
}

bool holds_floats(const WordMemory *memory)
{
    return is_needed(memory) && (memory->is_sure || (!memory->field && !is_tentative(memory)));
}

/* A word of which nothing is known may be a float. */
static Pieces pieces_to_store(const WordMemory *memory)
{
    return memory->pieces.count ? memory->pieces : (Pieces){(Piece *)&WHOLE_FLOAT, 1, 0};
}

static const WordBits *bits_of_loaded_float(Follower *follower, Component leaf)
{
    return bits_of_source(&follower->tracer, SOURCE_LOAD, leaf);
}

/* The floats that a typed load takes from bytes. */
static Components loaded_floats(Follower *follower, const Inst *load)
{
    Components all = {0}, floats = {0};
    if (moves_bytes(load))
        list_leaves(follower, (Component){.value = load->results.items[0]}, true, &all);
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

static void survey(Follower *follower, const Region *body)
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
            for (size_t k = 0; word->memory && is_needed(word->memory) && k < pieces_to_store(word->memory).count; k++)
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

/* The carriers: floats that have the gradient of a piece, whatever their value. */

static Value *no_gradient(const Follower *follower)
{
    return zero(follower->kernels->module, scalar_type(follower->kernels, SCALAR_FLOAT));
}

static Value *value_of(Builder *builder, Component leaf)
{
    return leaf.path.count ? build_extract(builder, leaf.value, leaf.path) : leaf.value;
}

static Value *carrier_of(Follower *follower, Builder *builder, const WordBits *bits, Piece piece, bool is_decoded);

static Value *number_carrier(Builder *builder, const BitSource *source, Piece piece)
{
    Value *number = as_scalar(builder, SCALAR_FLOAT, value_of(builder, source->leaf));
    Value *none = zero(builder->module, number->type), *one = constant(builder->module, number->type, 1);
    if (piece.is_unsigned) /* unlike abs, this has a slope at 0 */
        return build3(builder, OP_SELECT, build2(builder, OP_LESS, number, none), build1(builder, OP_NEG, number),
                      number);
    if (piece.encoding <= ENCODING_HALF)
        return number;
    return build3(builder, OP_CLAMP, number, piece.encoding == ENCODING_UNORM ? none : build1(builder, OP_NEG, one),
                  one);
}

static Value *load_carrier(Follower *follower, const BitSource *source, Piece piece)
{
    Inst *load = source->leaf.value->inst;
    Builder builder = builder_before(follower, load);
    Access access = access_to_leaf(follower, load, source->leaf);
    Sharing sharing =
        moves_texel(follower, load) ? SHARING_SOME : load_sharing(&follower->exposer->addresses, load, access.path);
    return build_word_term(follower->kernels, &builder, access, piece, sharing);
}

static Value *carrier_at_end(Follower *follower, Region *region, const BitSource *choice, int side, Piece piece,
                             bool is_decoded)
{
    Builder builder = builder_at(follower->kernels->module, region, NULL);
    builder.span = region->owner->span;
    return carrier_of(follower, &builder, bits_of_side(&follower->tracer, choice, side), piece, is_decoded);
}

static Value *loop_carrier(Follower *follower, const BitSource *choice, Piece piece, bool is_decoded, Key key)
{
    const Value *value = choice->leaf.value;
    if (value->kind == VALUE_RESULT) {
        Component carried = {value->inst->regions[0]->params.items[value->index + 1], choice->leaf.path};
        return carried_result(
            carrier_of(follower, NULL, bits_of_source(&follower->tracer, SOURCE_CHOICE, carried), piece, is_decoded));
    }
    Inst *loop = value->region->owner;
    Builder builder = builder_before(follower, loop);
    Value *first = carrier_of(follower, &builder, bits_of_side(&follower->tracer, choice, 0), piece, is_decoded);
    Value *carried = add_carried(builder.module, loop, first);
    map_put(&follower->carriers, key, carried);
    set_next(carried, carrier_at_end(follower, loop->regions[0], choice, 1, piece, is_decoded));
    return carried;
}

static Value *choice_carrier(Follower *follower, const BitSource *choice, Piece piece, bool is_decoded, Key key)
{
    Component leaf = choice->leaf;
    if (leaf.value->kind == VALUE_PARAM || leaf.value->inst->op == OP_LOOP)
        return loop_carrier(follower, choice, piece, is_decoded, key);
    Inst *inst = leaf.value->inst;
    Builder builder = builder_before(follower, inst);
    Value *sides[2];
    for (int side = 0; side < 2; side++)
        sides[side] = inst->op == OP_IF ? carrier_at_end(follower, inst->regions[side], choice, side, piece, is_decoded)
                                        : carrier_of(follower, &builder, bits_of_side(&follower->tracer, choice, side),
                                                     piece, is_decoded);
    if (inst->op == OP_IF)
        return add_if_result(builder.module, inst, sides[0], sides[1]);
    Value *condition = inst->operands.items[inst->op != OP_SELECT];
    condition =
        value_of(&builder, (Component){condition, condition->type->kind == TYPE_SCALAR ? NO_VALUES : leaf.path});
    return build3(&builder, OP_SELECT, as_scalar(&builder, SCALAR_BOOL, condition), sides[0], sides[1]);
}

/* A float made of the source's bits, which diff/ refuses if it needs a gradient. */
static Value *doubtful(Builder *builder, const BitSource *source)
{
    Value *value = value_of(builder, source->leaf);
    const Type *real = type_scalar(builder->module->types, SCALAR_FLOAT);
    if (source->kind == SOURCE_NUMBER) /* a plain cast there and back would cancel */
        value = build1(builder, OP_BIT_NOT,
                       build_bitcast(builder, type_scalar(builder->module->types, SCALAR_UINT),
                                     as_scalar(builder, SCALAR_FLOAT, value)));
    return build_bitcast(builder, real, as_scalar(builder, SCALAR_UINT, value));
}

/* Of the bits that a float is made of and that are not those of its `source`, which may be NULL. */
static Value *doubts(Builder *builder, const WordBits *bits, Piece piece, const BitSource *source, Value *carrier)
{
    int all = piece.encoding == ENCODING_FLOAT  ? WORD_BITS
              : piece.encoding == ENCODING_HALF ? WORD_BITS / 2 - piece.is_unsigned
                                                : piece.width;
    const BitSource *last = source;
    for (int i = piece.top; i >= 0 && i > piece.top - all; i--) {
        const BitSource *other = i < WORD_BITS ? bits->from[i] : NULL;
        if (other && other != source && other != last)
            carrier = build2(builder, OP_ADD, carrier, doubtful(builder, other));
        last = other ? other : last;
    }
    return carrier;
}

static bool is_ambiguous(const WordMemory *memory)
{
    bool has_whole = false, has_parts = false;
    FOR_EACH (i, memory->pieces)
        *(room_for(memory->pieces.items[i]) == 1 ? &has_whole : &has_parts) = true;
    return has_whole && has_parts;
}

/* That of a piece, if its gradient can be had. */
static const BitSource *followed_source(Follower *follower, const WordBits *bits, Piece piece, Piece *own)
{
    const BitSource *source = source_of_piece(bits, piece, own);
    if (!source || source->kind != SOURCE_LOAD)
        return source;
    const WordMemory *memory = memory_of_load(follower, source->leaf);
    return memory && has_room(memory, *own) && memory->is_read ? source : NULL;
}

/* Where it `is_decoded`, bits that cannot be followed are doubted. A store has those watched. */
static Value *carrier_of(Follower *follower, Builder *builder, const WordBits *bits, Piece piece, bool is_decoded)
{
    Piece own;
    const BitSource *source = followed_source(follower, bits, piece, &own);
    Value *carrier = no_gradient(follower);
    if (source && source->kind == SOURCE_NUMBER) {
        carrier = number_carrier(builder, source, own);
    } else if (source) {
        Key key = key_with_number(follower->kernels->module->context, key_of(follower, source, own),
                                  is_decoded && source->kind == SOURCE_CHOICE);
        if (!map_get(&follower->carriers, key))
            map_put(&follower->carriers, key,
                    source->kind == SOURCE_LOAD ? load_carrier(follower, source, own)
                                                : choice_carrier(follower, source, own, is_decoded, key));
        carrier = map_get(&follower->carriers, key);
    }
    /* A loaded word with no room for fixed-point numbers is an integer, which is converted by its value. */
    bool is_integer = piece.encoding > ENCODING_HALF && !source && bits->from[piece.top] &&
                      bits->from[piece.top]->kind == SOURCE_LOAD &&
                      !is_shared(read_global(follower->arena, bits->from[piece.top]->leaf.value->inst));
    return is_decoded && !is_integer ? doubts(builder, bits, piece, source, carrier) : carrier;
}

static void check_room(Follower *follower, const WordMemory *memory, Piece piece, const Span *span)
{
    if (!memory || !memory->room || !room_for(piece) || has_room(memory, piece))
        return;
    Kernels *kernels = follower->kernels;
    refuse_use(kernels, span,
               format_string(kernels->arena,
                             "the twin of '%s' has %u float%s for each word, which holds %u numbers here",
                             memory->global->name, memory->room, memory->room > 1 ? "s" : "", room_for(piece)),
               "give the twin a float for each of them, or leave it to --wrt");
}

static void follow_decode(Follower *follower, Inst *inst)
{
    Builder builder = builder_before(follower, inst);
    const Type *type = inst->results.items[0]->type;
    const WordBits *bits[4];
    Piece pieces[4], own;
    bool is_followed = false;
    for (uint32_t lane = 0; lane < type->count; lane++) {
        bits[lane] = decoded_bits(&follower->tracer, inst, lane, &pieces[lane]);
        const BitSource *source = source_of_piece(bits[lane], pieces[lane], &own);
        const WordMemory *memory =
            source && source->kind == SOURCE_LOAD ? memory_of_load(follower, source->leaf) : NULL;
        if (!lane && memory && own.encoding <= ENCODING_HALF)
            check_room(follower, memory, own, inst->span);
        is_followed |= followed_source(follower, bits[lane], pieces[lane], &own) ||
                       (memory && pieces[lane].encoding > ENCODING_HALF);
    }
    if (!is_followed)
        return;
    Value *lanes[4];
    for (uint32_t lane = 0; lane < type->count; lane++)
        lanes[lane] = carrier_of(follower, &builder, bits[lane], pieces[lane], true);
    Value *carrier = build_construct(&builder, type_with_scalar(builder.module->types, type, SCALAR_FLOAT),
                                     (Values){lanes, type->count, 0});
    Mending *mending = NEW(follower->kernels->arena, Mending);
    *mending = (Mending){.carrier = build_convert(&builder, type, carrier)};
    table_put(&follower->exposer->words.mendings, inst->serial, mending);
}

static void follow_load(Follower *follower, Inst *load)
{
    Kernels *kernels = follower->kernels;
    Components floats = loaded_floats(follower, load), integers = {0};
    if (is_shared(read_global(follower->arena, load)))
        list_leaves(follower, (Component){.value = load->results.items[0]}, false, &integers);
    Mending *first = NULL;
    for (size_t i = 0; i < floats.count + integers.count; i++) {
        Component leaf = i < floats.count ? floats.items[i] : integers.items[i - floats.count];
        const WordMemory *memory = memory_of_load(follower, leaf);
        if (!memory || (i >= floats.count && !memory->holds_bits))
            continue;
        Builder builder = builder_before(follower, load);
        Mending *mending = NEW(kernels->arena, Mending);
        *mending = (Mending){values_copy(kernels->arena, leaf.path), .next = first};
        if (i < floats.count)
            mending->carrier = carrier_of(follower, &builder, bits_of_loaded_float(follower, leaf), WHOLE_FLOAT, false);
        first = mending;
    }
    table_put(&follower->exposer->words.mendings, load->serial, first);
}

/* Whether some outcome of the store has that piece, with a gradient that can be had. */
static bool has_piece(Follower *follower, const StoredWord *word, Piece piece)
{
    FOR_EACH (i, word->outcomes) {
        Piece own;
        const BitSource *source = followed_source(follower, word->outcomes.items[i], piece, &own);
        const WordMemory *from = source && source->kind == SOURCE_LOAD ? memory_of_load(follower, source->leaf) : NULL;
        /* Nothing tells whether such a word's twin has a float or two halves, so only its bits can be moved. */
        if (source &&
            !(from && is_packed(from) && is_ambiguous(from) && !(is_packed(word->memory) && room_for(piece) == 1)))
            return true;
    }
    return false;
}

/* The finest that the word has, and of which no two end in the same byte. */
static Pieces choose_pieces(Follower *follower, const StoredWord *word)
{
    Pieces known = pieces_to_store(word->memory), chosen = {0};
    unsigned bytes = 0;
    for (uint32_t room = MOST_PIECES; room && !(chosen.count && is_packed(word->memory)); room--)
        FOR_EACH (i, known) {
            Piece piece = known.items[i];
            unsigned byte = 1U << piece.top / 8;
            if (room_for(piece) != room || (bytes & byte) || !has_piece(follower, word, piece))
                continue;
            PUSH(follower->arena, chosen, piece);
            bytes |= byte;
        }
    return chosen;
}

static bool is_arithmetic(const BitSource *source)
{
    Op op = source->leaf.value->kind == VALUE_RESULT ? source->leaf.value->inst->op : OP_COUNT;
    return (op >= OP_ADD && op <= OP_NEG) || op == OP_MIN || op == OP_MAX || op == OP_CLAMP;
}

/* Watches each source that has a bit in the word and is no part of a piece that is stored. Arithmetic on a loaded word
 * shows that it is an integer, and so does any other work on it, where no floats are known to lie. */
static void watch_rest(Follower *follower, const StoredWord *word, const WordBits *bits, Pieces pieces)
{
    const WordMemory *memory = word->memory;
    const BitSource *last = NULL;
    for (int i = 0; i < WORD_BITS; i++) {
        const BitSource *source = bits->from[i];
        bool is_stored = !source || source == last;
        Piece own;
        FOR_EACH (k, pieces)
            is_stored |= followed_source(follower, bits, pieces.items[k], &own) == source &&
                         own.top - pieces.items[k].top == bits->at[i] - i;
        if (is_stored)
            continue;
        last = source;
        Component leaf = source->leaf;
        Builder builder = builder_at(follower->kernels->module,
                                     value_region(leaf.value) ? value_region(leaf.value) : word->inst->parent, NULL);
        builder.span = word->inst->span;
        if (region_within(word->inst->parent, builder.region))
            builder = builder_before(follower, word->inst);
        Value *integer = source->kind == SOURCE_NUMBER ? doubtful(&builder, source)->inst->operands.items[0]
                                                       : value_of(&builder, leaf);
        const WordMemory *from = source->kind == SOURCE_LOAD ? memory_of_load(follower, leaf) : NULL;
        bool is_for_floats = memory->is_sure || (from && from->is_sure) || (!memory->field && !is_tentative(memory));
        build_watch(follower->kernels, &builder, memory->global, integer, is_for_floats && !is_arithmetic(source));
    }
}

static void follow_store(Follower *follower, const StoredWord *word)
{
    Kernels *kernels = follower->kernels;
    Builder builder = builder_before(follower, word->inst);
    if (!word->memory) {
        if (kernels->has_bits && (is_shared(word->access.global) || twin_of(word->access.global)))
            build_watch(kernels, &builder, word->access.global, value_of(&builder, word->leaf),
                        is_shared(word->access.global) && kernels->decodes_bits);
        return;
    }
    if (!twin_of(word->access.global) || !is_needed(word->memory))
        return;
    Pieces pieces = choose_pieces(follower, word);
    Values numbers = {0};
    FOR_EACH (i, pieces) {
        Value *number =
            carrier_of(follower, &builder, trace_bits(&follower->tracer, word->leaf), pieces.items[i], false);
        PUSH(follower->arena, numbers, number);
    }
    FOR_EACH (i, word->outcomes)
        watch_rest(follower, word, word->outcomes.items[i], pieces);
    build_word_store(kernels, &builder, word->access, pieces, numbers,
                     store_sharing(&follower->exposer->addresses, word->inst));
}

/* A resource of integers keeps the twin that it was given unasked only if floats turn out to lie in it. */
static void settle_twins(Kernels *kernels, const Kernel *kernel)
{
    Module *module = kernels->module;
    size_t kept = 0;
    FOR_EACH (i, module->twinned) {
        Global *global = module->twinned.items[i];
        Twin *twin = twin_of(global);
        bool stays = !twin->is_tentative || twin->is_used || module->kernels.count > 1;
        FOR_EACH (k, kernels->word_memories)
            stays |= kernels->word_memories.items[k]->global == global && is_needed(kernels->word_memories.items[k]);
        if (stays && twin->is_tentative && kernel == module->kernels.items[0])
            report_note(module->context, NULL, "the twin of '%s' is %s", global->name, twin->place);
        global->memory->twin = stays ? twin : NULL;
        module->twinned.items[kept] = global;
        kept += stays;
    }
    module->twinned.count = kept;
    FOR_EACH (i, kernels->versions) {
        Memory *memory = kernels->versions.items[i]->global->memory;
        memory->twin = twin_of(memory->original);
    }
}

void follow_words(Exposer *exposer, const Kernel *kernel, Function *function)
{
    Kernels *kernels = exposer->kernels;
    Arena *arena = arena_create_under(kernels->arena);
    Map empty = {.arena = arena};
    Follower follower = {exposer, kernels, arena, {kernels->module, arena, empty, 0}, .seen = empty, .carriers = empty};
    exposer->words.followed = marks_in(kernels->arena);
    exposer->words.mendings = table_in(kernels->arena);
    FOR_NESTED (inst, function->body)
        note_inst(&follower, inst);
    survey(&follower, function->body);
    if (kernel)
        settle_twins(kernels, kernel);
    FOR_EACH (i, follower.decodes)
        follow_decode(&follower, follower.decodes.items[i]);
    FOR_EACH (i, follower.loads)
        follow_load(&follower, follower.loads.items[i]);
    FOR_EACH (i, follower.stores)
        follow_store(&follower, &follower.stores.items[i]);
    FOR_EACH (i, follower.atomics)
        follow_word_atomic(exposer, follower.atomics.items[i]);
    arena_destroy(arena);
}

bool expose_words(Exposer *exposer, Inst *inst)
{
    Cloner *cloner = &exposer->cloner;
    const Mending *mending = table_get(&exposer->words.mendings, inst->serial);
    if (!mending && !is_marked(&exposer->words.followed, inst->serial))
        return false;
    if (!expose_access(exposer, inst))
        clone_inst(cloner, inst);
    for (; mending; mending = mending->next) {
        Value *whole = cloned(cloner, inst->results.items[0]),
              *part = value_of(cloner->builder, (Component){whole, mending->path});
        part = mending->carrier
                   ? build_relabelled(exposer->kernels, cloner->builder, part, cloned(cloner, mending->carrier))
                   : build_suspect(exposer->kernels, cloner->builder, part);
        bind_value(cloner, inst->results.items[0],
                   mending->path.count ? build_insert(cloner->builder, whole, mending->path, part) : part);
    }
    return true;
}
