/* Instructions, variables, and the ids of the IR's values. */

#include "back/spirv/code.h"
#include "back/spirv/memory.h"
#include "base/diagnostic.h"

void decline(SpirvWriter *writer, const char *format, ...)
{
    Text what = {.arena = writer->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&what, format, arguments);
    va_end(arguments);
    report_error(writer->context, writer->span, "%s is not supported in SPIR-V", text_string(&what));
    longjmp(writer->recovery, 1);
}

TypedId emit(SpirvWriter *writer, SpvOp op, const Type *type, Words operands)
{
    return (TypedId){define(&writer->out, SECTION_CODE, op, type_id(writer, type), operands), type};
}

TypedId emit_extended(SpirvWriter *writer, enum GLSLstd450 op, const Type *type, Words operands)
{
    Id set =
        define_once(&writer->out, SECTION_IMPORTS, SpvOpExtInstImport, 0, string_words(writer->arena, "GLSL.std.450"));
    return emit(writer, SpvOpExtInst, type, joined(writer->arena, WORDS(set, op), operands));
}

void emit_statement(SpirvWriter *writer, SpvOp op, Words operands)
{
    put(&writer->out, SECTION_CODE, op, operands);
}

void start_block(SpirvWriter *writer, Id label)
{
    emit_statement(writer, SpvOpLabel, WORDS(label));
    writer->block = label;
    writer->line = (Location){0};
}

Id file_id(SpirvWriter *writer, const char *path)
{
    return define_once(&writer->out, SECTION_SOURCES, SpvOpString, 0, string_words(writer->arena, path));
}

Id new_local(SpirvWriter *writer, const Type *type)
{
    Id pointer = pointer_type(writer, SpvStorageClassFunction, type_id(writer, type));
    return define(&writer->out, SECTION_LOCALS, SpvOpVariable, pointer, WORDS(SpvStorageClassFunction));
}

Id new_global(SpirvWriter *writer, SpvStorageClass storage, Id type, Id initializer, Name name)
{
    Id pointer = pointer_type(writer, storage, type);
    Id id = define(&writer->out, SECTION_GLOBALS, SpvOpVariable, pointer,
                   initializer ? WORDS(storage, initializer) : WORDS(storage));
    give_name(&writer->out, id, name);
    if (storage == SpvStorageClassInput || storage == SpvStorageClassOutput ||
        writer->out.version >= SPIRV_VERSION(1, 4))
        PUSH(writer->arena, writer->interface, id);
    return id;
}

Inputs one_input(TypedId a)
{
    return (Inputs){{a}};
}

Inputs two_inputs(TypedId a, TypedId b)
{
    return (Inputs){{a, b}};
}

bool is_bulky(const Type *type)
{
    /* Mesa cannot pass a struct with no fields by value. */
    return type_contains(type, TYPE_ARRAY) ||
           (type->kind == TYPE_STRUCT && !type_scalar_count(type) && !type_contains(type, TYPE_RESOURCE));
}

TypedId term_of(SpirvWriter *writer, const Value *value)
{
    const Type *type = value->type;
    Id id = (Id)table_number(&writer->ids, value->serial);
    if (id)
        return (TypedId){id, type};
    if (value->kind == VALUE_UNDEFINED || type->kind == TYPE_RESOURCE)
        return (TypedId){define_once(&writer->out, SECTION_GLOBALS, SpvOpUndef, type_id(writer, type), NO_WORDS), type};
    if (value->kind != VALUE_CONSTANT)
        return read_place(writer, place_of(writer, value));
    TypedId term = constant_term(writer, type, value->number);
    table_put_number(&writer->ids, value->serial, term.id);
    return term;
}

TypedId operand(SpirvWriter *writer, const Inst *inst, size_t index)
{
    return term_of(writer, inst->operands.items[index]);
}

TypedId term_as(SpirvWriter *writer, const Value *value, Scalar scalar, uint32_t lanes)
{
    const Type *type = vector_of(writer, scalar, lanes);
    const Value *known = constant_of(value);
    if (known && type_is_numeric(known->type) && (known->type->count == 1 || known->type->count >= lanes))
        return number_term(writer, type, constant_real(known));
    return converted(writer, term_of(writer, value), type);
}

TypedId operand_as(SpirvWriter *writer, const Inst *inst, size_t index, Scalar scalar, uint32_t lanes)
{
    return term_as(writer, inst->operands.items[index], scalar, lanes);
}

void set_value(SpirvWriter *writer, const Value *value, TypedId term)
{
    term = converted(writer, term, value->type);
    if (is_bulky(value->type)) {
        write_place(writer, place_of(writer, value), term);
        return;
    }
    table_put_number(&writer->ids, value->serial, term.id);
    /* To the validator, a name is a use that needs arithmetic in a narrow type. */
    bool is_narrow = type_is_numeric(value->type) && width_of(writer, value->type->scalar) < 32;
    if (value->named_by_user && !is_narrow && term.id > writer->last_named && !is_constant(&writer->out, term.id)) {
        give_name(&writer->out, term.id, value->name);
        writer->last_named = term.id;
    }
}

static bool try_writing(SpirvWriter *writer)
{
    if (setjmp(writer->recovery))
        return false;
    write_entry_point(writer);
    if (writer->out.overflowed)
        decline(writer, "a constructor or a copy of so many elements");
    return true;
}

SpirvWriter *new_writer(Shader *shader, WriterOptions options)
{
    Context *context = shader->module->context;
    Arena *arena = context->arena;
    SpirvWriter *writer = NEW(arena, SpirvWriter);
    *writer = (SpirvWriter){
        assembly_for(context, options.version),           arena, context, options, shader, shader->module->types,
        .hlsl = shader->dialect.language == LANGUAGE_HLSL};
    writer->packer = (Packer){
        writer->types, &shader->placings, writer->hlsl, !writer->hlsl || options.has_16_bit_types, {.arena = arena}};
    writer->prepared = writer->written = call_walk(arena, (Route){0});
    Map *const maps[] = {&writer->pairs,         &writer->type_ids,       &writer->stored,   &writer->function_ids,
                         &writer->global_places, &writer->binding_places, &writer->built_ins};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        maps[i]->arena = arena;
    return writer;
}

Words write_spirv(Shader *shader, WriterOptions options)
{
    SpirvWriter *writer = new_writer(shader, options);
    return try_writing(writer) ? finish_assembly(&writer->out) : NO_WORDS;
}

static void try_declaring(SpirvWriter *writer, Binding *binding)
{
    if (!setjmp(writer->recovery))
        place_of_binding(writer, binding);
}

Words write_declarations(Shader *shader, WriterOptions options)
{
    SpirvWriter *writer = new_writer(shader, options);
    FOR_EACH (i, shader->bindings)
        if (shader->bindings.items[i]->type)
            try_declaring(writer, shader->bindings.items[i]);
    return finish_assembly(&writer->out);
}
