/* Lists what enters and leaves a fragment shader: HLSL's parameters and result, and GLSL's globals. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "front/interface/bindings.h"
#include "front/interface/fragments.h"
#include "front/lower/intrinsics.h"
#include "front/sema/definitions.h"
#include "front/syntax/skip.h"

/* No stage has so many, so a longer array is not worth taking apart. */
enum { MOST_ELEMENTS = 128 };

/* The number of a semantic is 0 unless it is given. */
static bool is_semantic(const char *semantic, const char *wanted)
{
    size_t length = strlen(semantic) < strlen(wanted) ? strlen(semantic) : strlen(wanted);
    const char *rest = semantic[length] ? semantic + length : wanted + length;
    return length && !strncasecmp(semantic, wanted, length) &&
           (!*rest || (!strcmp(rest, "0") && !isdigit((unsigned char)wanted[length - 1])));
}

static bool has_prefix(const char *semantic, const char *prefix)
{
    return !strncasecmp(semantic, prefix, strlen(prefix));
}

static StageRole role_of_name(const char *name, bool is_output)
{
    if (is_output && (has_prefix(name, "SV_Depth") || !strcmp(name, "gl_FragDepth")))
        return STAGE_VALUE_DEPTH;
    if (is_semantic(name, "SV_Position") || !strcmp(name, "gl_FragCoord"))
        return STAGE_VALUE_POSITION;
    if (is_semantic(name, "SV_PrimitiveID"))
        return STAGE_VALUE_PRIMITIVE;
    if (is_semantic(name, "SV_StencilRef"))
        return STAGE_VALUE_STENCIL;
    if (is_semantic(name, "SV_Coverage"))
        return STAGE_VALUE_COVERAGE;
    bool is_target = has_prefix(name, "SV_Target") || !strcmp(name, "gl_FragColor");
    return !is_target && (has_prefix(name, "SV_") || !strncmp(name, "gl_", 3)) ? STAGE_VALUE_OTHER : STAGE_VALUE_OWN;
}

/* The one after the lengths that start at `at`; or NULL. */
static Name semantic_at(const Front *front, uint32_t at)
{
    at = skip_attributes(front, at);
    return word_at(front, at) == W_COLON ? text_at(front, at + 1) : NULL;
}

static unsigned interpolation_in(const Front *front, TokenRange head)
{
    return find_flags(front, head, (const char *[]){"flat nointerpolation", "noperspective"}, 2);
}

static StageValue step_into(Front *front, StageValue value, uint32_t index, const char *step)
{
    value.type = type_part(value.type, index);
    value.path = values_copy(front->arena, value.path);
    PUSH(front->arena, value.path, constant_int(front->module, index));
    value.spelling = format_string(front->arena, "%s%s", value.spelling, step);
    value.part = format_string(front->arena, "%s%s", value.part, step);
    return value;
}

static void add_values(Front *front, Fragment *fragment, StageValue value);

/* Each field of HLSL is an input or an output by itself. */
static void add_fields(Front *front, Fragment *fragment, StageValue whole)
{
    Decls fields = map_get(&front->decl_of, whole.type) ? fields_of(front, whole.type) : (Decls){0};
    for (uint32_t i = 0; i < whole.type->count; i++) {
        const Field *field = &whole.type->fields[i];
        StageValue value = step_into(front, whole, i, format_string(front->arena, ".%s", field->name));
        value.no_diff |= field->no_diff;
        value.interpolation |= i < fields.count ? interpolation_in(front, head_of(fields.items[i])) : 0;
        if (front->hlsl && i < fields.count) {
            value.name = field->name;
            value.part = "";
            value.semantic = whole.semantic ? whole.semantic : semantic_at(front, fields.items[i]->name_at + 1);
        }
        add_values(front, fragment, value);
    }
}

static void add_values(Front *front, Fragment *fragment, StageValue value)
{
    const Type *type = value.type;
    if (type->kind == TYPE_STRUCT) {
        add_fields(front, fragment, value);
    } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_MATRIX) {
        for (uint32_t i = 0; i < type->count && type->count <= MOST_ELEMENTS; i++)
            add_values(front, fragment, step_into(front, value, i, format_string(front->arena, "[%u]", i)));
    } else if (type_is_numeric(type)) {
        const char *said = front->hlsl ? value.semantic : !strncmp(value.name, "gl_", 3) ? value.name : NULL;
        value.role = said ? role_of_name(said, value.is_output) : STAGE_VALUE_OWN;
        PUSH(front->arena, fragment->values, value);
    }
}

static void list_signature(Front *front, Fragment *fragment, const Decl *decl)
{
    const Function *entry = fragment->shader;
    size_t inputs = 0, outputs = function_returns(entry);
    if (outputs)
        add_values(front, fragment,
                   (StageValue){"result", entry->name, "", semantic_at(front, skip_token(front, decl->parameters_at)),
                                entry->result, entry->span, .is_output = true, .no_diff = entry->no_diff_result});
    uint32_t first = decl->parameters_at + 1;
    FOR_EACH (i, entry->params) {
        const Param *param = &entry->params.items[i];
        uint32_t name_at = decl->signature->names.items[i];
        TokenRange head = {first, name_at};
        bool is_varying = name_at && find_word(front, head, "uniform") == NO_TOKEN;
        first = skip_item(front, first) + 1;
        for (Direction side = DIRECTION_IN; side <= DIRECTION_OUT; side++) {
            size_t *count = side == DIRECTION_IN ? &inputs : &outputs;
            if (is_varying && param->direction & side)
                add_values(front, fragment,
                           (StageValue){param->name, param->name, "", semantic_at(front, name_at + 1), param->type,
                                        span_at(front, name_at), .interpolation = interpolation_in(front, head),
                                        .is_output = side == DIRECTION_OUT, .no_diff = param->no_diff,
                                        .index = *count});
            *count += (param->direction & side) != 0;
        }
    }
}

/* `decl` is NULL for a built-in. */
static void add_global(Front *front, Fragment *fragment, Global *global, const Decl *decl)
{
    StageValue value = {global->name, global->name, "", NULL, global->type, global->span, .global = global};
    value.is_output = decl ? is_qualified(decl, W_OUT) : has_trait(global->built_in, TRAIT_IS_OUTPUT);
    value.no_diff = decl && is_qualified(decl, W_NO_DIFF);
    value.interpolation = decl ? interpolation_in(front, head_of(decl)) : 0;
    add_values(front, fragment, value);
}

static void list_globals(Front *front, Fragment *fragment)
{
    Decls globals = all_globals(front);
    FOR_EACH (i, globals) {
        Decl *decl = globals.items[i];
        if (is_qualified(decl, W_INOUT))
            unsupported(front, decl->name_at, "the derivative of a shader that fetches from its framebuffer",
                        "read that picture from a texture, or from a subpass input");
        if ((is_qualified(decl, W_OUT) || is_qualified(decl, W_IN) || is_qualified(decl, W_VARYING)) &&
            try_variable_type(front, decl))
            add_global(front, fragment, global_of(front, decl), decl);
    }
    const char *built_ins = "gl_FragColor gl_FragDepth gl_FragCoord gl_PointCoord gl_BaryCoordEXT";
    for (Name name; (name = next_name(front, &built_ins));) {
        uint32_t at = find_word(front, (TokenRange){0, front->end}, name);
        Global *global =
            at == NO_TOKEN || map_get(&front->top->by_name, name) ? NULL : built_in_global(front, name, at);
        if (global)
            add_global(front, fragment, global, NULL);
    }
}

Fragment *fragment_of(Front *front, Function *entry)
{
    Fragment *fragment = map_get(&front->host.fragments, entry);
    if (fragment)
        return fragment;
    map_put(&front->host.fragments, entry, fragment = NEW(front->arena, Fragment));
    fragment->shader = entry;
    if (front->hlsl)
        list_signature(front, fragment, map_get(&front->decl_of, entry));
    else
        list_globals(front, fragment);
    return fragment;
}

/* Whether the file calls a derivative of it by the name that a plain function's has. */
static bool names_plain_derivative(Front *front, const Decl *decl)
{
    return map_number(&front->module->used_names, intern_format(front->context, "%s_fwd", decl->name)) ||
           map_number(&front->module->used_names, intern_format(front->context, "%s_bwd", decl->name));
}

bool is_fragment_entry(Front *front, Function *function)
{
    const Decl *decl = map_get(&front->decl_of, function);
    Stage given = front->module->stage;
    if (!decl || !decl->body_at || decl->scope != front->top || decl->pattern)
        return false;
    if (!front->hlsl)
        return given == STAGE_FRAGMENT && !strcmp(decl->name, "main");
    Stage shown = hlsl_stage(front, decl);
    if ((shown != STAGE_FRAGMENT && given != STAGE_FRAGMENT) || names_plain_derivative(front, decl))
        return false;
    /* A helper may take or give an entry point's structs too, but then it has something with no semantic. */
    const Fragment *fragment = fragment_of(front, function);
    bool has_output = false;
    FOR_EACH (i, fragment->values) {
        const StageValue *value = &fragment->values.items[i];
        if (!value->semantic || (value->is_output && value->role == STAGE_VALUE_POSITION))
            return false;
        has_output |= value->is_output;
    }
    return shown == STAGE_FRAGMENT || !strcmp(decl->name, "main") || (!shown && fragment->values.count && !has_output);
}

/* Whether `text` starts with that whole name. */
static bool starts_with_name(const char *text, const char *name)
{
    size_t length = strlen(name);
    return !strncmp(text, name, length) && strchr(".[", text[length]);
}

static bool is_called_so(const StageValue *value, Name name)
{
    for (const char *rest = value->spelling; rest; rest = strchr(rest, '.') ? strchr(rest, '.') + 1 : NULL)
        if (starts_with_name(rest, name))
            return true;
    return value->semantic && is_semantic(value->semantic, name);
}

bool choose_stage_values(Front *front, Function *entry, Name name)
{
    Fragment *fragment = fragment_of(front, entry);
    bool is_found = false, carries = false;
    FOR_EACH (i, fragment->values) {
        StageValue *value = &fragment->values.items[i];
        if (!is_called_so(value, name))
            continue;
        is_found = true;
        value->is_named = type_is_float(value->type) && !value->no_diff;
        carries |= value->is_named;
    }
    if (is_found && !carries)
        fail(front, NO_TOKEN, "--wrt: '%s' of '%s' carries no gradient", name, entry->name);
    return is_found;
}
