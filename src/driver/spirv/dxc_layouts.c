/* glslang binds and lays out HLSL's resources in its own way. This gives its module the numbers that the direct writer
 * would, which are DXC's, and refuses a resource for which changing numbers is not enough. */
#include <string.h>

#include "back/reflect/index.h"
#include "back/spirv/memory.h"
#include "base/diagnostic.h"
#include "driver/spirv/routes.h"

typedef struct Conformer {
    const Job *job;
    SpirvWriter *writer; /* its own module is thrown away */
    IdFacts *facts;
    Map settled; /* a set: each word that has its value; types may be shared, and cannot have two */
    const Binding *binding;
} Conformer;

static _Noreturn void refuse(const Conformer *conformer, const Span *span, const char *what, const char *name)
{
    const Job *job = conformer->job;
    report_error(job->context, span ? span : job->shader->entry_span,
                 "%s of '%s' is not supported in a shader that goes through glslang", what, name);
    report_note(job->context, NULL, "it could differ from DXC's; write source, and compile that with dxc");
    longjmp(conformer->writer->recovery, 1);
}

static void require_alike(const Conformer *conformer, bool is_alike)
{
    if (!is_alike)
        refuse(conformer, conformer->binding->span, "the layout", conformer->binding->name);
}

/* Whether that changed it. */
static bool settle(Conformer *conformer, uint32_t *word, uint32_t value)
{
    bool changes = *word != value;
    require_alike(conformer, !changes || !map_number(&conformer->settled, word));
    map_put_number(&conformer->settled, word, 1);
    *word = value;
    return changes;
}

static bool set_number(Conformer *conformer, Id id, int64_t member, SpvDecoration kind, uint32_t number)
{
    uint32_t *decoration = find_decoration(conformer->facts, id, member, kind);
    require_alike(conformer, decoration);
    return settle(conformer, decoration + 1, number);
}

static void conform_type(Conformer *conformer, Id id, const Stored *stored);

static void conform_member(Conformer *conformer, Id id, uint32_t member, const Stored *record)
{
    const Stored *field = record->parts[member];
    set_number(conformer, id, member, SpvDecorationOffset, (uint32_t)record->packed->offsets[member]);
    if (is_native_matrix(innermost(field->type))) {
        uint32_t *order = find_decoration(conformer->facts, id, member, SpvDecorationRowMajor);
        order = order ? order : find_decoration(conformer->facts, id, member, SpvDecorationColMajor);
        require_alike(conformer, order);
        settle(conformer, order, field->packed->is_transposed ? SpvDecorationRowMajor : SpvDecorationColMajor);
        set_number(conformer, id, member, SpvDecorationMatrixStride, (uint32_t)field->packed->matrix_stride);
    }
    conform_type(conformer, conformer->facts[id].definition[2 + member], field);
}

static void conform_array(Conformer *conformer, Id id, const Stored *stored)
{
    const uint32_t *type = conformer->facts[id].definition;
    bool is_open = !stored->type->count;
    require_alike(conformer, opcode_of(type) == (is_open ? SpvOpTypeRuntimeArray : SpvOpTypeArray));
    /* glslang has put its own stride into the code of GetDimensions. */
    if (set_number(conformer, id, UNSAID, SpvDecorationArrayStride, (uint32_t)stored->packed->stride) && is_open &&
        uses_any(conformer->job, "GetDimensions"))
        refuse(conformer, conformer->binding->span, "GetDimensions beside the stride", conformer->binding->name);
    conform_type(conformer, type[2], stored->parts[0]);
}

static void conform_type(Conformer *conformer, Id id, const Stored *stored)
{
    const uint32_t *type = conformer->facts[id].definition;
    const Type *wanted = flattened(conformer->writer, stored->type);
    if (wanted->kind == TYPE_ARRAY) {
        conform_array(conformer, id, stored);
    } else if (wanted->kind == TYPE_STRUCT) {
        require_alike(conformer,
                      opcode_of(type) == SpvOpTypeStruct && length_of_instruction(type) - 2 == wanted->count);
        for (uint32_t i = 0; i < wanted->count; i++)
            conform_member(conformer, id, i, stored);
    } else {
        for (; wanted->kind != TYPE_SCALAR; wanted = wanted->element, type = conformer->facts[type[2]].definition)
            require_alike(conformer,
                          opcode_of(type) == (wanted->kind == TYPE_MATRIX ? SpvOpTypeMatrix : SpvOpTypeVector) &&
                              type[3] == wanted->count);
        require_alike(conformer, (opcode_of(type) == SpvOpTypeInt || opcode_of(type) == SpvOpTypeFloat) &&
                                     type[2] == width_of(conformer->writer, wanted->scalar));
    }
}

/* `type` is that of one descriptor. */
static void conform_contents(Conformer *conformer, Binding *binding, const uint32_t *type)
{
    bool is_block = opcode_of(type) == SpvOpTypeStruct;
    if (!is_block && (opcode_of(type) != SpvOpTypeImage || type[IMAGE_SAMPLED_AT] != STORAGE_IMAGE ||
                      type[IMAGE_DIM_AT] == SpvDimSubpassData))
        return;
    require_alike(conformer, binding->type);
    conformer->writer->span = binding->span;
    Place place = bound_place(conformer->writer, binding, innermost(binding->type));
    require_alike(conformer, is_block == (place.stored != NULL));
    if (is_block)
        conform_type(conformer, type[1], place.stored);
    else if (type[IMAGE_FORMAT_AT] != place.handle->format)
        refuse(conformer, binding->span, "the image format", binding->name);
}

/* glslang puts namespaces before a name, and "@count" after that of a counter. */
static Binding *find_binding(const Conformer *conformer, const char *name)
{
    const char *bare = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    bare = strcmp(bare, "$Global") ? bare : "$Globals";
    size_t length = strcspn(bare, "@"), count = 0;
    Binding *found = NULL;
    FOR_EACH (i, conformer->writer->shader->bindings) {
        Binding *binding = conformer->writer->shader->bindings.items[i];
        if (strlen(binding->name) == length && !strncmp(binding->name, bare, length)) {
            found = binding;
            count++;
        }
    }
    if (count != 1)
        refuse(conformer, found ? found->span : NULL, "the binding", name);
    return found;
}

static void conform_variable(Conformer *conformer, const uint32_t *variable)
{
    const IdFacts *facts = conformer->facts;
    Id id = variable[2];
    const uint32_t *type = innermost_type(facts, pointee_of(facts, id));
    const char *name = *facts[id].name ? facts[id].name : facts[type[1]].name;
    Binding *binding = find_binding(conformer, name);
    bool is_counter = strchr(name, '@');
    conformer->binding = binding;
    if (variable[3] != SpvStorageClassPushConstant) {
        int64_t number = is_counter ? counter_number(conformer->writer->shader, binding) : binding->number;
        require_alike(conformer, number != UNSAID);
        set_number(conformer, id, UNSAID, SpvDecorationDescriptorSet, (uint32_t)binding->set);
        set_number(conformer, id, UNSAID, SpvDecorationBinding, (uint32_t)number);
    }
    /* glslang gives it just the length that its constant indices need. */
    if (binding->type && binding->type->kind == TYPE_ARRAY && !binding->type->count)
        refuse(conformer, binding->span, "the open length", binding->name);
    if (!is_counter)
        conform_contents(conformer, binding, type);
}

static void conform_variables(Conformer *conformer, Words module)
{
    FOR_INSTRUCTIONS (at, module)
        if (opcode_of(at) == SpvOpVariable && is_bound_storage(at[3]))
            conform_variable(conformer, at);
}

void conform_to_dxc(const Job *job, Words module)
{
    Arena *arena = job->context->arena;
    Conformer conformer = {job, new_writer(job->shader, writer_options(job)), gather_facts(arena, module),
                           .settled = {.arena = arena}};
    if (!read_all_bindings(job->shader))
        return;
    if (!setjmp(conformer.writer->recovery))
        conform_variables(&conformer, module);
}
