/* Adds, in place, the carriers of words: floats that have the gradient of a piece, whatever their value. */
#include "kernel/access/word_follower.h"
#include "kernel/atomics/atomics.h"
#include "kernel/texture/texture.h"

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
        Key key = key_with_number(follower->kernels->module->context, piece_key(follower, source, own),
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
        list_word_leaves(follower, (Component){.value = load->results.items[0]}, false, &integers);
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
    if (!twin_of(word->access.global) || !twin_is_needed(word->memory))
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

static bool gathers_from(const Inst *inst, const void *texture)
{
    return built_in_rule(inst) == RULE_SAMPLE &&
           access_of(inst->parent->arena, bare_texture(inst->operands.items[0])).global == texture;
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
            stays |=
                kernels->word_memories.items[k]->global == global && twin_is_needed(kernels->word_memories.items[k]);
        if (stays && twin->is_tentative && kernel == module->kernels.items[0])
            report_note(module->context, NULL, "the twin of '%s' is %s", global->name, twin->place);
        /* Nothing follows the words that a gather gives. With a twin, it is an error to take them for floats. */
        stays = stays ||
                (kernels->decodes_bits && find_inst(module, kernel->entry, EDGES_DIFFERENTIATED, gathers_from, global));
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
        note_word_use(&follower, inst);
    survey_words(&follower, function->body);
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
