/* Words and attributes that HLSL has under another spelling. */
#include <string.h>
#include <strings.h>

#include "front/respell/draft.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"

static const struct {
    const char *in_slang, *in_hlsl, *built_in;
} system_values[] = {
    {"SV_VulkanInstanceID", "SV_InstanceID", NULL},
    {"SV_VulkanVertexID", "SV_VertexID", NULL},
    {"SV_PointSize", "PSIZE", "PointSize"},
    {"SV_DrawIndex", "DRAW_INDEX", "DrawIndex"},
    {"SV_DeviceIndex", "DEVICE_INDEX", "DeviceIndex"},
    {"SV_PointCoord", NULL, NULL},
    {"SV_FragSize", NULL, NULL},
    {"SV_FragInvocationCount", NULL, NULL},
    {"SV_VulkanSamplePosition", NULL, NULL},
};

/* The first token of the field or the parameter that `at` is in. */
static uint32_t start_of_item(const Front *front, uint32_t at)
{
    while (at && !is_listed(text_at(front, at - 1), "( , ; { }"))
        at = word_at(front, at - 1) == W_CLOSE_BRACKET ? front->partner[at - 1] : at - 1;
    return at;
}

static void respell_semantic(Draft *draft, uint32_t at)
{
    Front *front = draft->front;
    for (size_t i = 0; i < COUNT_OF(system_values); i++) {
        if (strcasecmp(text_at(front, at), system_values[i].in_slang) != 0)
            continue;
        if (system_values[i].in_hlsl)
            put_instead(draft, (TokenRange){at, at + 1}, system_values[i].in_hlsl);
        else
            refuse_token(draft, at, system_values[i].in_slang, "HLSL has no such value; compute it from other inputs");
        if (system_values[i].built_in)
            put_before(draft, start_of_item(front, at),
                       format_string(front->arena, "[[vk::builtin(\"%s\")]] ", system_values[i].built_in));
    }
}

/* Slang takes any attribute in one pair of brackets or in two. HLSL has two for Vulkan's, and one for its own. */
static void set_brackets(Draft *draft, uint32_t at, bool wants_two)
{
    uint32_t close = draft->front->partner[at - 1];
    bool has_two = word_at(draft->front, at - 2) == W_BRACKET;
    if (has_two == wants_two)
        return;
    put_instead(draft, (TokenRange){at - 1, at}, wants_two ? "[[" : "");
    put_instead(draft, (TokenRange){close, close + 1}, wants_two ? "]]" : "");
}

static void respell_format(Draft *draft, uint32_t at)
{
    Front *front = draft->front;
    Name quoted = text_at(front, at + 2);
    const ImageFormat *format = image_format_named(intern_bytes(front->context, quoted + 1, strcspn(quoted + 1, "\"")));
    put_instead(draft, (TokenRange){at, at + 3},
                format_string(front->arena, "vk::image_format(\"%s\"", format ? format->dxc_name : "unknown"));
    set_brackets(draft, at, true);
}

static void respell_attribute(Draft *draft, uint32_t at)
{
    Front *front = draft->front;
    Name name = text_at(front, at);
    Word after = word_at(front, at + 1);
    if (after == W_SCOPE && !strcmp(name, "vk"))
        set_brackets(draft, at, true);
    else if (after == W_PAREN && is_listed(name, "shader numthreads"))
        set_brackets(draft, at, false);
    else if (after == W_PAREN && word_at(front, at + 2) == W_STRING && !strcmp(name, "format"))
        respell_format(draft, at);
}

static bool has_8_bits(const Front *front, Name name)
{
    const Type *type = map_get(&front->language.types, name);
    return type && type_is_numeric(type) && (type->scalar == SCALAR_INT8 || type->scalar == SCALAR_UINT8);
}

/* Whether HLSL has no default for the type of its texels. */
static bool needs_texel(const Front *front, Name name)
{
    return (fits_pattern(name, "*2DMS*") || fits_pattern(name, "RWTexture*")) && names_resource(front, name);
}

/* `float3(1)` could be left to the printer too, but that must be able to read the whole body. */
static void repeat_number(Draft *draft, uint32_t at)
{
    Front *front = draft->front;
    const Type *type = map_get(&front->language.types, text_at(front, at));
    uint32_t number = at + 2 + (word_at(front, at + 2) == W_MINUS);
    if (!type || type->kind != TYPE_VECTOR || word_at(front, number) != W_NUMBER ||
        word_at(front, number + 1) != W_CLOSE_PAREN)
        return;
    for (uint32_t lane = 1; lane < type->count; lane++)
        put_after(draft, number,
                  format_string(front->arena, ", %s", copy_of(front, (TokenRange){at + 2, number + 1}, "")));
}

/* In a file with just one size of group. */
static void spell_group_size(Draft *draft, uint32_t at)
{
    Front *front = draft->front;
    uint32_t said = find_word(front, (TokenRange){0, front->end}, "numthreads");
    if (said != NO_TOKEN && find_word(front, (TokenRange){0, said}, "numthreads") == NO_TOKEN &&
        word_at(front, at + 2) == W_CLOSE_PAREN)
        put_instead(draft, (TokenRange){at, at + 3},
                    format_string(front->arena, "uint3%s",
                                  copy_of(front, (TokenRange){said + 1, skip_token(front, said + 1)}, "")));
}

static void respell_word(Draft *draft, uint32_t at)
{
    Front *front = draft->front;
    Name name = text_at(front, at);
    TokenRange word = {at, at + 1};
    if (word_at(front, at - 1) == W_COLON && !strncasecmp(name, "SV_", strlen("SV_")))
        respell_semantic(draft, at);
    else if (word_at(front, at - 1) == W_BRACKET)
        respell_attribute(draft, at);
    if (map_get(&front->top->by_name, name))
        return;
    if (!strcmp(name, "constexpr"))
        put_instead(draft, word, word_at(front, at - 1) == W_CONST || word_at(front, at + 1) == W_CONST ? "" : "const");
    else if (!strcmp(name, "nonuniformEXT"))
        put_instead(draft, word, "NonUniformResourceIndex");
    else if (needs_texel(front, name) && word_at(front, at + 1) != W_LESS)
        put_after(draft, at, "<float4>");
    else if (has_8_bits(front, name))
        refuse_token(draft, at, "an integer of 8 bits", "HLSL has none; use 16 or 32 bits");
    else if (!strcmp(name, "Handle") && word_at(front, at - 1) == W_DOT &&
             (word_at(front, at - 2) == W_GREATER || names_resource(front, text_at(front, at - 2))))
        refuse_token(draft, at, "a handle of a descriptor", "use an index into an array of resources");
    else if (!strcmp(name, "WorkgroupSize") && word_at(front, at + 1) == W_PAREN)
        spell_group_size(draft, at);
    else if (word_at(front, at + 1) == W_PAREN)
        repeat_number(draft, at);
}

/* In HLSL, `sampler` is a type. */
static void rename_variable(Draft *draft, Name name)
{
    Front *front = draft->front;
    if (!map_get(&front->top->by_name, name))
        return;
    Name renamed = new_name(front, format_string(front->arena, "%s_", name));
    for (uint32_t at = 0; at < front->end; at++)
        if (text_at(front, at) == name)
            put_instead(draft, (TokenRange){at, at + 1}, renamed);
    rename_sampler(front, name, renamed);
}

typedef struct Constants {
    Decls all;
    Map ids; /* a set: each that is taken, as text */
} Constants;

static void read_ids(Front *front, void *data)
{
    Constants *constants = data;
    FOR_EACH (i, constants->all) {
        int64_t id = find_number(front, head_of(constants->all.items[i]), "constant_id", 0);
        map_put_number(&constants->ids, intern_format(front->context, "%lld", (long long)id), 1);
    }
}

/* Each specialization constant with no number takes the lowest that is free. */
static void number_constants(Draft *draft)
{
    Front *front = draft->front;
    Constants constants = {all_globals(front), {.arena = front->arena}};
    quietly(front, read_ids, &constants);
    unsigned next = 0;
    FOR_EACH (i, constants.all) {
        const Decl *decl = constants.all.items[i];
        uint32_t at = find_word(front, head_of(decl), "SpecializationConstant specialization_constant");
        if (at == NO_TOKEN)
            continue;
        uint32_t first = word_at(front, at - 1) == W_SCOPE ? at - 2 : at;
        while (map_number(&constants.ids, intern_format(front->context, "%u", next)))
            next++;
        put_instead(draft, (TokenRange){first, at + 1}, format_string(front->arena, "vk::constant_id(%u)", next++));
        set_brackets(draft, first, true);
    }
}

void respell_words(Draft *draft)
{
    Front *front = draft->front;
    rename_variable(draft, intern(front->context, "sampler"));
    for (uint32_t at = 0; at < front->end; at++)
        if (is_name(front, at))
            respell_word(draft, at);
    FOR_EACH (i, front->passages) {
        const Decl *decl = front->passages.items[i].decl;
        uint32_t at = decl && decl->kind == DECL_FIELD ? find_word(front, head_of(decl), "const") : NO_TOKEN;
        if (at != NO_TOKEN) /* HLSL has no constant fields. */
            put_instead(draft, (TokenRange){at, at + 1}, "");
    }
    number_constants(draft);
}
