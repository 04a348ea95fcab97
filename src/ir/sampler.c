#include "ir/sampler.h"

#include <string.h>

#include "ir/built_in_call.h"
#include "ir/kernel.h"

static const char *const filters[] = {
    [FILTER_NEAREST] = "nearest", [FILTER_BILINEAR] = "bilinear", [FILTER_TRILINEAR] = "trilinear"};
static const char *const addresses[] = {
    [ADDRESS_CLAMP] = "clamp", [ADDRESS_REPEAT] = "repeat", [ADDRESS_MIRROR] = "mirror", [ADDRESS_BORDER] = "border"};

static size_t place_among(const char *const *words, size_t count, const char *word)
{
    while (--count && strcmp(words[count], word) != 0)
        continue;
    return count;
}

Filter filter_named(const char *word)
{
    return (Filter)place_among(filters, COUNT_OF(filters), word);
}

AddressMode address_named(const char *word)
{
    return (AddressMode)place_among(addresses, COUNT_OF(addresses), word);
}

const char *filter_name(Filter filter)
{
    return filters[filter];
}

const char *address_name(AddressMode address)
{
    return addresses[address];
}

bool type_has_sampler(const Type *type)
{
    type = innermost(type);
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (type_has_sampler(type->fields[i].type))
            return true;
    return type->resource.kind == RESOURCE_SAMPLER || type->resource.kind == RESOURCE_COMBINED;
}

/* NULL where it is a parameter, a variable, or a choice among several. */
static const Global *sampler_global(Module *module, const Lookup *lookup)
{
    Value *sampler = lookup->sampler ? lookup->sampler : lookup->texture;
    while (defined_by(sampler, OP_EXTRACT) || defined_by(sampler, OP_LOAD) || defined_by(sampler, OP_ELEMENT))
        sampler = sampler->inst->operands.items[0];
    const Global *global = access_of(module->arena, sampler).global;
    return global && global->memory ? global : NULL;
}

static bool filters_texels(const Lookup *lookup)
{
    return built_in_info(lookup->built_in)->rule == RULE_SAMPLE;
}

SamplerMode mode_of_lookup(Module *module, const Lookup *lookup)
{
    if (!filters_texels(lookup))
        return (SamplerMode){0};
    const Global *global = sampler_global(module, lookup);
    return global ? global->memory->mode : module->common_mode ? *module->common_mode : (SamplerMode){0};
}

static void refuse_old_sampler(Module *module, const Inst *inst)
{
    report_error(
        module->context, inst->span,
        "a gradient through '%s' needs the size of the texture, which this shader cannot ask for: not supported",
        inst->callee->name);
    report_note(module->context, NULL, "%s; or wrap the coordinates in detach(), and give the texture no twin",
                module->cannot_measure_textures ? "raise #version to 130, or to 300 es"
                                                : "use a Texture2D, a SamplerState and Sample");
}

bool refuse_sampling(Module *module, const Inst *inst)
{
    Lookup lookup = lookup_of(module, inst);
    if (built_in_of(inst) == BUILT_IN_OLD_SAMPLE || (filters_texels(&lookup) && module->cannot_measure_textures)) {
        refuse_old_sampler(module, inst);
        return true;
    }
    if (!filters_texels(&lookup) || mode_of_lookup(module, &lookup).filter)
        return false;
    const Global *global = sampler_global(module, &lookup);
    if (global) {
        report_error(module->context, inst->span,
                     "a gradient through '%s' needs the filter and the address mode of the sampler '%s'",
                     inst->callee->name, global->name);
        report_note(module->context, NULL,
                    "say what the host sets, as with --sampler %s=bilinear,clamp or [SamplerMode(bilinear, clamp)]; "
                    "--sampler '*=bilinear,clamp' stands for all samplers",
                    global->name);
    } else {
        report_error(module->context, inst->span,
                     "a gradient through '%s' needs the mode of its sampler, and dshade cannot tell which that is",
                     inst->callee->name);
        report_note(module->context, NULL,
                    "use a sampler by its own name, or give all samplers one mode, as with --sampler "
                    "'*=bilinear,clamp'");
    }
    return true;
}
