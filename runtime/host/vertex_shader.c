/* Writes the vertex shader that feeds a fragment shader. It reads each input from a buffer, which holds one value for
 * each vertex, or one for all. */
#include "kernel.h"

typedef struct Writer {
    const Module *module;
    char *declarations, *statements;
} Writer;

static const json_t *innermost(const json_t *type)
{
    return json_object_get(type, "element") ? innermost(json_object_get(type, "element")) : type;
}

/* A matrix of HLSL has its rows where one of GLSL has its columns. */
static size_t lines_of(const Writer *writer, const json_t *matrix, bool is_outer)
{
    return number_at(matrix, writer->module->is_hlsl == is_outer ? "rows" : "columns");
}

static bool add_lengths(Writer *writer, const json_t *type)
{
    for (; json_object_get(type, "element"); type = json_object_get(type, "element"))
        if (!append_text(&writer->declarations, "[%zu]", number_at(type, "length")))
            return false;
    return append_text(&writer->declarations, ";\n");
}

static bool declare(Writer *writer, const json_t *whole, const char *name)
{
    char **text = &writer->declarations;
    const json_t *type = innermost(whole);
    const char *scalar = text_at(type, "scalar");
    size_t bits = scalar_in(type).bits;
    if (!scalar)
        return fail(DSHADE_RUN_UNSUPPORTED, "a struct among a block's inputs is not supported");
    bool is_spelt =
        has_text(type, "kind", "matrix")
            ? append_text(text, "f%zumat%zux%zu", bits, lines_of(writer, type, true), lines_of(writer, type, false))
        : has_text(type, "kind", "vector") ? append_text(text, "%c%zuvec%zu", *scalar, bits, count_in(type))
                                           : append_text(text, "%s_t", scalar);
    return is_spelt && append_text(text, " %s", name) && add_lengths(writer, whole);
}

static bool add_place(Writer *writer, const json_t *item)
{
    return !json_object_get(item, "location") ||
           (json_object_get(item, "component")
                ? append_text(&writer->declarations, "layout(location = %zu, component = %zu) ",
                              number_at(item, "location"), number_at(item, "component"))
                : append_text(&writer->declarations, "layout(location = %zu) ", number_at(item, "location")));
}

static bool declare_output(Writer *writer, const json_t *item, const char *name)
{
    const json_t *type = json_object_get(item, "type"), *members = json_object_get(innermost(type), "members");
    if (!add_place(writer, item) || !append_text(&writer->declarations, members ? "out %s_block {\n" : "out ", name))
        return false;
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *member = json_array_get(members, i);
        if (!add_place(writer, member) || !declare(writer, json_object_get(member, "type"), text_at(member, "name")))
            return false;
    }
    return members ? append_text(&writer->declarations, "} %s", name) && add_lengths(writer, type)
                   : declare(writer, type, name);
}

static bool assign(Writer *writer, const json_t *whole, const char *name, size_t number)
{
    char path[MOST_PATH_BYTES], **text = &writer->statements;
    const json_t *type;
    size_t lane = spell_path(whole, number, path, &type), columns = number_at(type, "columns");
    bool is_hlsl = writer->module->is_hlsl;
    return append_text(text, "%s%s", name, path) &&
           (columns ? append_text(text, "[%zu][%zu]", is_hlsl ? lane / columns : lane % columns,
                                  is_hlsl ? lane % columns : lane / columns)
                    : count_in(type) == 1 || append_text(text, "[%zu]", lane)) &&
           append_text(text, " = %s_t(%s_data[(%s_data.length() > %zu ? gl_VertexIndex * %zu : 0) + %zu]);\n",
                       text_at(type, "scalar"), name, name, count_in(whole), count_in(whole), number);
}

static bool add_input(Writer *writer, const Binding *binding)
{
    static const char *const words[] = {[FLOAT] = "float", [SIGNED] = "int", [UNSIGNED] = "uint"};
    const json_t *type = json_object_get(binding->item, "type");
    char *name = NULL;
    bool is_written =
        (type ? append_text(&name, "input_%zu", binding->descriptor) : append_text(&name, "position")) &&
        append_text(&writer->declarations, "layout(binding = %zu) readonly buffer %s_buffer { %s %s_data[]; };\n",
                    binding->descriptor, name, words[text_at(type, "scalar") ? scalar_in(type).coding : FLOAT], name) &&
        (!type || declare_output(writer, binding->item, name));
    for (size_t i = 0; is_written && i < count_in(type); i++)
        is_written = assign(writer, type, name, i);
    free(name);
    return is_written;
}

bool make_vertex_shader(Module *module)
{
    Writer writer = {.module = module};
    bool is_made = append_text(&writer.declarations, "#version 450\n"
                                                     "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                                                     "#extension GL_EXT_shader_16bit_storage : require\n"
                                                     "invariant gl_Position;\n"
                                                     "layout(constant_id = 0) const int lanes = 4;\n") &&
                   append_text(&writer.statements, "gl_Position = vec4(0, 0, 0, 1);\n"
                                                   "for (int i = 0; i < lanes; i++)\n"
                                                   "    gl_Position[i] = position_data[gl_VertexIndex * lanes + i];\n");
    FOR_EACH (i, module->bindings) {
        const Binding *binding = &module->bindings.items[i];
        if (binding->kind == KIND_INPUT || binding->kind == KIND_POSITIONS)
            is_made = is_made && add_input(&writer, binding);
    }
    is_made = is_made && append_text(&writer.declarations, "void main() {\n%s}\n", writer.statements) &&
              compile_vertex_shader(module, writer.declarations);
    free(writer.declarations);
    free(writer.statements);
    return is_made;
}
