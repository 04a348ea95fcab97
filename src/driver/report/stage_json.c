/* What a host needs in order to make the pipeline, in the report. */
#include <math.h>
#include <string.h>

#include "driver/report/state.h"

static void write_axes(Json *json, const char *key, const int64_t *numbers)
{
    json_open(json, key, '[', ON_ONE_LINE);
    for (int axis = 0; axis < 3; axis++)
        if (numbers[axis] == UNSAID)
            json_raw(json, NULL, "null");
        else
            json_integer(json, NULL, numbers[axis]);
    json_close(json, ']');
}

static void write_group(Json *json, const Reflection *reflection)
{
    int64_t fixed[3];
    for (int axis = 0; axis < 3; axis++)
        fixed[axis] = reflection->group_size_ids[axis] == UNSAID ? reflection->group_size[axis] : 0;
    write_axes(json, "group_size", fixed);
    write_axes(json, "group_size_ids", reflection->group_size_ids);
    write_axes(json, "default_group_size", reflection->group_size);
}

static double real_of_bits(uint64_t bits, uint32_t bytes)
{
    if (bytes == sizeof(double))
        return (union {
                   uint64_t bits;
                   double real;
               }){bits}
            .real;
    if (bytes == sizeof(float))
        return (union {
                   uint32_t bits;
                   float real;
               }){(uint32_t)bits}
            .real;
    int exponent = (int)(bits >> 10 & 31);
    double size = exponent == 31 ? INFINITY
                                 : ldexp((double)(bits & 1023) + (exponent ? 1024 : 0), (exponent ? exponent : 1) - 25);
    return bits >> 15 & 1 ? -size : size;
}

/* SPIR-V extends the sign of a narrow integer to a whole word. JSON has no infinity. */
static const char *default_of(Arena *arena, const SpecializationConstant *constant)
{
    const HostShape *shape = constant->shape;
    double real = *shape->scalar == 'f' ? real_of_bits(constant->bits, shape->scalar_size) : 0;
    switch (*shape->scalar) {
    case 'b': return constant->bits ? "true" : "false";
    case 'f': return isfinite(real) ? format_string(arena, "%.*g", shape->scalar_size == 8 ? 17 : 9, real) : "null";
    case 'u': return format_string(arena, "%llu", (unsigned long long)constant->bits);
    default:
        return format_string(arena, "%lld",
                             shape->scalar_size == 8 ? (long long)constant->bits : (int32_t)constant->bits);
    }
}

static void write_constants(Json *json, const Reflection *reflection)
{
    json_open(json, "specialization_constants", '[', LINE_BY_LINE);
    FOR_EACH (i, reflection->constants) {
        const SpecializationConstant *constant = &reflection->constants.items[i];
        json_open(json, NULL, '{', ON_ONE_LINE);
        json_string(json, "name", constant->name);
        json_integer(json, "id", constant->id);
        json_raw(json, "default", default_of(json->text->arena, constant));
        write_shape(json, "type", constant->shape, true);
        json_close(json, '}');
    }
    json_close(json, ']');
}

typedef VEC(const Varying *) Varyings;

static void add_leaves(Arena *arena, Varyings *leaves, const Varying *varying)
{
    if (varying->semantic)
        PUSH(arena, *leaves, varying);
    for (uint32_t i = 0; varying->fields && i < varying->type->count; i++)
        add_leaves(arena, leaves, &varying->fields[i]);
}

/* HLSL's, as far as dshade has read them, in the order that modules have them. */
static Varyings varyings_of(Arena *arena, const Shader *shader, Direction direction)
{
    Varyings leaves = {0};
    if (direction == DIRECTION_OUT)
        add_leaves(arena, &leaves, &shader->result);
    for (size_t i = 0; shader->params && i < shader->entry->params.count; i++)
        if (shader->entry->params.items[i].direction & direction)
            add_leaves(arena, &leaves, &shader->params[i]);
    return leaves;
}

/* Of the first that has the name and has not been taken; or NULL. */
static const char *take_semantic(Varyings varyings, const char *name)
{
    FOR_EACH (i, varyings) {
        const Varying *varying = varyings.items[i];
        if (varying && !strcmp(varying->name, name)) {
            varyings.items[i] = NULL;
            return varying->semantic;
        }
    }
    return NULL;
}

/* glslang calls HLSL's field `input.uv`, and its result `@entryPointOutput`. */
static const char *name_in_source(const EntryReport *report, const Port *port)
{
    const char *dot = strrchr(port->name, '.');
    return dot ? dot + 1 : *port->name == '@' ? report->entry.name : port->name;
}

static void write_port(Json *json, const Port *port, const char *name, const char *semantic)
{
    static const char *const interpolations[] = {"flat", "noperspective", "centroid", "sample"};
    const struct {
        const char *key;
        int64_t number;
    } numbers[] = {{"built_in", port->built_in},
                   {"location", port->location},
                   {"component", port->component},
                   {"index", port->index}};
    json_open(json, NULL, '{', ON_ONE_LINE);
    json_string(json, "name", name);
    if (semantic)
        json_string(json, "semantic", semantic);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (numbers[i].number != UNSAID)
            json_integer(json, numbers[i].key, numbers[i].number);
    for (size_t i = 0; i < COUNT_OF(interpolations); i++)
        if (port->interpolation >> i & 1)
            json_bool(json, interpolations[i], true);
    write_shape(json, "type", port->shape, false);
    json_close(json, '}');
}

/* The inputs of a compute shader only tell each thread which it is, and are left out. */
static void write_ports(Json *json, const char *key, const EntryReport *report, Ports ports, Direction direction)
{
    const Shader *shader = report->module.shader;
    Varyings varyings = varyings_of(json->text->arena, shader, direction);
    json_open(json, key, '[', LINE_BY_LINE);
    for (size_t i = 0; i < ports.count && shader->stage != STAGE_COMPUTE; i++) {
        const char *name = name_in_source(report, &ports.items[i]);
        write_port(json, &ports.items[i], name, take_semantic(varyings, name));
    }
    json_close(json, ']');
}

static void write_names(Json *json, const char *key, NameList names)
{
    json_open(json, key, '[', ON_ONE_LINE);
    FOR_EACH (i, names)
        json_string(json, NULL, names.items[i]);
    json_close(json, ']');
}

static void write_needs(Json *json, const EntryReport *report)
{
    const DeviceNeeds *needs = &report->reflection->needs;
    json_string(json, "vulkan", format_string(json->text->arena, "1.%u", report->module.vulkan_minor));
    write_names(json, "features", needs->features);
    write_names(json, "extensions", needs->extensions);
    write_names(json, "subgroup_operations", needs->subgroup_operations);
    json_open(json, "capabilities", '[', ON_ONE_LINE);
    FOR_EACH (i, needs->capabilities)
        json_integer(json, NULL, needs->capabilities.items[i]);
    json_close(json, ']');
}

void write_stage(Json *json, const EntryReport *report)
{
    const Reflection *reflection = report->reflection;
    json_string(json, "stage", stage_extension(reflection ? report->module.shader->stage : report->entry.stage));
    if (!reflection) {
        const Kernel *kernel = report->kernel;
        if (kernel && !kernel->fragment)
            write_axes(json, "group_size", (int64_t[]){kernel->size[0], kernel->size[1], kernel->size[2]});
        return;
    }
    if (reflection->has_groups)
        write_group(json, reflection);
    write_needs(json, report);
    write_constants(json, reflection);
    write_ports(json, "inputs", report, reflection->inputs, DIRECTION_IN);
    write_ports(json, "outputs", report, reflection->outputs, DIRECTION_OUT);
}
