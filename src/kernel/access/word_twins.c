/* Where the gradients of a word's pieces lie. A twin either has a word for each word, with the bits of a float or of
 * two halves in it; or it has one to four floats, and a piece has the one for the part of the word where its top bit
 * is. */
#include "base/key.h"
#include "kernel/access/access.h"
#include "kernel/access/words.h"
#include "kernel/texture/texture.h"

enum { HALF_BITS = 16 };

static bool is_word(const Global *global, const Type *type)
{
    return type_is_numeric(type) && type->kind != TYPE_MATRIX &&
           (type->scalar == SCALAR_UINT || (type->scalar == SCALAR_INT && is_shared(global)));
}

static bool contains_words(const Global *global, const Type *type)
{
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (!type->fields[i].no_diff && contains_words(global, type->fields[i].type))
            return true;
    return is_word(global, type) || type_is_by_bytes(type) ||
           (!type_is_numeric(type) && !type->is_reference && type->element && contains_words(global, type->element));
}

bool has_followed_words(const Global *global)
{
    const Type *type = twin_of(global) ? bound_type(global) : NULL;
    return type && contains_words(global, type_is_texture(type) ? type->resource.texel : type);
}

/* The type of one descriptor's memory, with a texture as a buffer. */
static const Type *type_as_buffer(const Kernels *kernels, const Global *global)
{
    const Type *type = bound_type(global);
    return type_is_texture(type) ? texels_in_a_row(kernels->module->types, global) : type;
}

/* The path in that buffer to a channel of the texel with that number. */
static Values path_by_number(Kernels *kernels, Access word, Value *number)
{
    const Memory *memory = word.global->memory;
    Values path = values_copy(kernels->arena, (Values){word.path.items, memory->rank, 0});
    PUSH(kernels->arena, path, number);
    if (memory->channels > 1)
        PUSH(kernels->arena, path,
             word.path.count == memory->rank + TEXEL_STEPS ? LAST(word.path) : constant_int(kernels->module, 0));
    return path;
}

uint32_t room_for(Piece piece)
{
    if (piece.is_unsigned) /* R11G11B10, in either order */
        return piece.top == WORD_BITS - 1 || piece.top % 11 >= 9 ? 3 : 0;
    int width = piece.encoding <= ENCODING_HALF ? HALF_BITS : piece.width;
    return (piece.top + 1) % width ? 0 : are_same_pieces(piece, WHOLE_FLOAT) ? 1 : (uint32_t)(WORD_BITS / width);
}

static bool fits_a_word(Piece piece)
{
    return room_for(piece) == 1 || (room_for(piece) == 2 && piece.encoding == ENCODING_HALF);
}

bool has_room(const WordMemory *memory, Piece piece)
{
    return room_for(piece) &&
           (memory->is_flexible || (memory->room ? room_for(piece) <= memory->room : fits_a_word(piece)));
}

static uint32_t room_in(const WordMemory *memory)
{
    /* A host adds up the gradients of textures, so those are never packed. */
    bool needs_floats = is_shared(memory->global) || type_is_texture(bound_type(memory->global));
    uint32_t room = 1;
    FOR_EACH (i, memory->pieces) {
        needs_floats |= !fits_a_word(memory->pieces.items[i]);
        room = room_for(memory->pieces.items[i]) > room ? room_for(memory->pieces.items[i]) : room;
    }
    return !memory->is_flexible ? memory->room : needs_floats ? room : 0;
}

bool is_packed(const WordMemory *memory)
{
    return !room_in(memory);
}

static bool add_one_piece(Kernels *kernels, WordMemory *memory, Piece piece)
{
    FOR_EACH (i, memory->pieces)
        if (are_same_pieces(memory->pieces.items[i], piece))
            return false;
    PUSH(kernels->arena, memory->pieces, piece);
    return true;
}

/* With its like in the rest of the word, so that a word which is moved takes all of them along. */
bool add_piece(Kernels *kernels, WordMemory *memory, Piece piece)
{
    if (!has_room(memory, piece) || !add_one_piece(kernels, memory, piece))
        return false;
    for (int part = 1, parts = (int)room_for(piece); part <= parts; part++) {
        piece.top = (WORD_BITS * part + parts - 1) / parts - 1;
        add_one_piece(kernels, memory, piece);
    }
    return true;
}

/* What the file's own twin of floats says that the words hold. */
static void add_usual_pieces(Kernels *kernels, WordMemory *memory)
{
    static const Piece usual[] = {[2] = {ENCODING_HALF, WORD_BITS - 1, 11, false},
                                  [3] = {ENCODING_HALF, WORD_BITS - 1, 10, true},
                                  [4] = {ENCODING_UNORM, WORD_BITS - 1, 8, false}};
    if (memory->room > 1)
        add_piece(kernels, memory, usual[memory->room]);
}

/* An element of HLSL's buffers cannot be an array, as that for a vector of words would have to be. */
static bool can_get_floats(const Kernels *kernels, const Global *global)
{
    return twin_of(global)->is_new && !global->memory->rank &&
           (!kernels->is_hlsl || type_as_buffer(kernels, global)->element->count == 1);
}

WordMemory *word_memory(Kernels *kernels, Access access)
{
    Global *global = access.global;
    if (!has_followed_words(global) || is_in_no_diff_field(access))
        return NULL;
    if (type_is_texture(bound_type(global)))
        access.path = path_by_number(kernels, access, constant_int(kernels->module, 0));
    const Type *type = type_as_buffer(kernels, global), *whole = type;
    bool is_by_bytes = type_is_by_bytes(type);
    const Field *field = NULL;
    for (size_t i = global->memory->rank; i < access.path.count && !is_by_bytes; i++) {
        whole = type;
        field = type->kind == TYPE_STRUCT ? &type->fields[access.path.items[i]->number.integer] : field;
        type = type->kind == TYPE_STRUCT ? field->type : type->element;
    }
    bool is_plain = !is_by_bytes && type_is_open(whole) && whole == without_block(type_as_buffer(kernels, global));
    field = is_plain ? NULL : field;
    Key key = KEY(kernels->module->context, &kernels->word_memories, twin_of(global),
                  intern(kernels->module->context, global->stem), field);
    const Type *held = is_by_bytes             ? scalar_type(kernels, SCALAR_UINT)
                       : is_word(global, type) ? type_of_cell(kernels, access)
                                               : NULL;
    if (!held || !type_is_numeric(held) || (held->scalar != SCALAR_FLOAT && held != type && !is_by_bytes))
        return NULL;
    if (!map_get(&kernels->made, key)) {
        WordMemory *memory = NEW(kernels->arena, WordMemory);
        global = global->memory->original ? global->memory->original : global;
        *memory = (WordMemory){global, field, .room = type_is_float(held) ? held->count : 0,
                               .is_flexible = is_shared(global) || (is_plain && can_get_floats(kernels, global))};
        add_usual_pieces(kernels, memory);
        PUSH(kernels->arena, kernels->word_memories, memory);
        map_put(&kernels->made, key, memory);
    }
    return map_get(&kernels->made, key);
}

static const Type *with_room(Kernels *kernels, const WordMemory *memory, const Type *type, const Type *own,
                             bool is_there);

static const Type *struct_with_room(Kernels *kernels, const WordMemory *memory, const Type *type, const Type *own)
{
    Field *fields = NEW_ARRAY(kernels->arena, Field, type->count);
    bool is_same = true;
    for (uint32_t i = 0; i < type->count; i++) {
        fields[i] = type->fields[i];
        fields[i].type =
            with_room(kernels, memory, fields[i].type, own->fields[i].type, &own->fields[i] == memory->field);
        is_same &= fields[i].type == type->fields[i].type;
    }
    if (is_same)
        return type;
    Name name = unused_name(kernels->module, format_string(kernels->arena, "%s_gradients", own->stem));
    Type *changed = type_struct(kernels->module->types, name, fields, type->count);
    changed->generated = changed->exact_name = true;
    return changed;
}

/* A twin's type, with floats for those words. `own` is the type of the memory itself. */
static const Type *with_room(Kernels *kernels, const WordMemory *memory, const Type *type, const Type *own,
                             bool is_there)
{
    Types *types = kernels->module->types;
    if (type->kind == TYPE_STRUCT)
        return struct_with_room(kernels, memory, type, own);
    if (!type_is_numeric(own))
        return type_with_element(types, type, with_room(kernels, memory, type->element, own->element, is_there));
    if (!is_there || !is_word(memory->global, own))
        return type;
    uint32_t room = room_in(memory);
    if (room == 1 || own->count == 1)
        return type_vector(types, SCALAR_FLOAT, room * own->count);
    return type_array(types, type_vector(types, SCALAR_FLOAT, room), own->count);
}

void give_words_room(Kernels *kernels)
{
    FOR_EACH (i, kernels->word_memories) {
        const WordMemory *memory = kernels->word_memories.items[i];
        Twin *twin = twin_of(memory->global);
        if (twin && memory->is_flexible && (memory->pieces.count || !is_shared(memory->global)) && !is_packed(memory))
            twin->global->type = with_room(kernels, memory, twin->global->type,
                                           without_block(type_as_buffer(kernels, memory->global)), !memory->field);
    }
}

/* A texel outside its texture has no gradient. For a texture this enters an IF that tests that, and gives it; the path
 * then becomes that in the twin. */
static Inst *enter_word(Kernels *kernels, Builder *builder, const Accessor *accessor, Values *path)
{
    Access word = {accessor->global, *path};
    if (!type_is_texture(bound_type(word.global)))
        return NULL;
    Value *const *steps = path->items + word.global->memory->rank;
    Texture texture = {kernels, builder, .handle = build_descriptor(builder, word)};
    Texel texel = {steps[STEP_POSITION], is_number(steps[STEP_LEVEL], 0) ? NULL : steps[STEP_LEVEL],
                   is_number(steps[STEP_SAMPLE], 0) ? NULL : steps[STEP_SAMPLE]};
    Inst *test = build_inst(builder, OP_IF, VALUES(build_texel_exists(texture, texel)));
    builder_enter(builder, test->regions[0]);
    *path = path_by_number(kernels, word, build_texel_number(texture, texel));
    return test;
}

/* `test` and `result` may each be NULL. */
static Value *leave_word(Builder *builder, Inst *test, Value *result)
{
    if (test)
        builder_leave(builder);
    return test && result ? add_if_result(builder->module, test, result, zero(builder->module, result->type)) : result;
}

/* An accessor's inputs are the word's path, and for a store then its numbers. */
static Cell cell_of(Kernels *kernels, Builder *builder, const Accessor *accessor, Values path, uint32_t part)
{
    const Type *real = scalar_type(kernels, SCALAR_FLOAT);
    Cell cell = cell_for(builder, (Access){accessor->global, path}, real);
    uint32_t room = room_in(accessor->words.memory);
    if (room > 1)
        PUSH(kernels->arena, cell.path, constant_int(kernels->module, part));
    else if (!room && accessor->words.count && accessor->words.pieces[0].encoding == ENCODING_HALF)
        cell.half_shift = constant(kernels->module, scalar_type(kernels, SCALAR_UINT), HALF_BITS * part);
    return cell;
}

static uint32_t part_count(const Accessor *accessor)
{
    uint32_t room = room_in(accessor->words.memory);
    return room ? room : accessor->words.count ? room_for(accessor->words.pieces[0]) : 1;
}

static uint32_t part_of_piece(const Accessor *accessor, uint32_t index)
{
    return (uint32_t)accessor->words.pieces[index].top * part_count(accessor) / WORD_BITS;
}

static Value *term_tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangent)
{
    (void)tangent;
    Inst *test = enter_word(kernels, builder, accessor, &inputs);
    return leave_word(
        builder, test,
        read_cell(kernels, builder, cell_of(kernels, builder, accessor, inputs, part_of_piece(accessor, 0))));
}

static Value *term_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                            Value *gradient)
{
    Inst *test = enter_word(kernels, builder, accessor, &inputs);
    add_to_cell(kernels, builder, cell_of(kernels, builder, accessor, inputs, part_of_piece(accessor, 0)), gradient,
                accessor->sharing);
    return leave_word(builder, test, NULL);
}

static Value *store_tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangent)
{
    inputs.count--;
    Inst *test = enter_word(kernels, builder, accessor, &inputs);
    for (uint32_t part = 0; part < part_count(accessor); part++) {
        Value *stored = zero(kernels->module, scalar_type(kernels, SCALAR_FLOAT));
        for (uint32_t i = 0; i < accessor->words.count; i++)
            stored = part_of_piece(accessor, i) == part ? build_part(builder, tangent, i) : stored;
        write_cell(kernels, builder, cell_of(kernels, builder, accessor, inputs, part), stored);
    }
    return leave_word(builder, test, NULL);
}

static Value *store_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                             Value *gradient)
{
    const Type *type = inputs.items[--inputs.count]->type;
    Value *lanes[MOST_PIECES] = {zero(kernels->module, scalar_type(kernels, SCALAR_FLOAT))};
    (void)gradient;
    Inst *test = enter_word(kernels, builder, accessor, &inputs);
    for (uint32_t part = 0; part < part_count(accessor); part++) {
        Value *taken =
            take_from_cell(kernels, builder, cell_of(kernels, builder, accessor, inputs, part), accessor->sharing);
        for (uint32_t i = 0; i < accessor->words.count; i++)
            lanes[i] = part_of_piece(accessor, i) == part ? taken : lanes[i];
    }
    return leave_word(builder, test, build_construct(builder, type, (Values){lanes, type->count, 0}));
}

static Value *sum_tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangent)
{
    inputs.count--;
    return term_gradient(kernels, builder, accessor, inputs, tangent);
}

static Value *sum_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *gradient)
{
    inputs.count--;
    return term_tangent(kernels, builder, accessor, inputs, gradient);
}

static const AccessorKind SUM = {give_zero, sum_tangent, sum_gradient, .only_adds = false};
static const AccessorKind TERM = {give_zero, term_tangent, term_gradient, .only_adds = true};
static const AccessorKind STORE = {give_zero, store_tangent, store_gradient, .only_adds = false};

static Value *call_on_word(Kernels *kernels, Builder *builder, Accessor accessor, Access word, Pieces pieces,
                           Value *numbers)
{
    Piece *kept = NEW_ARRAY(kernels->arena, Piece, MOST_PIECES);
    FOR_EACH (i, pieces)
        kept[i] = pieces.items[i];
    accessor.global = word.global;
    accessor.words.memory = word_memory(kernels, word);
    accessor.words.pieces = kept;
    accessor.words.count = (uint32_t)pieces.count;
    note_twin_use(kernels, twin_of(word.global),
                  accessor.kind == &SUM ? kernels->has_forward
                                        : kernels->has_backward && accessor.sharing != SHARING_NONE);
    Values inputs = values_copy(kernels->arena, word.path);
    if (numbers)
        PUSH(kernels->arena, inputs, numbers);
    return call_accessor(kernels, builder, accessor, inputs);
}

Value *build_word_term(Kernels *kernels, Builder *builder, Access word, Piece piece, Sharing sharing)
{
    Accessor accessor = {&TERM, .sharing = sharing, .variant = piece.top, .result = scalar_type(kernels, SCALAR_FLOAT)};
    return call_on_word(kernels, builder, accessor, word, (Pieces){&piece, 1, 0}, NULL);
}

void build_word_store(Kernels *kernels, Builder *builder, Access word, Pieces pieces, Values numbers, Sharing sharing)
{
    const Type *type = type_vector(kernels->module->types, SCALAR_FLOAT, numbers.count ? (uint32_t)numbers.count : 1);
    call_on_word(kernels, builder, (Accessor){&STORE, .sharing = sharing}, word, pieces,
                 numbers.count ? build_construct(builder, type, numbers) : zero(kernels->module, type));
}

void build_word_sum(Kernels *kernels, Builder *builder, Access word, Value *amount)
{
    call_on_word(kernels, builder, (Accessor){&SUM, .sharing = SHARING_SOME}, word,
                 (Pieces){(Piece *)&WHOLE_FLOAT, 1, 0}, amount);
}
