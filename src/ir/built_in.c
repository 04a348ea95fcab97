#include "ir/built_in.h"

#include <string.h>
#include <strings.h>

/* The table's short words. */
enum {
    READS = TRAIT_READS,
    WRITES = TRAIT_WRITES,
    CHANGES = TRAIT_READS | TRAIT_WRITES,
    FETCHES = TRAIT_FETCHES,
    MEASURES = TRAIT_MEASURES,
    REINTERPRETS = TRAIT_REINTERPRETS,
    USES_WAVE = TRAIT_USES_WAVE,
    WAVE = TRAIT_READS | TRAIT_USES_WAVE,
    QUAD = TRAIT_READS | TRAIT_USES_QUAD,
    IS_OUTPUT = TRAIT_IS_OUTPUT,
};

/* clang-format off */
#define SUBGROUP(part) "GL_KHR_shader_subgroup_" part
#define RAY_TRACING "GL_EXT_ray_tracing"
#define DERIVATIVE_CONTROL "GL_ARB_derivative_control"
#define FLOAT_ATOMICS "GL_EXT_shader_atomic_float"

#define HLSL(...) {LANGUAGE_HLSL, .syntax = SYNTAX_FUNCTION, __VA_ARGS__}
#define METHOD(...) {LANGUAGE_HLSL, .syntax = SYNTAX_METHOD, __VA_ARGS__}
#define SEMANTIC(name) {LANGUAGE_HLSL, .syntax = SYNTAX_SEMANTIC, name, ""}
#define GLSL(...) {LANGUAGE_GLSL, .syntax = SYNTAX_FUNCTION, __VA_ARGS__}
#define GLSL_METHOD(...) {LANGUAGE_GLSL, .syntax = SYNTAX_METHOD, __VA_ARGS__}
#define VARIABLE(name, type) {LANGUAGE_GLSL, .syntax = SYNTAX_VARIABLE, name, "", type}
#define UNSPELT {.name = NULL}

#define ROW(name, traits, variation, rule, extension, ...) \
    [BUILT_IN_##name] = {#name, traits, variation, RULE_##rule, extension, (const BuiltInForm[]){__VA_ARGS__, UNSPELT}},
#define ROWS(FAMILY, Family) FAMILY##_BUILT_INS(ROW)
static const BuiltInInfo table[] = {
    [BUILT_IN_NONE] = {"NONE", 0, VARIES, RULE_NONE, NULL, (const BuiltInForm[]){UNSPELT}},
    BUILT_IN_FAMILIES(ROWS)
};
/* clang-format on */

const BuiltInInfo *built_in_info(BuiltIn built_in)
{
    return &table[built_in];
}

Family family_of(BuiltIn built_in)
{
#define CASE(name, ...) case BUILT_IN_##name:
#define CASES(FAMILY, Family) FAMILY##_BUILT_INS(CASE) return FAMILY_##FAMILY;
    switch (built_in) {
        BUILT_IN_FAMILIES(CASES)
    default: return FAMILY_NONE;
    }
}

bool has_trait(BuiltIn built_in, unsigned traits)
{
    return table[built_in].traits & traits;
}

bool is_wave_operation(BuiltIn built_in, const BuiltInForm *form)
{
    bool has_whole_quads = form && form->language == LANGUAGE_HLSL;
    return has_trait(built_in, TRAIT_USES_WAVE | (has_whole_quads ? 0 : TRAIT_USES_QUAD));
}

const BuiltInForm *find_form(BuiltIn built_in, Language language, const Type *first)
{
    FOR_FORMS (form, built_in)
        if (form->language == language && form->syntax != SYNTAX_SEMANTIC && form_takes_first(form, first))
            return form;
    return NULL;
}

static bool is_optional(char letter)
{
    return letter < 'a';
}

bool form_takes_count(const BuiltInForm *form, size_t count)
{
    size_t least = 0;
    for (const char *letter = form->letters; *letter; letter++)
        least += !is_optional(*letter);
    return count >= least && (count <= strlen(form->letters) || strchr(form->letters, '*'));
}

bool form_takes_first(const BuiltInForm *form, const Type *first)
{
    bool is_resource = first && first->kind == TYPE_RESOURCE;
    switch (*form->letters) {
    case LETTER_PLACE: return !is_resource;
    case LETTER_BYTES: return is_resource && type_is_by_bytes(first);
    case LETTER_RESOURCE: return is_resource && !type_is_by_bytes(first);
    case LETTER_IMAGE: return is_resource && !type_is_by_bytes(first) && first->writable;
    default: return true;
    }
}

static bool applies_to(Letter letter, const Type *first)
{
    const ResourceType *resource = &first->resource;
    bool is_cube = resource->dimension == DIMENSION_CUBE;
    switch (letter) {
    case LETTER_SHADOW_REFERENCE: return resource->is_shadow;
    case LETTER_CUBE_ARRAY_REFERENCE: return resource->is_shadow && is_cube && resource->is_arrayed;
    case LETTER_LEVEL: return type_has_levels(first);
    case LETTER_OFFSET: return type_is_texture(first) && !first->writable && !is_cube;
    case LETTER_SAMPLE: return resource->is_multisampled;
    default: return true;
    }
}

Letter letter_of(const BuiltInForm *form, const Type *first, size_t index)
{
    for (const char *at = form->letters; *at; at++) {
        Letter letter = (Letter)(is_optional(*at) ? *at - 'A' + 'a' : *at);
        if (at[1] == '*' || (applies_to(letter, first) && !index--))
            return letter;
    }
    return LETTER_INPUT;
}

BuiltIn system_value_named(const char *semantic, bool is_output)
{
    size_t length = strcspn(semantic, "0"); /* SV_Position0 is SV_Position */
    for (BuiltIn built_in = 0; built_in < BUILT_IN_COUNT; built_in++)
        FOR_FORMS (form, built_in)
            if (form->syntax == SYNTAX_SEMANTIC && has_trait(built_in, TRAIT_IS_OUTPUT) == is_output &&
                strlen(form->name) == length && !strncasecmp(semantic, form->name, length))
                return built_in;
    return BUILT_IN_NONE;
}
