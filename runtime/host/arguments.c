/* Finds what a name stands for, and keeps the arguments. */
#include <ctype.h>

#include "kernel.h"

enum { MOST_ELEMENTS = 1 << 16 };

/* How much of `name` is `own`, if all that follows is a path; else 0. */
static size_t start_matching(const char *name, const char *own)
{
    size_t length = own ? strlen(own) : 0;
    return length && !strncmp(name, own, length) && strchr(".[", name[length]) ? length : 0;
}

static bool refuse_name(const dshade_kernel *kernel, const char *name)
{
    note_failure(DSHADE_RUN_WRONG_NAME, "%s has no '%s'; it has", kernel->label, name);
    const Module *plain = kernel->passes[DSHADE_PLAIN];
    FOR_EACH (i, plain->bindings)
        explain("%s %s", i ? "," : "", plain->bindings.items[i].name);
    if (!plain->bindings.count)
        explain(" no names");
    return false;
}

/* An input that has the name of an output goes by its semantic. */
static const char *find_parameter(const dshade_kernel *kernel, const char *text, Name *name)
{
    const Module *plain = kernel->passes[DSHADE_PLAIN];
    size_t longest = 0;
    for (size_t i = plain->bindings.count; i--;) {
        const Binding *binding = &plain->bindings.items[i];
        size_t length =
            MAX(start_matching(text, binding->name), start_matching(text, text_at(binding->item, "semantic")));
        if (length > longest) {
            longest = length;
            name->parameter = binding->parameter;
        }
    }
    FOR_EACH (i, kernel->parameters)
        if (start_matching(text, kernel->parameters.items[i].name) > longest) {
            longest = strlen(kernel->parameters.items[i].name);
            name->parameter = i;
        }
    return longest ? text + longest : NULL;
}

static const Descriptor *descriptor_of(const dshade_kernel *kernel, const Binding *binding)
{
    return binding->descriptor == NONE ? NULL : &kernel->passes[DSHADE_PLAIN]->descriptors.items[binding->descriptor];
}

static bool resolve(const dshade_kernel *kernel, const char *text, Name *name)
{
    const char *rest = find_parameter(kernel, text, name);
    if (!rest)
        return refuse_name(kernel, text);
    const Binding *binding = kernel->parameters.items[name->parameter].plain;
    if (!binding) {
        name->parameter = *rest ? NONE : name->parameter;
        return true;
    }
    const Descriptor *descriptor = descriptor_of(kernel, binding);
    if (descriptor && descriptor->is_array) {
        char *end = (char *)rest;
        name->element = *rest == '[' && isdigit((unsigned char)rest[1]) ? strtoull(rest + 1, &end, 10) : NONE;
        size_t length = MIN(descriptor->length, MOST_ELEMENTS);
        if (*end != ']' || name->element >= length)
            return fail(DSHADE_RUN_WRONG_NAME, "'%s' of %s is an array; name one of %s[0] to %s[%zu], not '%s'",
                        binding->name, kernel->label, binding->name, binding->name, length - 1, text);
        rest = end + 1;
    }
    return !*rest ||
           (binding->holding.layout && !binding->holding.element_count &&
            follow_path(binding->type, rest, &name->first, &name->count)) ||
           fail(DSHADE_RUN_WRONG_NAME, "'%s' of %s has no part '%s'", binding->name, kernel->label, rest);
}

static const Name *look_up(dshade_kernel *kernel, const char *text)
{
    FOR_EACH (i, kernel->names)
        if (*kernel->names.items[i].text == *text && !strcmp(kernel->names.items[i].text, text))
            return &kernel->names.items[i];
    Name name = {0};
    if (!resolve(kernel, text, &name) || !RESERVE(kernel->names, kernel->names.count + 1) ||
        !(name.text = copy_text(text, strlen(text))) || !PUSH(kernel->names, name))
        return NULL;
    return &LAST(kernel->names);
}

static Argument *argument_of(dshade_kernel *kernel, const Name *name)
{
    Arguments *all = &kernel->call.arguments;
    size_t count, first = arguments_of(&kernel->call, name->parameter, &count);
    if (name->element >= count) {
        size_t added = name->element + 1 - count, end = first + count;
        if (!RESERVE(*all, all->count + added))
            return NULL;
        memmove(all->items + end + added, all->items + end, (all->count - end) * sizeof *all->items);
        for (size_t i = end; i < end + added; i++)
            all->items[i] = (Argument){.parameter = name->parameter};
        all->count += added;
    }
    return &all->items[first + name->element];
}

static void put_array(Argument *argument, dshade_array *array)
{
    dshade_array_release(argument->array);
    free(argument->is_unset);
    argument->is_unset = NULL;
    argument->array = array;
    argument->is_bits = false;
}

static bool blame(const dshade_kernel *kernel, const char *name)
{
    return fail(dshade_last_status(), "'%s' of %s: %s", name, kernel->label, dshade_last_message());
}

static bool can_bind(const dshade_kernel *kernel, const Name *name, const dshade_array *array, bool is_bits)
{
    const Binding *binding = kernel->parameters.items[name->parameter].plain;
    if (array && array->device != kernel->device)
        return fail(DSHADE_RUN_WRONG_CALL, "the array is of another device");
    if (name->count)
        return fail(DSHADE_RUN_WRONG_NAME, "an array goes to the whole of '%s'; a part takes only numbers",
                    binding->name);
    if (binding && binding->kind == KIND_SAMPLER)
        return fail(DSHADE_RUN_WRONG_TYPE, "it is a sampler, which takes a filter and an address mode, not an array");
    return !is_bits || !binding || binding->kind == KIND_STORAGE_BUFFER || binding->kind == KIND_REFERENCE ||
           fail(DSHADE_RUN_WRONG_TYPE, "only a storage buffer takes an array's bits");
}

static bool bind(dshade_kernel *kernel, const char *name, dshade_array *array, bool is_bits)
{
    const Name *found = look_up(kernel, name);
    if (!found || found->parameter == NONE)
        return found;
    Argument *argument = can_bind(kernel, found, array, is_bits) ? argument_of(kernel, found) : NULL;
    if (!argument)
        return blame(kernel, name);
    put_array(argument, dshade_array_retain(array));
    argument->is_bits = is_bits;
    return true;
}

dshade_run_status dshade_bind(dshade_kernel *kernel, const char *name, dshade_array *array)
{
    return status_of(IS_GIVEN(kernel) && IS_GIVEN(name) && bind(kernel, name, array, false));
}

dshade_run_status dshade_bind_bits(dshade_kernel *kernel, const char *name, dshade_array *array)
{
    return status_of(IS_GIVEN(kernel) && IS_GIVEN(name) && bind(kernel, name, array, true));
}

/* Values that a tape or the device has are not changed in place. */
static dshade_array *value_to_change(dshade_device *device, const Argument *argument, const Layout *layout,
                                     size_t count, bool keeps_rest)
{
    dshade_array *old = argument->array;
    bool is_like = old && old->is_value && old->layout == layout && old->shape.count == count;
    if (is_like && old->references == 1 && !old->storage)
        return dshade_array_retain(old);
    if (keeps_rest && old && !old->is_value) {
        note_failure(DSHADE_RUN_WRONG_CALL, "an array is bound to the whole; unbind that first");
        return NULL;
    }
    Shape shape = flat_shape(count);
    dshade_array *value = keeps_rest && old ? clone_array(old) : create_zeros(device, &shape, layout);
    if (value)
        value->is_value = true;
    return value;
}

static bool fill_value(dshade_array *value, const Layout *layout, size_t first, size_t count, Cursor numbers,
                       bool is_one)
{
    if (!arrange(value, layout) || !bring_to_host(value))
        return false;
    value->is_typed = false;
    for (size_t i = 0; i < (is_one ? count : 1); i++)
        if (!convert(cursor_at(layout, value->bytes, first + i), numbers, is_one ? 1 : count, MAY_ROUND))
            return false;
    return true;
}

static bool set(dshade_kernel *kernel, const Name *name, Cursor numbers, size_t count)
{
    const Binding *binding = kernel->parameters.items[name->parameter].plain;
    if (binding &&
        (binding->writes || binding->kind == KIND_SAMPLER || (has_texels(binding) && binding->texels.dimensions)))
        return fail(DSHADE_RUN_WRONG_TYPE, "it is %s, so it cannot take numbers alone",
                    binding->kind == KIND_SAMPLER ? "a sampler"
                    : binding->writes             ? "an output"
                                                  : "a texture");
    const Holding *holding = binding && binding->holding.layout && !binding->is_by_bytes ? &binding->holding : NULL;
    size_t fixed = holding && !holding->element_count ? holding->fixed_count : 0;
    size_t wanted = name->count ? name->count : fixed ? fixed : count, whole = fixed ? fixed : count;
    if (!count || (count != wanted && count != 1))
        return fail(DSHADE_RUN_WRONG_SHAPE, "it takes %zu numbers, not %zu", MAX(wanted, 1), count);
    if (holding && !check_count(holding, &(dshade_array){.shape = flat_shape(whole)}))
        return false;

    const Layout *layout = holding ? holding->layout : numbers.layout;
    Argument *argument = argument_of(kernel, name);
    dshade_array *value = argument ? value_to_change(kernel->device, argument, layout, whole, name->count) : NULL;
    bool *is_unset = value && name->count && !argument->array ? allocate(whole, sizeof(bool)) : NULL;
    if (!value || (name->count && !argument->array && !is_unset) ||
        !fill_value(value, layout, name->first, wanted, numbers, count != wanted)) {
        dshade_array_release(value);
        free(is_unset);
        return false;
    }
    if (is_unset) {
        memset(is_unset, true, whole);
    } else if (name->count) {
        is_unset = argument->is_unset;
        argument->is_unset = NULL;
    }
    put_array(argument, value);
    if ((argument->is_unset = is_unset))
        memset(is_unset + name->first, false, name->count);
    return true;
}

dshade_run_status dshade_set(dshade_kernel *kernel, const char *name, dshade_type type, const void *numbers,
                             size_t count)
{
    const Name *found = IS_GIVEN(kernel) && IS_GIVEN(name) && IS_GIVEN(numbers) ? look_up(kernel, name) : NULL;
    const Layout *layout = found ? layout_of_type(&kernel->device->layouts, type) : NULL;
    return status_of(layout && (found->parameter == NONE || set(kernel, found, cursor_at(layout, numbers, 0), count) ||
                                blame(kernel, name)));
}

dshade_run_status dshade_set_number(dshade_kernel *kernel, const char *name, double number)
{
    return dshade_set(kernel, name, DSHADE_FLOAT64, &number, 1);
}

static bool set_sampler(dshade_kernel *kernel, const Name *name, const char *filter, const char *address,
                        const char *comparison)
{
    const Binding *binding = kernel->parameters.items[name->parameter].plain;
    const json_t *item = binding ? binding->item : NULL;
    if (binding && binding->kind != KIND_SAMPLER && binding->kind != KIND_COMBINED)
        return fail(DSHADE_RUN_WRONG_TYPE, "it is no sampler");
    SamplerState state;
    Argument *argument = parse_sampler(filter, address, comparison, &state) ? argument_of(kernel, name) : NULL;
    if (!argument)
        return false;
    if (text_at(item, "filter") &&
        ((filter && !has_text(item, "filter", filter)) || (address && !has_text(item, "address", address))))
        return fail(DSHADE_RUN_WRONG_CALL, "the shader declares it as %s and %s, which its derivatives rely on",
                    text_at(item, "filter"), text_at(item, "address"));
    argument->sampler = state;
    return true;
}

dshade_run_status dshade_set_sampler(dshade_kernel *kernel, const char *name, const char *filter, const char *address,
                                     const char *comparison)
{
    const Name *found = IS_GIVEN(kernel) && IS_GIVEN(name) ? look_up(kernel, name) : NULL;
    return status_of(found && (found->parameter == NONE || set_sampler(kernel, found, filter, address, comparison) ||
                               blame(kernel, name)));
}

int dshade_kernel_writes(dshade_kernel *kernel, const char *name)
{
    const Name *found = look_up(kernel, name);
    const Module *plain = kernel->passes[DSHADE_PLAIN];
    for (size_t i = 0; found && i < plain->bindings.count; i++)
        if (plain->bindings.items[i].parameter == found->parameter && plain->bindings.items[i].writes)
            return true;
    return false;
}

void dshade_clear_arguments(dshade_kernel *kernel)
{
    if (!kernel)
        return;
    Arguments *all = &kernel->call.arguments;
    FOR_EACH (i, *all) {
        put_array(&all->items[i], NULL);
        all->items[i] = (Argument){.parameter = i};
    }
    all->count = kernel->parameters.count;
}

bool check_members(dshade_kernel *kernel)
{
    FOR_EACH (i, kernel->call.arguments) {
        Argument *argument = &kernel->call.arguments.items[i];
        const bool *unset = argument->is_unset ? memchr(argument->is_unset, true, argument->array->shape.count) : NULL;
        const Binding *binding = kernel->parameters.items[argument->parameter].plain;
        if (unset && binding->is_active) {
            char path[MOST_PATH_BYTES];
            spell_path(binding->type, (size_t)(unset - argument->is_unset), path, &(const json_t *){NULL});
            return fail(DSHADE_RUN_UNBOUND, "'%s%s' of %s has not been set", binding->name, path, kernel->label);
        }
        if (argument->is_unset) {
            free(argument->is_unset);
            argument->is_unset = NULL;
        }
    }
    return true;
}
