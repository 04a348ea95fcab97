/* What the shader is given, and the fields of each. */
#include <ctype.h>
#include <stdio.h>

#include "check.h"

enum { UNBOUNDED_LENGTH = 4, MOST_FIELDS = 1 << 20 };

static bool mentions(const char *label, const char *words)
{
    char lower[2 * MOST_PATH_BYTES] = {0}, word[32];
    for (size_t i = 0; label[i] && i + 1 < sizeof lower; i++)
        lower[i] = (char)tolower((unsigned char)label[i]);
    for (int length; sscanf(words, "%31s%n", word, &length) == 1; words += length)
        if (strstr(lower, word))
            return true;
    return false;
}

static Hint hint_of(const char *label, bool is_float)
{
    bool is_size = mentions(label, "size dim res width height extent count num viewport");
    if (is_float && (mentions(label, "rcp texel") || (is_size && mentions(label, "inv"))))
        return HINT_INVERSE_SIZE;
    if (!is_float && mentions(label, "off base start first begin align pad origin"))
        return HINT_OFFSET;
    return is_size && !mentions(label, "thres press fres rest") ? HINT_SIZE : HINT_NONE;
}

static const Binding *twin_of(const Module *backward, const Binding *primal)
{
    FOR_EACH (i, backward->bindings)
        if (backward->bindings.items[i].is_gradient && backward->bindings.items[i].parameter == primal->parameter)
            return &backward->bindings.items[i];
    return NULL;
}

static bool is_twinned(const Module *backward, const char *name)
{
    const json_t *items = json_object_get(backward->kernel, "bindings");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        if (has_text(item, "role", "twin") ? has_text(item, "of", name)
                                           : has_text(item, "name", name) && text_at(item, "twin"))
            return true;
    }
    return false;
}

static void add_field(Resource *resource, Field field, const char *path, bool has_lanes)
{
    MUST(append_text(&field.label, "%s%s", resource->name, path) &&
         (!has_lanes || append_text(&field.label, ".%c", "xyzw"[field.lane % 4])));
    field.has_twin &= resource->has_twin && !is_integer(field.scalar);
    MUST(PUSH(resource->fields, field));
}

static void add_typed_fields(Resource *resource, const Binding *twin)
{
    const Binding *binding = resource->binding;
    const Layout *places = twin && twin->holding.layout ? twin->holding.layout : binding->holding.layout;
    resource->fixed_count = binding->holding.fixed_count;
    resource->element_count = binding->holding.element_count;
    size_t count = resource->fixed_count + resource->element_count;
    if (count > MOST_FIELDS)
        give_up("checking '%s', which has %zu numbers, is not supported", resource->name, count);
    for (size_t i = 0; i < count; i++) {
        char path[MOST_PATH_BYTES];
        const json_t *leaf;
        size_t lane = spell_path(binding->type, i, path, &leaf);
        for (char *at = strstr(path, "[0]"); at && i >= resource->fixed_count; at = NULL)
            memmove(at, at + 3, strlen(at + 3) + 1);
        Cursor place = cursor_at(places, NULL, i);
        Scalar scalar = scalar_in(leaf);
        const char *last_name = strrchr(path, '.') ? strrchr(path, '.') : resource->name;
        Hint hint = resource->element_count ? HINT_NONE : hint_of(last_name, scalar.coding == FLOAT);
        add_field(resource, (Field){NULL, lane, scalar, hint, scalar_at(&place).coding != ABSENT}, path,
                  has_text(leaf, "kind", "vector"));
    }
}

/* The library has no gradient for each vertex where gradients pass between pixels. */
static void add_input_fields(Resource *resource, const Binding *twin)
{
    const json_t *type = json_object_get(resource->binding->item, "type");
    resource->vertex_count = twin && truth_at(twin->item, "crosses_pixels") ? 1 : 3;
    resource->element_count = count_in(type);
    for (size_t i = 0; i < resource->element_count; i++) {
        char path[MOST_PATH_BYTES];
        const json_t *leaf;
        size_t lane = spell_path(type, i, path, &leaf);
        add_field(resource, (Field){NULL, lane, scalar_in(leaf), .has_twin = true}, path,
                  has_text(leaf, "kind", "vector"));
    }
}

static void add_fields(const Check *check, Resource *resource, const Binding *twin)
{
    const Binding *binding = resource->binding;
    const Texels *texels = &binding->texels;
    if (binding->kind == KIND_CONSTANT) {
        resource->fixed_count = 1;
        add_field(resource, (Field){.scalar = scalar_in(binding->type), .has_twin = true}, "", false);
    } else if (binding->kind == KIND_INPUT) {
        add_input_fields(resource, twin);
    } else if (has_texels(binding)) {
        resource->element_count = texels->compares ? 1 : texels->format ? texels->format->channels : texels->channels;
        for (size_t lane = 0; lane < resource->element_count; lane++)
            add_field(resource,
                      (Field){NULL, lane, texels->format ? texels->format->scalar : (Scalar){texels->coding, 32},
                              .has_twin = true},
                      "", resource->element_count > 1);
    } else if (twin && twin->twin_kind == TWIN_OF_WORDS) {
        bool is_halves = twin->twin_stride == 2 * number_at(sole_array(binding->type), "stride");
        resource->is_bits = true;
        resource->may_be_halves = check->has_halves && !is_halves;
        resource->element_count = 1;
        add_field(resource, (Field){.scalar = {FLOAT, is_halves ? 16 : 32}, .has_twin = true}, "", false);
    } else {
        add_typed_fields(resource, twin);
    }
}

static bool is_said_to_be_flat(const Check *check, const Binding *binding)
{
    char words[2 * MOST_PATH_BYTES];
    snprintf(words, sizeof words, "'%s' is always zero", binding->name);
    return strstr(dshade_kernel_warnings(check->subject), words);
}

static bool is_listed(const Check *check, const Binding *binding)
{
    FOR_EACH (i, check->resources) {
        const Binding *other = check->resources.items[i].binding;
        if (is_same(other->name, binding->name) && (other->kind == KIND_TARGET) == (binding->kind == KIND_TARGET) &&
            (other->kind == KIND_INPUT) == (binding->kind == KIND_INPUT))
            return true;
    }
    return false;
}

/* In HLSL a result has the entry point's name, and an input may have that of an output or of a uniform. */
static const char *name_of(const Module *module, const Binding *binding)
{
    const char *semantic = text_at(binding->item, "semantic");
    size_t namesakes = 0;
    FOR_EACH (i, module->bindings)
        namesakes += is_same(module->bindings.items[i].name, binding->name);
    return semantic && (binding->kind == KIND_TARGET || namesakes > 1) ? semantic : binding->name;
}

/* A depth is of interest where the shader gives it, or where no target gives the frame's size. */
static bool takes_numbers(const Module *plain, const Binding *binding, const Binding *twin)
{
    if (binding->kind != KIND_DEPTH)
        return has_texels(binding) || binding->holding.layout || binding->kind == KIND_INPUT;
    FOR_EACH (i, plain->bindings)
        if (plain->bindings.items[i].kind == KIND_TARGET)
            return twin;
    return true;
}

static void add_resources(Check *check, const dshade_kernel *kernel)
{
    const Module *plain = kernel->passes[DSHADE_PLAIN], *backward = check->subject->passes[DSHADE_BACKWARD];
    FOR_EACH (i, plain->bindings) {
        const Binding *binding = &plain->bindings.items[i];
        const Binding *twin = kernel == check->subject ? twin_of(backward, binding) : NULL;
        if (!binding->is_active || binding->is_alias || binding->kind == KIND_SAMPLER || is_listed(check, binding) ||
            !takes_numbers(plain, binding, twin))
            continue;
        const Descriptor *descriptor =
            binding->descriptor == NONE ? NULL : &plain->descriptors.items[binding->descriptor];
        size_t length = !descriptor ? 1 : descriptor->length == NONE ? UNBOUNDED_LENGTH : descriptor->length;
        for (size_t k = 0; k < length; k++) {
            Resource resource = {
                .binding = binding, binding->writes, twin || is_twinned(backward, binding->name), twin};
            FOR_EACH (other, plain->bindings)
                resource.is_output |=
                    plain->bindings.items[other].parameter == binding->parameter && plain->bindings.items[other].writes;
            MUST(descriptor && descriptor->is_array ? append_text(&resource.name, "%s[%zu]", binding->name, k)
                                                    : append_text(&resource.name, "%s", name_of(plain, binding)));
            add_fields(check, &resource, twin);
            check->updates_outputs |= resource.is_output && binding->reads;
            resource.is_twin_used &= !is_said_to_be_flat(check, binding);
            resource.has_twin = false;
            FOR_EACH (field, resource.fields)
                resource.has_twin |= resource.fields.items[field].has_twin;
            MUST(PUSH(check->resources, resource));
        }
    }
}

void fill_sampler_arrays(dshade_kernel *kernel)
{
    const Module *plain = kernel->passes[DSHADE_PLAIN];
    FOR_EACH (i, plain->bindings) {
        const Binding *binding = &plain->bindings.items[i];
        if (binding->kind != KIND_SAMPLER || plain->descriptors.items[binding->descriptor].length != NONE)
            continue;
        char *last = NULL;
        MUST(append_text(&last, "%s[%d]", binding->name, UNBOUNDED_LENGTH - 1) &&
             !dshade_set_sampler(kernel, last, NULL, NULL, NULL));
        free(last);
    }
}

/* The two routes may differ in what they keep. */
void list_resources(Check *check)
{
    add_resources(check, check->subject);
    add_resources(check, check->reference);
}

const char *label_of(const Resource *resource, size_t number)
{
    static char labels[2][4 * MOST_PATH_BYTES];
    static size_t turn;
    char *label = labels[turn++ % 2];
    const char *own = field_of(resource, number)->label;
    if (number < resource->fixed_count)
        return own;
    snprintf(label, sizeof *labels, "%s[%zu]%s", resource->name,
             (number - resource->fixed_count) / resource->element_count, own + strlen(resource->name));
    return label;
}
