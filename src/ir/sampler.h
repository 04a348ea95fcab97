/* The state of a sampler. The host sets it and a shader cannot ask for it, so the user declares it. */
#ifndef DSHADE_IR_SAMPLER_H
#define DSHADE_IR_SAMPLER_H

#include "ir/lookup.h"

typedef enum Filter { FILTER_UNSAID, FILTER_NEAREST, FILTER_BILINEAR, FILTER_TRILINEAR } Filter;
typedef enum AddressMode { ADDRESS_UNSAID, ADDRESS_CLAMP, ADDRESS_REPEAT, ADDRESS_MIRROR, ADDRESS_BORDER } AddressMode;

struct SamplerMode {
    Filter filter;
    AddressMode address;
};

#define FILTER_CHOICES "nearest, bilinear or trilinear"
#define ADDRESS_CHOICES "clamp, repeat, mirror or border"

/* Each is UNSAID for any other word. */
Filter filter_named(const char *word);
AddressMode address_named(const char *word);
const char *filter_name(Filter filter);
const char *address_name(AddressMode address);

/* Whether it is or holds a sampler, by itself or with a texture. */
bool type_has_sampler(const Type *type);

/* The filter is UNSAID where the lookup has no sampler, or where that has no mode. */
SamplerMode mode_of_lookup(Module *module, const Lookup *lookup);
/* If `inst` samples, and its sampler's mode or its texture's size is not known, reports that a gradient needs that,
 * and gives true. */
bool refuse_sampling(Module *module, const Inst *inst);

#endif
