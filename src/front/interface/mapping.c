#include "front/interface/mapping.h"

#include <string.h>

#include "analysis/calls.h"
#include "front/interface/kernels.h"
#include "front/interface/qualifiers.h"
#include "front/lower/reach.h"
#include "front/requests/requests.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/slang/slang.h"

enum { GROUP_SIZE = 64 };

typedef struct Mapper {
    Front *front;
    const MapOptions *options;
    const char *entry;
    Function *function;
    Mapping *mapping;
    Text text;
    Name element; /* the variable that numbers the thread's element */
} Mapper;

/* Where the next number of each carrier lies in its buffer: an expression, plus a constant. */
typedef struct Cursor {
    const char *start[CARRIER_COUNT];
    size_t offset[CARRIER_COUNT];
    const Name *buffers;
    bool loads;
    int depth;
} Cursor;

/* `float name[2]`. A gradient needs all the precision that GLSL ES has. */
static const char *spell_variable(Front *front, const Type *type, Name name)
{
    const Type *base = innermost(type);
    bool has_precision =
        front->dialect.es && type_is_numeric(base) && !type_is_bool(base) && scalar_bytes(base->scalar) == 4;
    return format_string(front->arena, "%s%s %s%s", has_precision ? "highp " : "", spell(front, base), name,
                         type->kind == TYPE_ARRAY ? strchr(spell(front, type), '[') : "");
}

Carrier carrier_of(Scalar scalar)
{
    if (scalar_is_float(scalar))
        return scalar == SCALAR_DOUBLE ? CARRIER_DOUBLE : CARRIER_FLOAT;
    return scalar == SCALAR_INT64 || scalar == SCALAR_UINT64 ? CARRIER_INT64 : CARRIER_INT;
}

Scalar scalar_of_carrier(Carrier carrier)
{
    static const Scalar scalars[] = {[CARRIER_FLOAT] = SCALAR_FLOAT,
                                     [CARRIER_DOUBLE] = SCALAR_DOUBLE,
                                     [CARRIER_INT] = SCALAR_INT,
                                     [CARRIER_INT64] = SCALAR_INT64};
    return scalars[carrier];
}

static size_t count_carried(const Type *type, Carrier carrier)
{
    if (type_is_numeric(type))
        return carrier_of(type->scalar) == carrier ? type_scalar_count(type) : 0;
    if (type->kind == TYPE_ARRAY)
        return type->count * count_carried(type->element, carrier);
    size_t count = 0;
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        count += count_carried(type->fields[i].type, carrier);
    return count;
}

/* What keeps a value of that type from travelling as numbers, or NULL. */
static const char *find_obstacle(Front *front, const Type *type)
{
    const Decl *decl = map_get(&front->decl_of, type);
    if (decl && decl->form == FORM_INTERFACE)
        return "an interface";
    if (type->kind == TYPE_RESOURCE)
        return "a resource";
    if (type->kind == TYPE_ARRAY)
        return type->count ? find_obstacle(front, type->element) : "an array of unknown length";
    const char *obstacle = NULL;
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count && !obstacle; i++)
        obstacle = find_obstacle(front, type->fields[i].type);
    return obstacle;
}

static Name fresh(const Mapper *mapper, const char *stem, const char *suffix)
{
    return unused_name(mapper->front->module, format_string(mapper->front->arena, "map_%s%s", stem, suffix));
}

static void add_value(Mapper *mapper, Name name, const Type *type, Direction direction)
{
    static const char *const inputs[] = {"_floats", "_doubles", "_ints", "_longs"};
    static const char *const outputs[] = {"_floats_out", "_doubles_out", "_ints_out", "_longs_out"};
    Front *front = mapper->front;
    bool is_bound = type->kind == TYPE_RESOURCE && !type->is_reference && direction == DIRECTION_IN;
    const char *stem = name ? name : "result", *obstacle = is_bound ? NULL : find_obstacle(front, type);
    if (obstacle)
        unsupported(front, ((const Decl *)map_get(&front->decl_of, mapper->function))->name_at,
                    format_string(front->arena, "--map with %s in '%s'", obstacle, stem),
                    "map a function that takes and gives only numbers, and that calls this one");
    Mapped value = {name, type, direction, .variable = fresh(mapper, stem, "")};
    for (Carrier carrier = 0; carrier < CARRIER_COUNT; carrier++) {
        if (direction & DIRECTION_IN && count_carried(type, carrier))
            value.inputs[carrier] = fresh(mapper, stem, inputs[carrier]);
        if (direction & DIRECTION_OUT && count_carried(type, carrier))
            value.outputs[carrier] = fresh(mapper, stem, outputs[carrier]);
    }
    PUSH(front->arena, mapper->mapping->values, value);
}

static void share(Mapper *mapper, Name name)
{
    FOR_EACH (i, mapper->mapping->values) {
        Mapped *value = &mapper->mapping->values.items[i];
        if (value->name == name && value->direction & DIRECTION_IN) {
            value->is_shared = true;
            return;
        }
    }
    fail(mapper->front, NO_TOKEN, "--share: '%s' is not an input of '%s'", name, mapper->mapping->signature);
}

/* With `restrict`, a backward kernel needs no atomics for a thread's own element, and there are none for doubles. */
static void declare_buffers(Mapper *mapper, const Name *names, bool is_input)
{
    Front *front = mapper->front;
    for (Carrier carrier = 0; carrier < CARRIER_COUNT; carrier++) {
        const Type *number = type_scalar(front->types, scalar_of_carrier(carrier));
        Name name = names[carrier];
        if (name && front->hlsl)
            text_format(&mapper->text, "%sStructuredBuffer<%s> %s;\n", is_input ? "[restrict] " : "RW",
                        spell(front, number), name);
        else if (name)
            text_format(&mapper->text, "layout(std430) %sbuffer %s { %s[]; };\n", is_input ? "restrict readonly " : "",
                        unused_name(front->module, format_string(front->arena, "%s_block", name)),
                        spell_variable(front, number, name));
    }
}

static void declare_interface(Mapper *mapper)
{
    Front *front = mapper->front;
    const Mapping *mapping = mapper->mapping;
    const Type *number = type_scalar(front->types, SCALAR_UINT);
    text_format(&mapper->text, "%s %s { %s; %s; };\n", front->hlsl ? "cbuffer" : "layout(std140) uniform",
                fresh(mapper, "sizes", ""), spell_variable(front, number, mapping->count),
                spell_variable(front, number, mapping->width));
    FOR_EACH (i, mapping->values) {
        const Mapped *value = &mapping->values.items[i];
        if (value->type->kind == TYPE_RESOURCE)
            text_format(&mapper->text, "%s%s;\n", front->hlsl ? "" : "uniform ",
                        spell_variable(front, value->type, value->variable));
        declare_buffers(mapper, value->inputs, true);
        declare_buffers(mapper, value->outputs, false);
    }
}

static void copy_number(Mapper *mapper, const Type *type, const char *place, Cursor *cursor)
{
    Front *front = mapper->front;
    Carrier carrier = carrier_of(type->scalar);
    const Type *carried = type_scalar(front->types, scalar_of_carrier(carrier));
    const char *cell = format_string(front->arena, "%s[%s%zuu]", cursor->buffers[carrier], cursor->start[carrier],
                                     cursor->offset[carrier]++);
    const char *source = cursor->loads ? cell : place;
    if (type != carried)
        source = format_string(front->arena, front->hlsl ? "(%s)%s" : "%s(%s)",
                               spell(front, cursor->loads ? type : carried), source);
    text_format(&mapper->text, "%*s%s = %s;\n", 4 * cursor->depth, "", cursor->loads ? place : cell, source);
}

static void copy(Mapper *mapper, const Type *type, const char *place, Cursor *cursor);

static void copy_array(Mapper *mapper, const Type *type, const char *place, Cursor *cursor)
{
    Arena *arena = mapper->front->arena;
    Name counter = fresh(mapper, "k", "");
    Cursor inner = *cursor;
    inner.depth++;
    for (Carrier carrier = 0; carrier < CARRIER_COUNT; carrier++) {
        size_t stride = count_carried(type->element, carrier);
        inner.start[carrier] = format_string(arena, "%s%zuu * %s + ", cursor->start[carrier], stride, counter);
        cursor->offset[carrier] += type->count * stride;
    }
    text_format(&mapper->text, "%*sfor (uint %s = 0u; %s < %uu; %s++) {\n", 4 * cursor->depth, "", counter, counter,
                type->count, counter);
    copy(mapper, type->element, format_string(arena, "%s[%s]", place, counter), &inner);
    text_format(&mapper->text, "%*s}\n", 4 * cursor->depth, "");
}

static void copy(Mapper *mapper, const Type *type, const char *place, Cursor *cursor)
{
    Front *front = mapper->front;
    if (type->kind == TYPE_SCALAR) {
        copy_number(mapper, type, place, cursor);
    } else if (type->kind == TYPE_ARRAY) {
        copy_array(mapper, type, place, cursor);
    } else if (type->kind == TYPE_MATRIX && !front->hlsl) {
        /* The buffer goes row by row, and GLSL's first index is the column. */
        for (uint32_t i = 0; i < type_scalar_count(type); i++)
            copy_number(mapper, type->element->element,
                        format_string(front->arena, "%s[%u][%u]", place, i % type->count, i / type->count), cursor);
    } else {
        for (uint32_t i = 0; i < type->count; i++)
            copy(mapper, type_part(type, i),
                 type->kind == TYPE_STRUCT ? format_string(front->arena, "%s.%s", place, type->fields[i].name)
                                           : format_string(front->arena, "%s[%u]", place, i),
                 cursor);
    }
}

static void copy_value(Mapper *mapper, const Mapped *value, bool loads)
{
    Cursor cursor = {.buffers = loads ? value->inputs : value->outputs, .loads = loads, .depth = 1};
    for (Carrier carrier = 0; carrier < CARRIER_COUNT; carrier++)
        cursor.start[carrier] = loads && value->is_shared
                                    ? ""
                                    : format_string(mapper->front->arena, "%zuu * %s + ",
                                                    count_carried(value->type, carrier), mapper->element);
    copy(mapper, value->type, value->variable, &cursor);
}

static bool has_group_size(const Front *front)
{
    FOR_EACH (i, front->passages) {
        const Passage *passage = &front->passages.items[i];
        if (sets_defaults(front, passage, W_IN) &&
            find_word(front, (TokenRange){passage->first, passage->end},
                      "local_size_x local_size_y local_size_z local_size_x_id local_size_y_id local_size_z_id") !=
                NO_TOKEN)
            return true;
    }
    return false;
}

/* The threads lie in rows, since a dispatch has only so many groups along x. GLSL has one group size for a whole file,
 * so there the file's own holds, whatever its shape. */
static void open_entry_point(Mapper *mapper)
{
    Front *front = mapper->front;
    const Mapping *mapping = mapper->mapping;
    Text *text = &mapper->text;
    Name thread = front->hlsl ? fresh(mapper, "thread", "") : "gl_GlobalInvocationID";
    if (front->hlsl)
        text_format(text, "\n[numthreads(%d, 1, 1)]\nvoid %s(uint3 %s : SV_DispatchThreadID)\n{\n", GROUP_SIZE,
                    mapper->entry, thread);
    else if (has_group_size(front))
        text_format(text, "\nvoid %s()\n{\n    if (%s.z != 0u)\n        return;\n", mapper->entry, thread);
    else
        text_format(text, "\nlayout(local_size_x = %d) in;\nvoid %s()\n{\n", GROUP_SIZE, mapper->entry);
    text_format(text, "    if (%s.x >= %s)\n        return;\n", thread, mapping->width);
    text_format(text, "    uint %s = %s.y * %s + %s.x;\n", mapper->element, thread, mapping->width, thread);
    text_format(text, "    if (%s >= %s)\n        return;\n", mapper->element, mapping->count);
}

static void write_call(Mapper *mapper, Name callee)
{
    const Function *function = mapper->function;
    const Mapped *values = mapper->mapping->values.items;
    Text *text = &mapper->text;
    text_add(text, "    ");
    if (function_returns(function))
        text_format(text, "%s = ", values[function->params.count].variable);
    if (function->is_method)
        text_format(text, "%s.", values[0].variable);
    text_format(text, "%s(", callee);
    for (size_t i = function->is_method; i < function->params.count; i++)
        text_format(text, "%s%s", i > function->is_method ? ", " : "", values[i].variable);
    text_add(text, ");\n");
}

static void write_kernel(Mapper *mapper)
{
    Front *front = mapper->front;
    Mapping *mapping = mapper->mapping;
    Name callee = mapper->function->name;
    if (lookup(front, intern(front->context, mapper->entry), NO_TOKEN)) {
        Name renamed = fresh(mapper, "own_", mapper->entry);
        mapping->renaming = format_string(front->arena, "%s=%s", mapper->entry, renamed);
        callee = strcmp(callee, mapper->entry) ? callee : renamed;
        text_format(&mapper->text, "#undef %s\n", mapper->entry);
    }
    declare_interface(mapper);
    open_entry_point(mapper);
    FOR_EACH (i, mapping->values) {
        const Mapped *value = &mapping->values.items[i];
        if (value->type->kind == TYPE_RESOURCE)
            continue;
        text_format(&mapper->text, "    %s;\n", spell_variable(front, value->type, value->variable));
        if (value->direction & DIRECTION_IN)
            copy_value(mapper, value, true);
    }
    write_call(mapper, callee);
    FOR_EACH (i, mapping->values)
        if (mapping->values.items[i].direction & DIRECTION_OUT)
            copy_value(mapper, &mapping->values.items[i], false);
    text_add(&mapper->text, "}\n");
    mapping->text = text_string(&mapper->text);
}

static void lower_function(Front *front, void *function)
{
    reach_function(front, function);
    lower_reached(front);
}

static bool involves_other_threads(const Inst *inst, const void *unused)
{
    (void)unused;
    BuiltIn built_in = inst->op == OP_CALL ? inst->callee->built_in : BUILT_IN_NONE;
    return built_in &&
           (has_trait(built_in, TRAIT_USES_WAVE | TRAIT_USES_QUAD) ||
            built_in_info(built_in)->rule == RULE_DERIVATIVE || built_in_info(built_in)->rule == RULE_BARRIER);
}

/* Whatever else is wrong with the function is reported when the kernel is read. */
static void refuse_cooperation(Front *front, Function *function)
{
    if (!quietly(front, lower_function, function))
        return;
    const Inst *inst = find_inst(front->module, function, EDGES_AS_WRITTEN, involves_other_threads, NULL);
    if (!inst)
        return;
    report_error(front->context, inst->span, "'%s' is not supported with --map, whose elements have no neighbours",
                 inst->callee->name);
    report_note(front->context, NULL, "pass its result in as a parameter, or run the whole shader");
    give_up(front);
}

static void read_mapping(Front *front, void *data)
{
    Mapper *mapper = data;
    Mapping *mapping = mapper->mapping;
    mark_rewritten(front);
    Function *function = mapper->function = one_function_named(front, "--map", mapper->options->function);
    mapping->signature = spell_function(front, function->name, function);
    mapping->count = fresh(mapper, "count", "");
    mapping->width = fresh(mapper, "width", "");
    mapper->element = fresh(mapper, "element", "");
    FOR_EACH (i, function->params) {
        const Param *param = &function->params.items[i];
        add_value(mapper, param->name, param->type, param->direction);
    }
    if (function_returns(function))
        add_value(mapper, NULL, function->result, DIRECTION_OUT);
    FOR_EACH (i, mapper->options->shared)
        share(mapper, mapper->options->shared.items[i]);
    write_kernel(mapper);
    refuse_cooperation(front, function);
}

Mapping *map_function(Context *context, const Preprocessed *file, const MapOptions *options, const char *entry)
{
    FrontOptions *named = NEW(context->arena, FrontOptions);
    PUSH(context->arena, named->checked, options->function);
    Front *front = open_front(context, file, named);
    Mapper mapper = {front, options, entry, .mapping = NEW(context->arena, Mapping), .text = {.arena = context->arena}};
    return attempt(front, read_mapping, &mapper) && !has_errors(context) ? mapper.mapping : NULL;
}
