/* Byte-address buffers and buffers of uints, whose words hold floats or pairs of halves.
 *
 * A word is loaded as a float and cast back to its bits. Where the source casts it to a float, or unpacks it, the two
 * casts cancel. Anywhere else it is the bits of a value that carries a gradient, which diff/ does not let go quietly.
 */
#include "kernel/access/access.h"
#include "kernel/access/cells.h"
#include "kernel/exposer.h"

enum { WHOLE_WORD, LOW_HALF, HIGH_HALF, WORD_BYTES = 4, HALF_BITS = 16 };
enum { DEEPEST_SUM = 8 };

typedef struct PackedWord {
    Access access;
    Sharing sharing;
} PackedWord;

static bool is_by_bytes(const Global *global)
{
    return type_is_by_bytes(bound_type(global));
}

/* What its twin has for each of its elements; NULL for bytes. */
static const Type *twin_element(const Global *global)
{
    return without_block(bound_type(twin_of(global)->global))->element;
}

/* Whether the twin has two floats for each word: one for each of its halves. */
static bool has_float_pairs(const Global *global)
{
    return !is_by_bytes(global) && twin_element(global)->count > without_block(bound_type(global))->element->count;
}

static Cell cell_of(Kernels *kernels, Builder *builder, const Accessor *accessor, Values path)
{
    const Type *real = scalar_type(kernels, SCALAR_FLOAT);
    Cell cell = cell_for(builder, (Access){accessor->global, path}, real);
    if (has_float_pairs(accessor->global))
        PUSH(kernels->arena, cell.path, constant_int(kernels->module, accessor->variant == HIGH_HALF));
    else if (accessor->variant != WHOLE_WORD)
        cell.half_shift = constant(kernels->module, scalar_type(kernels, SCALAR_UINT),
                                   accessor->variant == HIGH_HALF ? HALF_BITS : 0);
    return cell;
}

static Value *run_load(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    const Type *bits = scalar_type(kernels, SCALAR_UINT);
    Global *global = accessor->global;
    Value *word = is_by_bytes(global)
                      ? build_built_in(builder, BUILT_IN_LOAD_BYTES, bits,
                                       VALUES(build_descriptor(builder, (Access){global, inputs}), LAST(inputs)))
                      : build_load(builder, build_place(builder, (Access){global, inputs}));
    if (accessor->variant == WHOLE_WORD)
        return build_bitcast(builder, accessor->result, word);
    Value *halves = build_built_in(builder, BUILT_IN_UNPACK_HALF_2X16,
                                   type_vector(builder->module->types, SCALAR_FLOAT, 2), VALUES(word));
    return build_part(builder, halves, accessor->variant == HIGH_HALF);
}

static Value *load_tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangent)
{
    (void)tangent;
    return read_cell(kernels, builder, cell_of(kernels, builder, accessor, inputs));
}

static Value *load_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                            Value *gradient)
{
    add_to_cell(kernels, builder, cell_of(kernels, builder, accessor, inputs), gradient, accessor->sharing);
    return NULL;
}

static Values path_in(Values inputs)
{
    inputs.count--;
    return inputs;
}

static Value *run_store(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    Value *word = build_bitcast(builder, scalar_type(kernels, SCALAR_UINT), LAST(inputs));
    if (is_by_bytes(accessor->global))
        build_built_in(
            builder, BUILT_IN_STORE_BYTES, NULL,
            VALUES(build_descriptor(builder, (Access){accessor->global, inputs}), LAST(path_in(inputs)), word));
    else
        build_store(builder, build_place(builder, (Access){accessor->global, path_in(inputs)}), word);
    return NULL;
}

static Value *store_tangent(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *tangent)
{
    write_cell(kernels, builder, cell_of(kernels, builder, accessor, path_in(inputs)), tangent);
    return NULL;
}

static Value *store_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                             Value *gradient)
{
    (void)gradient;
    return take_from_cell(kernels, builder, cell_of(kernels, builder, accessor, path_in(inputs)), accessor->sharing);
}

static const AccessorKind LOAD = {run_load, load_tangent, load_gradient, .only_adds = true};
static const AccessorKind STORE = {run_store, store_tangent, store_gradient, .only_adds = false};

static Value *load_word(Exposer *exposer, const PackedWord *word, int variant)
{
    Kernels *kernels = exposer->kernels;
    Global *global = word->access.global;
    note_twin_use(kernels, twin_of(global), kernels->has_backward && word->sharing != SHARING_NONE);
    return call_accessor(kernels, exposer->cloner.builder,
                         (Accessor){&LOAD, global, .sharing = word->sharing, .variant = variant,
                                    .result = scalar_type(kernels, SCALAR_FLOAT)},
                         word->access.path);
}

/* PackedWord number `lane` of those that start at `access`. */
static Access word_at(Exposer *exposer, Access access, bool is_vector, uint32_t lane)
{
    Builder *builder = exposer->cloner.builder;
    access.path = values_copy(builder->module->arena, access.path);
    if (is_by_bytes(access.global))
        LAST(access.path) = build2(builder, OP_ADD, LAST(access.path),
                                   constant(builder->module, LAST(access.path)->type, WORD_BYTES * lane));
    else if (is_vector)
        PUSH(builder->module->arena, access.path, constant_int(builder->module, lane));
    return access;
}

static Value *load_words(Exposer *exposer, Access access, const Type *type, Sharing sharing)
{
    Builder *builder = exposer->cloner.builder;
    Value *lanes[4] = {0};
    for (uint32_t lane = 0; lane < type->count; lane++) {
        PackedWord *word = NEW(builder->module->arena, PackedWord);
        *word = (PackedWord){word_at(exposer, access, type->count > 1, lane), sharing};
        lanes[lane] = build_bitcast(builder, type_scalar(builder->module->types, type->scalar),
                                    load_word(exposer, word, WHOLE_WORD));
        table_put(&exposer->words, lanes[lane]->serial, word);
    }
    return build_construct(builder, type, (Values){lanes, type->count, 0});
}

/* The float that `bits` are those of, where that is plain to see; else NULL. */
static Value *float_behind(Builder *builder, Value *bits, uint32_t lane)
{
    const Inst *cast = defined_by(bits, OP_BITCAST);
    if (!cast && bits->type->kind == TYPE_VECTOR)
        return float_behind(builder, build_part(builder, bits, lane), 0);
    if (!cast && defined_by(bits, OP_SWIZZLE))
        return float_behind(builder, bits->inst->operands.items[0], bits->inst->lanes.at[0]);
    return cast && type_is_float(cast->operands.items[0]->type) ? build_part(builder, cast->operands.items[0], lane)
                                                                : NULL;
}

/* Whether it is an integer in which no bits of a float can be but those of loaded words. */
static bool is_from_words(const Exposer *exposer, const Value *value, int depth)
{
    if (type_is_float(value->type))
        return false;
    if (!value_region(value) || table_get(&exposer->words, value->serial) || defined_by(value, OP_LOAD))
        return true;
    if (value->kind == VALUE_PARAM)
        return value->region->owner ? !value->index : exposer->addresses.uniformity.kernel != NULL;
    if (!depth || value->inst->regions[0] || value->inst->op == OP_CALL)
        return false;
    FOR_EACH (i, value->inst->operands)
        if (!is_from_words(exposer, value->inst->operands.items[i], depth - 1))
            return false;
    return true;
}

/* The word to store, as a float. Arithmetic on words shows that they are integers. */
static Value *word_as_float(Exposer *exposer, Value *bits)
{
    Builder *builder = exposer->cloner.builder;
    Op op = bits->kind == VALUE_RESULT ? bits->inst->op : OP_COUNT;
    bool is_number = (op >= OP_ADD && op <= OP_REM) || op == OP_MIN || op == OP_MAX;
    Value *real = build_bitcast(builder, scalar_type(exposer->kernels, SCALAR_FLOAT), bits);
    return is_number && is_from_words(exposer, bits, DEEPEST_SUM) ? build1(builder, OP_DETACH, real) : real;
}

static void check_twin_holds(Kernels *kernels, const Global *global, int variant, const Span *span)
{
    bool has_floats = !is_by_bytes(global) && type_is_float(twin_element(global));
    if (has_floats && has_float_pairs(global) == (variant == WHOLE_WORD))
        refuse_use(kernels, span,
                   format_string(kernels->arena, "the twin of '%s' has %s for each word, which is used here as %s",
                                 global->name, variant == WHOLE_WORD ? "two floats" : "one float",
                                 variant == WHOLE_WORD ? "one float" : "two halves"),
                   "give the twin a float for each float or half, or make it a buffer of uint");
}

/* Into `lanes` of a vector of words, if there are any. */
static void store_words(Exposer *exposer, Access access, Value *value, Lanes lanes, Sharing sharing)
{
    Kernels *kernels = exposer->kernels;
    Builder *builder = exposer->cloner.builder;
    note_twin_use(kernels, twin_of(access.global), kernels->has_backward && sharing != SHARING_NONE);
    for (uint32_t lane = 0; lane < value->type->count; lane++) {
        Value *real = defined_by(value, OP_BITCAST) || defined_by(value, OP_CONSTRUCT) || defined_by(value, OP_SPLAT)
                          ? float_behind(builder, value, lane)
                          : NULL;
        Values inputs =
            word_at(exposer, access, lanes.count || value->type->count > 1, lanes.count ? lanes.at[lane] : lane).path;
        if (!real)
            real = word_as_float(exposer, build_part(builder, value, lane));
        PUSH(kernels->arena, inputs, real);
        call_accessor(kernels, builder, (Accessor){&STORE, access.global, .sharing = sharing}, inputs);
    }
}

static bool is_constant_operand(const Value *value, Op op, double number)
{
    const Value *operand = defined_by(value, op) ? constant_of(value->inst->operands.items[1]) : NULL;
    return operand && constant_real(operand) == number;
}

/* Lane `lane` of `bits`, through masks and shifts of whole vectors. */
static Value *lane_of_bits(Builder *builder, Value *bits, uint32_t lane, int *variant)
{
    for (;;) {
        if (is_constant_operand(bits, OP_SHIFT_RIGHT, HALF_BITS) && *variant == LOW_HALF)
            *variant = HIGH_HALF;
        else if (!is_constant_operand(bits, OP_BIT_AND, UINT16_MAX) || *variant != LOW_HALF) {
            if (bits->type->kind == TYPE_SCALAR || !defined_by(bits, OP_CONSTRUCT))
                return bits;
            bits = build_part(builder, bits, lane);
            lane = 0;
            continue;
        }
        bits = bits->inst->operands.items[0];
    }
}

/* The floats that a cast or an unpacking gives for loaded words; NULL if any of its bits come from elsewhere. */
static Value *floats_in_words(Exposer *exposer, const Inst *inst)
{
    Builder *builder = exposer->cloner.builder;
    const Type *type = inst->results.items[0]->type;
    Value *bits = cloned(&exposer->cloner, inst->operands.items[0]), *lanes[4] = {0};
    bool is_pair = built_in_of(inst) == BUILT_IN_UNPACK_HALF_2X16;
    for (uint32_t lane = 0; lane < type->count; lane++) {
        int variant = inst->op == OP_BITCAST ? WHOLE_WORD : is_pair && lane ? HIGH_HALF : LOW_HALF;
        Value *own = lane_of_bits(builder, bits, is_pair ? 0 : lane, &variant);
        const PackedWord *word = table_get(&exposer->words, own->serial);
        if (!word)
            return NULL;
        check_twin_holds(exposer->kernels, word->access.global, variant, inst->span);
        lanes[lane] = variant == WHOLE_WORD ? own->inst->operands.items[0] : load_word(exposer, word, variant);
    }
    return build_construct(builder, type, (Values){lanes, type->count, 0});
}

bool is_twinned_words(const Global *global)
{
    if (!global || !twin_of(global))
        return false;
    const Type *element = without_block(bound_type(global))->element;
    return is_by_bytes(global) || (element && type_is_numeric(element) && element->scalar == SCALAR_UINT);
}

bool decodes_bits(const Inst *inst)
{
    return inst->op == OP_BITCAST ? type_is_float(inst->results.items[0]->type) : built_in_rule(inst) == RULE_HALVES;
}

/* A word that is converted to a float by its value held an integer, which has no gradient. */
static bool expose_number(Exposer *exposer, const Inst *inst)
{
    Builder *builder = exposer->cloner.builder;
    Value *result = inst->results.items[0], *integer = cloned(&exposer->cloner, inst->operands.items[0]);
    if (!type_is_float(result->type) || !is_from_words(exposer, integer, DEEPEST_SUM))
        return false;
    bind_value(&exposer->cloner, result, build1(builder, OP_DETACH, build_convert(builder, result->type, integer)));
    return true;
}

bool expose_words(Exposer *exposer, const Inst *inst)
{
    Kernels *kernels = exposer->kernels;
    if (!table_is_empty(&exposer->words) && inst->op == OP_CONVERT)
        return expose_number(exposer, inst);
    if (!table_is_empty(&exposer->words) && decodes_bits(inst)) {
        Value *floats = floats_in_words(exposer, inst);
        if (floats)
            bind_value(&exposer->cloner, inst->results.items[0], floats);
        return floats;
    }
    /* A second result is a status, which the accessors would not give. */
    bool by_bytes = built_in_rule(inst) == RULE_WORDS && inst->results.count < 2;
    bool stores = inst->op == OP_STORE || (by_bytes && !inst->results.count);
    bool loads = inst->op == OP_LOAD || (by_bytes && !stores);
    Access original = stores || loads ? access_of(kernels->arena, inst->operands.items[0]) : (Access){0};
    if (!is_twinned_words(original.global))
        return false;
    const Type *type = stores ? LAST(inst->operands)->type : inst->results.items[0]->type;
    if ((type->kind != TYPE_SCALAR && type->kind != TYPE_VECTOR) || scalar_bytes(type->scalar) != WORD_BYTES)
        return false;
    if (inst->op == OP_CALL)
        PUSH(kernels->arena, original.path, inst->operands.items[1]);
    Access access = {original.global, cloned_all(&exposer->cloner, original.path)};
    if (!stores) {
        bind_value(&exposer->cloner, inst->results.items[0],
                   load_words(exposer, access, type, load_sharing(&exposer->addresses, inst, original.path)));
        return true;
    }
    check_twin_holds(kernels, access.global, WHOLE_WORD, inst->span);
    Lanes lanes = inst->operands.items[0]->type->kind == TYPE_VECTOR ? inst->lanes : (Lanes){0};
    store_words(exposer, access, cloned(&exposer->cloner, LAST(inst->operands)), lanes,
                store_sharing(&exposer->addresses, inst));
    return true;
}
