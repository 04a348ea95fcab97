/* Reads from a report what a pass wants, and which of the kernel's parameters each of those belongs to. */
#include "kernel.h"

typedef struct Reader {
    dshade_kernel *kernel;
    Module *module;
    bool is_plain, is_backward;
    const Module *forward; /* that this is the derivative of; else NULL */
} Reader;

#define FOR_ITEMS(item, list) for (size_t i_ = 0; ((item) = json_array_get(list, i_)); i_++)

static const json_t *list_of(const Module *module, const char *key)
{
    return json_object_get(module->kernel, key);
}

static const json_t *item_named(const Module *module, const char *name)
{
    static const char *const lists[] = {"bindings", "specialization_constants", "inputs", "outputs"};
    const json_t *item;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        FOR_ITEMS (item, list_of(module, lists[i]))
            if (has_text(item, "name", name))
                return item;
    return NULL;
}

static Kind kind_of(const json_t *item)
{
    int place = place_among(text_at(item, "kind"),
                            "sampler combined_image_sampler sampled_image storage_image uniform_texel_buffer "
                            "storage_texel_buffer uniform_buffer storage_buffer push_constants buffer_reference "
                            "input_attachment");
    return place < 0 ? KIND_UNKNOWN : (Kind)place;
}

static const json_t *type_held(const json_t *item)
{
    return json_object_get(item, json_object_get(item, "holds") ? "holds" : "type");
}

static Texels texels_of(const json_t *item)
{
    static const size_t dimensions[] = {0, 1, 2, 3, 2, 2, 2};
    const json_t *type = json_object_get(item, "type");
    size_t channels = text_at(item, "dimension") ? number_at(item, "channels") : count_in(type);
    Texels texels = {format_named(text_at(item, "format")),
                     scalar_in(type).coding,
                     channels,
                     dimensions[place_among(text_at(item, "dimension"), "1D 2D 3D cube rect subpass") + 1],
                     truth_at(item, "arrayed"),
                     has_text(item, "dimension", "cube"),
                     truth_at(item, "multisampled"),
                     truth_at(item, "compares")};
    texels.channels = channels ? channels : texels.format ? texels.format->channels : 4;
    return texels;
}

/* Members of one block share theirs. */
static bool find_descriptor(Module *module, const json_t *item, Binding *binding)
{
    const json_t *block = json_object_get(item, "block"), *whole = block ? block : item,
                 *array = json_object_get(item, "array");
    Descriptor wanted = {text_at(whole, "name"),
                         kind_of(whole),
                         (VkDescriptorType)kind_of(whole),
                         number_at(item, "set"),
                         json_object_get(item, "binding") ? number_at(item, "binding") : NONE,
                         number_at(block ? block : json_object_get(item, "type"), "size"),
                         array,
                         .length = !array                       ? 1
                                   : number_at(array, "length") ? number_at(array, "length")
                                                                : NONE};
    for (binding->descriptor = 0; binding->descriptor < module->descriptors.count; binding->descriptor++) {
        Descriptor *known = &module->descriptors.items[binding->descriptor];
        if (is_same(known->name, wanted.name) && known->set == wanted.set && known->number == wanted.number)
            return true;
    }
    return PUSH(module->descriptors, wanted);
}

static bool read_item(Module *module, const json_t *item, Binding *binding)
{
    int access = place_among(text_at(item, "access"), "none read write read_write");
    *binding = (Binding){text_at(item, "name"),
                         item,
                         kind_of(item),
                         NONE,
                         .reads = access & 1,
                         access & 2,
                         truth_at(item, "must_be_unchanged"),
                         truth_at(item, "write_once"),
                         .is_active = access,
                         .is_by_bytes = truth_at(item, "by_bytes"),
                         .descriptor = NONE,
                         number_at(item, "offset"),
                         type_held(item),
                         .texels = texels_of(item)};
    if (!binding->name)
        return fail(DSHADE_RUN_WRONG_CALL, "the report has a binding with no name");
    if (!text_at(item, "kind")) /* it is known to the source alone */
        return !(binding->is_active = binding->reads = binding->writes = false);
    if (binding->kind == KIND_UNKNOWN && binding->is_active)
        return fail(DSHADE_RUN_UNSUPPORTED, "a binding of the kind %s is not supported", text_at(item, "kind"));
    binding->writes &= !has_text(item, "role", "input");
    return parse_sampler(text_at(item, "filter"), text_at(item, "address"), NULL, &binding->mode) &&
           find_descriptor(module, item, binding);
}

static size_t parameter_named(const Reader *reader, const char *name)
{
    const Module *plain = reader->is_plain ? reader->module : reader->kernel->passes[DSHADE_PLAIN];
    FOR_EACH (i, plain->bindings)
        if (is_same(plain->bindings.items[i].name, name))
            return plain->bindings.items[i].parameter;
    FOR_EACH (i, reader->kernel->parameters)
        if (is_same(reader->kernel->parameters.items[i].name, name))
            return i;
    return NONE;
}

/* In HLSL an input and an output may have one name. */
static size_t parameter_at_location(const Reader *reader, const Binding *port)
{
    const Module *plain = reader->kernel->passes[DSHADE_PLAIN];
    FOR_EACH (i, plain->bindings) {
        const Binding *own = &plain->bindings.items[i];
        if (own->kind == port->kind && is_same(own->name, port->name) &&
            number_at(own->item, "location") == number_at(port->item, "location"))
            return own->parameter;
    }
    return NONE;
}

static bool add_parameter(dshade_kernel *kernel, const char *name)
{
    return PUSH(kernel->call.arguments, (Argument){.parameter = kernel->parameters.count}) &&
           PUSH(kernel->parameters, (Parameter){.name = name});
}

static bool are_alike(const Texels *a, const Texels *b)
{
    return a->dimensions == b->dimensions && a->is_cube == b->is_cube && a->is_arrayed == b->is_arrayed &&
           a->is_multisampled == b->is_multisampled && (!a->dimensions || (a->coding == FLOAT) == (b->coding == FLOAT));
}

/* Blocks of GLSL at one binding are views of one buffer. */
static const Binding *aliased_by(const Module *module, const Binding *binding)
{
    const Descriptor *own = binding->descriptor == NONE ? NULL : &module->descriptors.items[binding->descriptor];
    if (module->is_hlsl || !own || own->number == NONE || !binding->is_active || binding->kind == KIND_REFERENCE)
        return NULL;
    FOR_EACH (i, module->bindings) {
        const Binding *other = &module->bindings.items[i];
        const Descriptor *its = other->descriptor == NONE ? own : &module->descriptors.items[other->descriptor];
        if (its != own && its->set == own->set && its->number == own->number && other->is_active &&
            other->kind == binding->kind && other->offset == binding->offset &&
            are_alike(&other->texels, &binding->texels))
            return other;
    }
    return NULL;
}

static bool add_binding(Reader *reader, Binding binding)
{
    Module *module = reader->module;
    const Binding *aliased = is_twin(&binding) ? NULL : aliased_by(module, &binding);
    if (reader->is_plain) {
        binding.is_alias = aliased;
        binding.parameter = aliased ? aliased->parameter : reader->kernel->parameters.count;
        if (!aliased && !add_parameter(reader->kernel, binding.name))
            return false;
    } else if (has_text(binding.item, "role", "tape")) {
        binding.is_loop_tape = true;
    } else if (!is_twin(&binding)) {
        binding.parameter = parameter_named(reader, binding.is_saved ? text_at(binding.item, "of") : binding.name);
        if (binding.kind == KIND_INPUT || binding.kind == KIND_TARGET)
            binding.parameter = parameter_at_location(reader, &binding);
        const Parameter *own = binding.parameter == NONE ? NULL : &reader->kernel->parameters.items[binding.parameter];
        if (!own && binding.is_active)
            return fail(DSHADE_RUN_UNSUPPORTED, "only the derivative has it");
        binding.is_alias = own && !binding.is_saved && !is_same(own->name, binding.name);
    }
    bool has_type = binding.type && !has_texels(&binding) && !is_twin(&binding);
    if (has_type && !find_holding(&module->device->layouts, binding.type, &binding.holding) &&
        (binding.is_active || dshade_last_status() != DSHADE_RUN_UNSUPPORTED))
        return false;
    return PUSH(module->bindings, binding);
}

static bool holds_words(const json_t *primal)
{
    const json_t *element = json_object_get(sole_array(json_object_get(primal, "type")), "element");
    return text_at(element, "scalar") && scalar_in(element).coding != FLOAT;
}

static bool lay_out_twin(Layouts *layouts, Binding *twin)
{
    const json_t *array = sole_array(twin->type), *element = json_object_get(array, "element"), *place = twin->type;
    const Format *format = twin->texels.format;
    if (has_texels(twin) && twin->texels.dimensions)
        return true;
    twin->twin_scalar = (Scalar){FLOAT, format ? format->scalar.bits : scalar_in(element).bits};
    twin->twin_lanes = format ? format->channels : count_in(element);
    twin->twin_stride = format ? texel_bytes(format) : number_at(array, "stride");
    if (text_at(twin->primal, "dimension")) {
        twin->twin_kind = TWIN_OF_TEXELS;
        if (twin->twin_lanes == 1) {
            twin->twin_lanes = texels_of(twin->primal).channels;
            twin->twin_stride *= twin->twin_lanes;
        }
        return true;
    }
    if (holds_words(twin->primal)) {
        twin->twin_kind = TWIN_OF_WORDS;
        return true;
    }
    if (format)
        return (twin->holding.layout = strided_layout(layouts, twin->twin_scalar, twin->twin_lanes, twin->twin_stride));
    if (twin->member) {
        const json_t *member = member_named(element ? element : place, twin->member, strlen(twin->member));
        twin->offset += number_at(member, "offset");
        place = json_object_get(member, "type");
    }
    return find_twin_holding(layouts, json_object_get(twin->primal, "type"), place, &twin->holding);
}

/* `owner` says which parameter, and which member of the twin. */
static bool add_twin(Reader *reader, const json_t *item, const Binding *owner, bool is_tangent, bool is_gradient)
{
    Binding twin;
    if (!read_item(reader->module, item, &twin))
        return false;
    twin.parameter = owner->parameter;
    twin.primal = owner->primal;
    twin.member = owner->member;
    twin.is_tangent = is_tangent;
    twin.is_gradient = is_gradient;
    FOR_EACH (i, reader->module->bindings) { /* blocks at one binding share a twin */
        const Binding *other = &reader->module->bindings.items[i];
        if (other->item == item && other->parameter == twin.parameter)
            return true;
    }
    if (twin.parameter == NONE && twin.is_active)
        return fail(DSHADE_RUN_UNSUPPORTED, "only the derivative has what it belongs to");
    if (!twin.is_active)
        return true;
    /* The report cannot tell what is done through a reference, and a forward kernel only reads an input's twin. */
    twin.writes &= is_gradient || has_text(twin.primal, "role", "output") || !text_at(twin.primal, "role");
    return lay_out_twin(&reader->module->device->layouts, &twin) && add_binding(reader, twin);
}

/* It may serve several members of a block. */
static bool add_twins(Reader *reader, const json_t *twin)
{
    const json_t *item, *first = item_named(reader->module, text_at(twin, "of"));
    FOR_EACH (i, reader->forward ? reader->forward->bindings : (Module){0}.bindings) {
        const Binding *tangent = &reader->forward->bindings.items[i];
        if (tangent->is_tangent && has_text(twin, "of", tangent->name) && !add_twin(reader, twin, tangent, true, true))
            return false;
    }
    if (reader->forward && has_text(item_named(reader->forward, text_at(twin, "of")), "role", "twin"))
        return true;
    Binding owner = {.parameter = parameter_named(reader, text_at(twin, "of")),
                     .primal = first,
                     .member = text_at(first, "twin_member")};
    if (!add_twin(reader, twin, &owner, !reader->is_backward, reader->is_backward))
        return false;
    FOR_ITEMS (item, list_of(reader->module, "bindings")) {
        owner = (Binding){.parameter = parameter_named(reader, text_at(item, "name")),
                          .primal = item,
                          .member = text_at(item, "twin_member")};
        if (owner.member && has_text(item, "twin", text_at(twin, "name")) &&
            !add_twin(reader, twin, &owner, !reader->is_backward, reader->is_backward))
            return false;
    }
    return true;
}

/* Of the target, depth or input that an image of the frame's size belongs to. One that has none gets "@frame". */
static size_t parameter_behind(const Reader *reader, const json_t *item, FrameRole role)
{
    const Module *plain = reader->kernel->passes[DSHADE_PLAIN];
    const char *of = text_at(item, "of") ? text_at(item, "of") : "", *part = text_at(item, "part");
    FOR_EACH (i, plain->bindings) {
        const Binding *port = &plain->bindings.items[i];
        const char *semantic = text_at(port->item, "semantic"),
                   *rest = port->name + MIN(strlen(of), strlen(port->name));
        if (port->kind == (role == FRAME_INPUT_TWIN ? KIND_INPUT : KIND_TARGET) && *of &&
            !strncmp(port->name, of, strlen(of)) && (!*rest || is_same(rest, part)) &&
            (!semantic || has_text(item, "semantic", semantic)))
            return port->parameter;
    }
    return parameter_named(reader, role == FRAME_OUTPUT_TWIN || role == FRAME_DEPTH_LEFT ? "@depth" : "@frame");
}

static bool add_frame_image(Reader *reader, const json_t *item, FrameRole role)
{
    Binding binding;
    if (!read_item(reader->module, item, &binding))
        return false;
    binding.frame_role = role;
    binding.parameter = parameter_behind(reader, item, role);
    binding.is_tangent = role <= FRAME_INPUT_TWIN && !reader->is_backward;
    binding.is_gradient = role <= FRAME_INPUT_TWIN && reader->is_backward;
    const Binding *port = reader->kernel->parameters.items[binding.parameter].plain;
    binding.twin_lanes = port ? port->texels.channels : 0;
    binding.twin_stride = binding.texels.format ? texel_bytes(binding.texels.format) : 0;
    binding.mode.filter = 1; /* nearest: a device need not filter depths */
    return PUSH(reader->module->bindings, binding);
}

static bool add_item(Reader *reader, const json_t *item)
{
    FrameRole role = text_at(item, "among")             ? FRAME_OUTPUT_TWIN + has_text(item, "among", "inputs")
                     : has_text(item, "role", "depth")  ? FRAME_DEPTH_LEFT
                     : has_text(item, "role", "owners") ? FRAME_OWNERS
                                                        : FRAME_NONE;
    if (role && !reader->is_plain)
        return add_frame_image(reader, item, role);
    if (!reader->is_plain && has_text(item, "role", "twin"))
        return add_twins(reader, item);
    if (reader->forward && has_text(item_named(reader->forward, text_at(item, "name")), "role", "twin")) {
        FOR_EACH (i, reader->forward->bindings) {
            const Binding *tangent = &reader->forward->bindings.items[i];
            if (tangent->is_tangent && has_text(item, "name", tangent->name) &&
                !add_twin(reader, item, tangent, true, false))
                return false;
        }
        return true;
    }
    Binding binding;
    if (!read_item(reader->module, item, &binding))
        return false;
    binding.is_saved = !reader->is_plain && has_text(item, "role", "saved");
    return add_binding(reader, binding);
}

/* The vertex shader reads positions and inputs from buffers. */
static bool add_port(Reader *reader, const json_t *item, const char *name, Kind kind)
{
    Module *module = reader->module;
    bool is_written = kind == KIND_TARGET || (kind == KIND_DEPTH && !reader->is_backward);
    Binding binding = {name,
                       item,
                       kind,
                       .reads = kind != KIND_TARGET,
                       is_written,
                       .must_stay = kind == KIND_DEPTH,
                       .is_active = true,
                       .descriptor = NONE,
                       .type = json_object_get(item, "type"),
                       .texels = texels_of(item)};
    binding.texels.dimensions = 2;
    if (kind == KIND_DEPTH)
        binding.texels = (Texels){&depth_format, FLOAT, 1, .dimensions = 2};
    if (kind == KIND_INPUT || kind == KIND_POSITIONS) {
        binding.descriptor = module->descriptors.count;
        binding.type = NULL;
        if (!PUSH(module->descriptors,
                  (Descriptor){name, kind, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .number = NONE, .length = 1}))
            return false;
    }
    if (kind == KIND_TARGET &&
        (number_at(item, "component") || number_at(item, "index") || !text_at(binding.type, "scalar")))
        return fail(DSHADE_RUN_UNSUPPORTED, "'%s' is an output that is not one whole target", name);
    return name ? add_binding(reader, binding) : fail(DSHADE_RUN_WRONG_CALL, "the report has an item with no name");
}

/* Each element of an array is a target by itself, with an item that the report's root keeps. */
static bool add_targets(Reader *reader, const json_t *item)
{
    json_t *type = json_object_get(item, "type"), *element = json_object_get(type, "element");
    for (size_t i = 0; element && i < number_at(type, "length"); i++) {
        json_t *own = json_pack("{s:o, s:I, s:O}", "name", json_sprintf("%s[%u]", text_at(item, "name"), (unsigned)i),
                                "location", (json_int_t)number_at(item, "location") + (json_int_t)i, "type", element);
        if (!own || json_object_set_new(reader->module->root, text_at(own, "name"), own))
            return fail(DSHADE_RUN_NO_MEMORY, "the host is out of memory");
        if (!add_targets(reader, own))
            return false;
    }
    return element || add_port(reader, item, text_at(item, "name"), KIND_TARGET);
}

static bool add_ports(Reader *reader)
{
    const Module *module = reader->module;
    const json_t *item;
    FOR_ITEMS (item, list_of(module, "specialization_constants"))
        if (!add_port(reader, item, text_at(item, "name"), KIND_CONSTANT))
            return false;
    if (!module->is_fragment)
        return true;
    FOR_ITEMS (item, list_of(module, "outputs"))
        if (!json_object_get(item, "built_in") && !reader->is_backward && !add_targets(reader, item))
            return false;
    FOR_ITEMS (item, list_of(module, "inputs"))
        if (!json_object_get(item, "built_in") && !add_port(reader, item, text_at(item, "name"), KIND_INPUT))
            return false;
    return add_port(reader, NULL, "@positions", KIND_POSITIONS) && add_port(reader, NULL, "@indices", KIND_INDICES) &&
           add_port(reader, NULL, "@depth", KIND_DEPTH) &&
           (!reader->is_plain || add_parameter(reader->kernel, "@frame"));
}

/* The sort is stable, so that an alias comes after the block that it is a view of. */
static void sort_by_descriptor(Module *module)
{
    Binding *all = module->bindings.items;
    FOR_EACH (i, module->bindings)
        for (size_t k = i; k && all[k - 1].descriptor > all[k].descriptor; k--) {
            Binding moved = all[k];
            all[k] = all[k - 1];
            all[k - 1] = moved;
        }
    for (size_t i = module->bindings.count; i--;)
        if (all[i].descriptor != NONE) {
            Descriptor *descriptor = &module->descriptors.items[all[i].descriptor];
            descriptor->first = i;
            descriptor->count++;
            descriptor->has_references |= all[i].kind == KIND_REFERENCE;
        }
}

/* An address that no name stands for would be 0. */
static bool check_references(const Reader *reader)
{
    const Module *module = reader->module;
    FOR_EACH (i, module->bindings) {
        const Binding *binding = &module->bindings.items[i];
        size_t named = 0;
        const json_t *item;
        if (binding->holding.references && binding->kind != KIND_REFERENCE)
            FOR_ITEMS (item, list_of(module, "bindings"))
                named += has_text(json_object_get(item, "block"), "name", binding->name);
        if (binding->is_active && binding->holding.references > named)
            return fail(DSHADE_RUN_UNSUPPORTED,
                        "'%s' of %s holds buffer references that are not members of a block; make them so",
                        binding->name, reader->kernel->label);
    }
    return true;
}

static bool finish_parameters(dshade_kernel *kernel, const Module *module)
{
    const json_t *name;
    FOR_EACH (i, module->bindings)
        if (!module->bindings.items[i].is_alias)
            kernel->parameters.items[module->bindings.items[i].parameter].plain = &module->bindings.items[i];
    FOR_ITEMS (name, list_of(module, "unused"))
        if (json_is_string(name) && !add_parameter(kernel, json_string_value(name)))
            return false;
    return true;
}

/* The report of a plain kernel takes every reference that is not `readonly` for an output. A derivative's knows. */
static void correct_references(const Reader *reader)
{
    Module *plain = reader->kernel->passes[DSHADE_PLAIN];
    FOR_EACH (i, plain->bindings) {
        Binding *binding = &plain->bindings.items[i];
        if (binding->kind == KIND_REFERENCE && has_text(item_named(reader->module, binding->name), "role", "input"))
            binding->writes = false;
    }
}

bool read_bindings(dshade_kernel *kernel, Module *module)
{
    Reader reader = {kernel, module, !kernel->passes[DSHADE_PLAIN], has_text(module->kernel, "pass", "backward"),
                     .forward = module->primal};
    const json_t *item;
    FOR_ITEMS (item, list_of(module, "bindings"))
        if (!add_item(&reader, item))
            return fail(dshade_last_status(), "'%s' of %s: %s", text_at(item, "name") ? text_at(item, "name") : "",
                        kernel->label, dshade_last_message());
    if (!add_ports(&reader))
        return false;
    sort_by_descriptor(module);
    if (!reader.is_plain)
        correct_references(&reader);
    return check_references(&reader) && (!reader.is_plain || finish_parameters(kernel, module));
}
