/* The entry point: a function that sets up the globals, reads the stage's inputs, calls the user's function and writes
 * its outputs. Locations follow the order of declaration, as DXC gives them. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "back/spirv/code.h"
#include "back/spirv/memory.h"

typedef struct Side {
    SpvStorageClass storage;
    uint32_t next_location;
} Side;

void add_mode(SpirvWriter *writer, Words mode)
{
    put_once(&writer->out, SECTION_MODES, SpvOpExecutionMode, joined(writer->arena, WORDS(writer->entry), mode));
}

static uint32_t locations_of(SpirvWriter *writer, const Type *type)
{
    type = flattened(writer, type);
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_MATRIX)
        return type->count * locations_of(writer, type->element);
    if (type->kind == TYPE_STRUCT || type_is_bool(type) || width_of(writer, type->scalar) == 64)
        decline(writer, "an input or output of this type");
    if (width_of(writer, type->scalar) == 16)
        require(&writer->out, SpvCapabilityStorageInputOutput16);
    return 1;
}

static void interpolate(SpirvWriter *writer, Id id, const Varying *varying)
{
    static const SpvDecoration decorations[] = {SpvDecorationFlat, SpvDecorationNoPerspective, SpvDecorationCentroid,
                                                SpvDecorationSample};
    const Type *type = varying->type;
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    unsigned modes = type_is_float(type) ? varying->interpolation : VARIES_FLAT;
    if (modes & VARIES_SAMPLE)
        require(&writer->out, SpvCapabilitySampleRateShading);
    for (size_t i = 0; i < COUNT_OF(decorations); i++)
        if (modes >> i & 1)
            decorate(&writer->out, id, WORDS(decorations[i]));
}

static Place place_of_varying(SpirvWriter *writer, const Varying *varying, Side *side)
{
    Stage stage = writer->shader->stage;
    const char *semantic = varying->semantic;
    bool is_input = side->storage == SpvStorageClassInput, is_target = stage == STAGE_FRAGMENT && !is_input;
    bool is_plain = is_target ? !strncasecmp(semantic, "SV_Target", strlen("SV_Target"))
                              : strncasecmp(semantic, "SV_", strlen("SV_")) != 0 ||
                                    (stage == STAGE_VERTEX && is_input && !strcasecmp(semantic, "SV_Position"));
    writer->span = varying->span;
    if (!is_plain || stage == STAGE_COMPUTE) {
        Place place = system_place(writer, system_value_named(semantic, !is_input), semantic,
                                   stage == STAGE_COMPUTE ? semantic : varying->name);
        if (stage == STAGE_FRAGMENT && is_input && type_is_float(place.type))
            interpolate(writer, place.root, varying);
        return place;
    }

    const Type *type = varying->type;
    type = type_is_bool(type) ? type_with_scalar(writer->types, type, SCALAR_UINT) : type;
    uint32_t location = varying->location != UNSAID ? (uint32_t)varying->location
                        : is_target                 ? (uint32_t)strtoull(semantic + strlen("SV_Target"), NULL, 10)
                                                    : side->next_location;
    side->next_location = location + locations_of(writer, type);
    Id id = new_global(writer, side->storage, type_id(writer, type), 0, varying->name);
    decorate(&writer->out, id, WORDS(SpvDecorationLocation, location));
    if (varying->index != UNSAID)
        decorate(&writer->out, id, WORDS(SpvDecorationIndex, (uint32_t)varying->index));
    if (stage == STAGE_FRAGMENT && is_input)
        interpolate(writer, id, varying);
    return (Place){type, id, .storage = side->storage};
}

static TypedId read_varying(SpirvWriter *writer, const Varying *varying, Side *side)
{
    if (varying->semantic)
        return converted(writer, read_place(writer, place_of_varying(writer, varying, side)), varying->type);
    Words fields = {0};
    for (uint32_t i = 0; i < varying->type->count; i++)
        PUSH(writer->arena, fields, read_varying(writer, &varying->fields[i], side).id);
    return compose(writer, varying->type, fields);
}

static void write_varying(SpirvWriter *writer, const Varying *varying, Side *side, TypedId term)
{
    if (varying->semantic) {
        Place place = place_of_varying(writer, varying, side);
        write_place(writer, place, converted(writer, term, place.type));
    }
    for (uint32_t i = 0; !varying->semantic && i < varying->type->count; i++)
        write_varying(writer, &varying->fields[i], side, part_of(writer, term, i));
}

static void call_entry(SpirvWriter *writer, Id function)
{
    const Shader *shader = writer->shader;
    const Function *entry = shader->entry;
    Side inputs = {SpvStorageClassInput, 0}, outputs = {SpvStorageClassOutput, 0};
    Words operands = joined(writer->arena, WORDS(function), NO_WORDS);
    FOR_EACH (i, entry->params) {
        const Param *param = &entry->params.items[i];
        TypedId input =
            param->direction & DIRECTION_IN ? read_varying(writer, &shader->params[i], &inputs) : (TypedId){0};
        Id variable = is_passed_by_pointer(param) ? new_local(writer, param->type) : 0;
        if (variable && input.id)
            write_place(writer, local_place(variable, param->type), input);
        PUSH(writer->arena, operands, variable ? variable : input.id);
    }
    TypedId result = emit(writer, SpvOpFunctionCall, entry->result, operands);
    if (function_returns(entry))
        write_varying(writer, &shader->result, &outputs, result);
    FOR_EACH (i, entry->params)
        if (entry->params.items[i].direction & DIRECTION_OUT)
            write_varying(writer, &shader->params[i], &outputs,
                          read_place(writer, local_place(operands.items[1 + i], entry->params.items[i].type)));
}

static void add_derivative_group(SpirvWriter *writer)
{
    const int64_t *size = writer->shader->group.size;
    DerivativeGroup group = writer->shader->group.derivative_group;
    bool is_linear = group ? group == GROUP_LINEAR : size[1] == 1 && size[2] == 1;
    bool fits = !(is_linear ? (size[0] % 4) * (size[1] % 4) * (size[2] % 4) % 4 : size[0] % 2 || size[1] % 2);
    /* The group also says which threads are the lanes of a quad. HLSL's quad operations have that of ddx, if any. */
    bool arranges_lanes = group ? writer->uses_waves : writer->hlsl && writer->uses_quads && fits;
    if (!writer->uses_derivatives && !arranges_lanes)
        return;
    if (!fits)
        decline(writer, "a derivative between threads, in a group of %lld by %lld by %lld that does not split into %s,",
                (long long)size[0], (long long)size[1], (long long)size[2], is_linear ? "fours" : "quads");
    require(&writer->out,
            is_linear ? SpvCapabilityComputeDerivativeGroupLinearNV : SpvCapabilityComputeDerivativeGroupQuadsNV);
    add_mode(writer,
             WORDS(is_linear ? SpvExecutionModeDerivativeGroupLinearNV : SpvExecutionModeDerivativeGroupQuadsNV));
}

static SpvExecutionModel describe_stage(SpirvWriter *writer)
{
    const Shader *shader = writer->shader;
    if (shader->reconvergence) { /* this stands in for the maximal kind too */
        put(&writer->out, SECTION_EXTENSIONS, SpvOpExtension,
            string_words(writer->arena, "SPV_KHR_subgroup_uniform_control_flow"));
        add_mode(writer, WORDS(SpvExecutionModeSubgroupUniformControlFlowKHR));
    }
    if (shader->stage == STAGE_VERTEX)
        return SpvExecutionModelVertex;
    if (shader->stage == STAGE_FRAGMENT) {
        add_mode(writer, WORDS(SpvExecutionModeOriginUpperLeft));
        if (shader->tests_depth_early)
            add_mode(writer, WORDS(SpvExecutionModeEarlyFragmentTests));
        return SpvExecutionModelFragment;
    }
    const int64_t *size = shader->group.size, *ids = shader->group.size_ids;
    add_mode(writer, WORDS(SpvExecutionModeLocalSize, (uint32_t)size[0], (uint32_t)size[1], (uint32_t)size[2]));
    if (ids[0] != UNSAID || ids[1] != UNSAID || ids[2] != UNSAID)
        group_size(writer);
    add_derivative_group(writer);
    return SpvExecutionModelGLCompute;
}

static void declare_source(SpirvWriter *writer)
{
    Dialect dialect = writer->shader->dialect;
    SpvSourceLanguage language = writer->hlsl ? SpvSourceLanguageHLSL
                                 : dialect.es ? SpvSourceLanguageESSL
                                              : SpvSourceLanguageGLSL;
    Words source = joined(writer->arena, WORDS(language, (uint32_t)dialect.version), NO_WORDS);
    if (writer->options.has_lines)
        PUSH(writer->arena, source, file_id(writer, writer->options.path));
    put(&writer->out, SECTION_SOURCES, SpvOpSource, source);
}

static void declare_entry_point(SpirvWriter *writer)
{
    Assembly *out = &writer->out;
    const char *name = writer->options.entry;
    writer->span = writer->shader->entry->span;
    Words head = joined(writer->arena, WORDS(describe_stage(writer), writer->entry), string_words(writer->arena, name));
    put(out, SECTION_ENTRY, SpvOpMemoryModel, WORDS(SpvAddressingModelLogical, SpvMemoryModelGLSL450));
    put(out, SECTION_ENTRY, SpvOpEntryPoint, joined(writer->arena, head, writer->interface));
    declare_source(writer);
    give_name(out, writer->entry, name);
}

void write_entry_point(SpirvWriter *writer)
{
    const Globals globals = writer->shader->globals;
    require(&writer->out, SpvCapabilityShader);
    FOR_EACH (i, globals)
        if (globals.items[i]->initializer)
            prepare_function(writer, globals.items[i]->initializer);
    prepare_function(writer, writer->shader->entry);
    Id *initializers = NEW_ARRAY(writer->arena, Id, globals.count + 1);
    FOR_EACH (i, globals)
        if (needs_initializing(writer, globals.items[i])) {
            place_of_global(writer, globals.items[i]); /* before writing the body has changed it */
            initializers[i] = write_function(writer, globals.items[i]->initializer);
        }
    Id function = write_function(writer, writer->shader->entry);

    writer->entry = new_id(&writer->out);
    begin_function(writer, writer->entry, type_void(writer->types), NO_WORDS);
    FOR_EACH (i, globals)
        if (initializers[i]) {
            TypedId value = emit(writer, SpvOpFunctionCall, globals.items[i]->type, WORDS(initializers[i]));
            write_place(writer, place_of_global(writer, globals.items[i]), value);
        }
    call_entry(writer, function);
    emit_statement(writer, SpvOpReturn, NO_WORDS);
    close_function(&writer->out);
    require_converted_types(writer);
    declare_entry_point(writer);
}
