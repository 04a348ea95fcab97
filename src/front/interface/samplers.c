/* The modes of samplers, from --sampler and from [SamplerMode]. */
#include <string.h>

#include "front/interface/bindings.h"
#include "front/interface/kernels.h"
#include "front/sema/definitions.h"
#include "front/sema/types.h"

static SamplerMode read_attribute(Front *front, uint32_t at)
{
    if (word_at(front, at + 1) != W_PAREN || word_at(front, at + 3) != W_COMMA)
        fail(front, at, "expected a filter and an address mode, as in [SamplerMode(bilinear, clamp)]");
    SamplerMode mode = {filter_named(text_at(front, at + 2)), address_named(text_at(front, at + 4))};
    if (!mode.filter)
        fail(front, at + 2, "expected " FILTER_CHOICES ", found '%s'", text_at(front, at + 2));
    if (!mode.address)
        fail(front, at + 4, "expected " ADDRESS_CHOICES ", found '%s'", text_at(front, at + 4));
    return mode;
}

/* The last that the options give that name; or NULL. */
static const SamplerMode *option_for(const Front *front, const char *name)
{
    for (size_t i = front->options->samplers.count; i--;)
        if (!strcmp(front->options->samplers.items[i].name, name))
            return &front->options->samplers.items[i].mode;
    return NULL;
}

/* A host cannot filter integers, the samples of a pixel, or a buffer, so `*` does not speak for those. */
static bool may_filter(const Type *type)
{
    const ResourceType *resource = &innermost(type)->resource;
    return type_has_sampler(type) && !resource->is_multisampled && resource->dimension != DIMENSION_BUFFER &&
           (!resource->texel || type_is_float(resource->texel));
}

SamplerMode sampler_mode_of(Front *front, const Decl *decl)
{
    const SamplerMode *named = NULL, *others = option_for(front, "*");
    if (decl->global->whole && !may_filter(decl->global->type))
        return (SamplerMode){0};
    for (const Global *global = decl->global; global && !named; global = global->whole)
        named = option_for(front, global->name);
    uint32_t attribute = find_before_name(front, decl, "SamplerMode");
    if (named || attribute)
        return named ? *named : read_attribute(front, attribute);
    return others && may_filter(decl->global->type) ? *others : (SamplerMode){0};
}

static void check_option(Front *front, void *data)
{
    const char *name = ((const SamplerOption *)data)->name, *colon = strrchr(name, ':');
    Decl *member = uniform_member_named(front, name);
    for (Decl *decl = member ? member : map_get(&front->namesakes, intern(front->context, colon ? colon + 1 : name));
         decl; decl = decl->namesake) {
        if (decl->kind != DECL_GLOBAL || strcmp(global_of(front, decl)->name, name) != 0)
            continue;
        if (!type_has_sampler(decl->global->type) || !is_bound(front, decl))
            fail(front, decl->name_at, "--sampler: '%s' is not a sampler that the host binds", name);
        return;
    }
    report_error(front->context, NULL, "--sampler: the file has no sampler '%s'", name);
}

static bool is_same_mode(SamplerMode a, SamplerMode b)
{
    return a.filter == b.filter && a.address == b.address;
}

void read_sampler_options(Front *front, void *unused)
{
    (void)unused;
    const SamplerMode *common = option_for(front, "*");
    FOR_EACH (i, front->options->samplers) {
        SamplerOption option = front->options->samplers.items[i];
        if (!strcmp(option.name, "*"))
            continue;
        attempt(front, check_option, &option);
        common = common && is_same_mode(*common, *option_for(front, option.name)) ? common : NULL;
    }
    for (size_t i = 0; common && i < front->passages.count; i++) {
        const Decl *decl = front->passages.items[i].decl;
        uint32_t attribute = is_variable(decl) ? find_before_name(front, decl, "SamplerMode") : 0;
        if (attribute && !option_for(front, decl->name) && !is_same_mode(*common, read_attribute(front, attribute)))
            common = NULL;
    }
    front->module->common_mode = common;
}
