/* What a declaration says of a resource: its binding, its format, [WriteOnce] and [SamplerMode]. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "front/interface/kernels.h"
#include "front/interface/qualifiers.h"

static bool spells(const Front *front, uint32_t at, const char *text)
{
    return strcmp(text_at(front, at), text) == 0;
}

static uint32_t find_before_brace(const Front *front, uint32_t first, uint32_t end, const char *words)
{
    for (uint32_t at = first; at < end && word_at(front, at) != W_BRACE; at++)
        if (is_listed(text_at(front, at), words))
            return at;
    return 0;
}

bool is_block_member(const Decl *decl)
{
    return decl->kind == DECL_GLOBAL && decl->site.first < decl->first && !decl->site.scope;
}

uint32_t find_before_name(const Front *front, const Decl *decl, const char *words)
{
    uint32_t own = find_before_brace(front, decl->first, decl->name_at, words);
    return own || !is_block_member(decl) ? own : find_before_brace(front, decl->site.first, decl->first, words);
}

typedef struct Constant {
    uint32_t at;
    int number;
} Constant;

static void parse_number(Front *front, void *data)
{
    Constant *constant = data;
    front->now.at = constant->at;
    front->now.scope = front->top;
    constant->number = (int)parse_constant(front, "a binding")->number.integer;
}

/* The constant expression at `at`; -1 if there is none. */
static int number_at(Front *front, uint32_t at)
{
    Constant constant = {at, -1};
    quietly(front, parse_number, &constant);
    return constant.number;
}

/* The number in `u3` or `space3`; -1 if there is none. */
static int register_number(const Front *front, uint32_t at)
{
    const char *digits = strpbrk(text_at(front, at), "0123456789");
    return digits ? (int)strtol(digits, NULL, 10) : -1;
}

static void read_binding(Front *front, Site site, Memory *memory)
{
    for (uint32_t at = site.first; at + 2 < site.end; at++) {
        if (word_at(front, at + 1) != (front->hlsl ? W_PAREN : W_ASSIGN))
            continue;
        uint32_t comma = skip_item(front, at + 2);
        bool has_set = front->hlsl && word_at(front, comma) == W_COMMA;
        if (spells(front, at, "binding")) {
            memory->binding = number_at(front, at + 2);
            memory->set = has_set ? number_at(front, comma + 1) : memory->set;
        } else if (spells(front, at, "register") && memory->binding < 0) {
            memory->binding = register_number(front, at + 2);
            memory->set = has_set ? register_number(front, comma + 1) : 0;
        } else if (spells(front, at, "set") && !front->hlsl) {
            memory->set = number_at(front, at + 2);
        }
    }
}

static int word_number(Front *front, uint32_t at, const char *const *words, const char *what)
{
    for (int i = 0; words[i]; i++)
        if (spells(front, at, words[i]))
            return i;
    fail(front, at, "expected %s, found '%s'", what, text_at(front, at));
}

static void read_sampler_mode(Front *front, uint32_t at, Memory *memory)
{
    if (word_at(front, at + 1) != W_PAREN || word_at(front, at + 3) != W_COMMA)
        fail(front, at, "expected a filter and an address mode, as in [SamplerMode(bilinear, clamp)]");
    memory->filter =
        FILTER_NEAREST + word_number(front, at + 2, (const char *[]){"nearest", "bilinear", "trilinear", NULL},
                                     "nearest, bilinear or trilinear");
    memory->address = word_number(front, at + 4, (const char *[]){"clamp", "repeat", "mirror", "border", NULL},
                                  "clamp, repeat, mirror or border");
}

static uint32_t channels_of(Front *front, const Decl *decl)
{
    static const char *const formats[] = {"r32f r16f r16 r8 r16_snorm r8_snorm",
                                          "rg32f rg16f rg16 rg8 rg16_snorm rg8_snorm", "r11f_g11f_b10f"};
    for (uint32_t i = 0; i < COUNT_OF(formats) && !front->hlsl; i++)
        if (find_before_name(front, decl, formats[i]))
            return i + 1;
    return decl->global->type->resource.texel->count;
}

static bool is_spelt_among(const Front *front, uint32_t at, const char *words)
{
    const char *text = text_at(front, at);
    bool is_quoted = word_at(front, at) == W_STRING;
    return is_listed(is_quoted ? intern_bytes(front->context, text + 1, strlen(text) - 2) : text, words);
}

/* From a GLSL layout, [[vk::image_format]], or HLSL's `unorm` and `snorm`, which may stand in a typedef. */
static bool has_format(Front *front, const Decl *decl, const char *formats)
{
    for (; decl; decl = typedef_in(front, decl))
        for (uint32_t at = decl->first; at < decl->name_at; at++)
            if (is_spelt_among(front, at, formats))
                return true;
    return false;
}

static void read_clamping(Front *front, const Decl *decl, Memory *memory)
{
    static const struct {
        double lowest, highest;
        const char *formats;
    } ranges[] = {
        {0, 1, "unorm rgba16 rgb10_a2 rgb10a2 rgba8 rg16 rg8 r16 r8"},
        {-1, 1,
         "snorm rgba16_snorm rgba8_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba16snorm rgba8snorm "
         "rg16snorm rg8snorm r16snorm r8snorm"},
        {0, INFINITY, "r11f_g11f_b10f r11g11b10f"},
    };
    for (size_t i = 0; i < COUNT_OF(ranges) && innermost(decl->global->type)->writable; i++)
        if (has_format(front, decl, ranges[i].formats)) {
            memory->lowest = ranges[i].lowest;
            memory->highest = ranges[i].highest;
        }
}

/* Vulkan has one range of numbers, but its texture and sampler may share one, and OpenGL's kinds are all apart. */
static char bank_of(const Front *front, const Decl *decl)
{
    const Type *type = innermost(decl->global->type);
    if (type->kind != TYPE_RESOURCE)
        return is_qualified(decl, W_BUFFER) ? 'u' : 'b';
    if (type_is_buffer(type) && find_before_name(front, decl, "binding"))
        return 'u';
    if (type->writable)
        return !type->is_reference && !front->hlsl ? 'i' : 'u';
    return type->resource.kind == RESOURCE_SAMPLER ? 's' : 't';
}

/* Of a block's instance, or of what a reference leads to. */
static bool is_in_restricted_block(Front *front, const Decl *decl)
{
    const Decl *block = map_get(&front->decl_of, decl->global->type);
    return block && block->is_block && find_before_brace(front, block->first, block->name_at, "restrict");
}

static bool is_bound(const Front *front, const Decl *decl)
{
    if (decl->kind != DECL_GLOBAL || is_qualified(decl, W_SHARED))
        return false;
    return front->hlsl ? !is_qualified(decl, W_STATIC) : is_qualified(decl, W_UNIFORM) || is_qualified(decl, W_BUFFER);
}

Memory *memory_of(Front *front, Decl *decl)
{
    Global *global = decl->global;
    if (!global || global->memory)
        return global ? global->memory : NULL;
    bool is_shared = decl->kind == DECL_GLOBAL && is_qualified(decl, W_SHARED);
    if (!is_shared && !is_bound(front, decl))
        return NULL;
    Memory *memory = global->memory = NEW(front->arena, Memory);
    *memory =
        (Memory){.is_shared = is_shared,
                 .is_write_once = find_before_name(front, decl, "WriteOnce"),
                 .channels = texture_dimensions(global->type) ? channels_of(front, decl) : 0,
                 .binding = -1,
                 .bank = bank_of(front, decl),
                 .is_referent = global->reference,
                 .is_restricted = find_before_name(front, decl, "restrict") || is_in_restricted_block(front, decl)};
    read_clamping(front, decl, memory);
    if (!global->reference)
        read_binding(front, decl->site, memory);
    uint32_t mode = find_before_name(front, decl, "SamplerMode");
    if (mode)
        read_sampler_mode(front, mode, memory);
    return memory;
}

/* Each element of an array of resources takes a register of its own. */
static int registers_taken(Front *front, const Decl *decl)
{
    bool is_array = front->hlsl && decl->site.first == decl->first && word_at(front, decl->name_at + 1) == W_BRACKET;
    int length = is_array ? number_at(front, decl->name_at + 2) : 1;
    return length > 1 ? length : 1;
}

/* Above all that the file has, in any set, and those that a compiler will give to resources that have none. */
static int first_free_binding(Front *front)
{
    int end = 0, unbound = 0;
    const Decl *last = NULL;
    FOR_EACH (i, front->top->decls) {
        const Decl *decl = front->top->decls.items[i];
        bool shares_block = last && last->site.first == decl->site.first && is_block_member(decl);
        if (!is_bound(front, decl) || shares_block || find_before_name(front, decl, "push_constant"))
            continue;
        last = decl;
        Memory memory = {.binding = -1};
        read_binding(front, decl->site, &memory);
        int taken = registers_taken(front, decl);
        unbound += memory.binding < 0 ? taken : 0;
        end = memory.binding >= 0 && memory.binding + taken > end ? memory.binding + taken : end;
    }
    /* Resources in namespaces, and declarations that dshade does not understand. */
    FOR_EACH (i, front->passages) {
        const Passage *passage = &front->passages.items[i];
        Memory memory = {.binding = -1};
        if (!passage->decl || passage->decl->kind != DECL_FUNCTION)
            read_binding(front, (Site){passage->first, passage->end, NULL}, &memory);
        end = memory.binding >= end ? memory.binding + 1 : end;
    }
    return end + unbound;
}

int take_free_binding(Front *front)
{
    Module *module = front->module;
    if (!module->next_binding)
        module->next_binding = first_free_binding(front);
    return module->next_binding++;
}
