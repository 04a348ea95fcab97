/* What the host binds, in the report. */
#include <string.h>

#include "driver/report/state.h"

static void write_image(Json *json, const Supply *supply)
{
    /* They are in SPIR-V's order. */
    static const char *const dimensions[] = {"1D", "2D", "3D", "cube", "rect", "buffer", "subpass"};
    const uint32_t *image = supply->descriptor->image;
    json_string(json, "dimension",
                image[IMAGE_DIM_AT] < COUNT_OF(dimensions) ? dimensions[image[IMAGE_DIM_AT]] : "unknown");
    json_bool(json, "arrayed", image[IMAGE_ARRAYED_AT]);
    json_bool(json, "multisampled", image[IMAGE_MS_AT]);
    json_string(json, "format", image_format_in_spirv(image[IMAGE_FORMAT_AT])->name);
    if (supply->descriptor->attachment != UNSAID)
        json_integer(json, "attachment", supply->descriptor->attachment);
}

static void write_descriptor(Json *json, const Supply *supply)
{
    static const char *const kinds[] = {
#define X(name, word, ...) word,
        DESCRIPTORS(X)
#undef X
    };
    static const char *const uses[] = {"none", [USE_READS] = "read", [USE_WRITES] = "write",
                                       [USE_READS | USE_WRITES] = "read_write"};
    const Descriptor *descriptor = supply->descriptor;
    json_string(json, "kind", supply->is_reference ? "buffer_reference" : kinds[descriptor->kind]);
    json_string(json, "access", uses[supply->use]);
    if (descriptor->array) {
        json_open(json, "array", '{', ON_ONE_LINE);
        write_length(json, descriptor->array);
        json_close(json, '}');
    }
    if (supply->member) {
        json_open(json, "block", '{', ON_ONE_LINE);
        json_string(json, "name", descriptor->name);
        json_string(json, "kind", kinds[descriptor->kind]);
        json_integer(json, "size", (int64_t)descriptor->shape->size);
        json_close(json, '}');
        json_integer(json, "offset", supply->member->offset);
    }
    if (descriptor->image)
        write_image(json, supply);
    if (supply->shape)
        write_shape(json, "type", supply->shape, !descriptor->image);
}

static void write_numbers(Json *json, const Supply *supply)
{
    const Descriptor *descriptor = supply->descriptor;
    const Binding *binding = supply->global && supply->global->memory ? supply->global->memory->binding : NULL;
    if (descriptor ? descriptor->binding != UNSAID : binding && binding->numbering != NUMBERED_BY_COMPILER) {
        json_integer(json, "set", descriptor ? descriptor->set : binding->set);
        json_integer(json, "binding", descriptor ? descriptor->binding : binding->number);
    }
}

/* What the user's declaration says, and the module does not. */
static void write_declaration(Json *json, const Global *global)
{
    const Memory *memory = global->memory;
    const Type *type = innermost(global->type);
    if (memory->channels || type->resource.texel)
        json_integer(json, "channels", memory->channels ? memory->channels : type->resource.texel->count);
    if (type_is_by_bytes(type))
        json_bool(json, "by_bytes", true);
    if (memory->mode.filter) {
        json_string(json, "filter", filter_name(memory->mode.filter));
        json_string(json, "address", address_name(memory->mode.address));
    }
    if (memory->is_write_once)
        json_bool(json, "write_once", true);
}

static void write_stage_value(Json *json, const Fragment *fragment, const StageValue *value)
{
    json_string(json, "among", value->is_output ? "outputs" : "inputs");
    if (value->semantic)
        json_string(json, "semantic", value->semantic);
    if (*value->part)
        json_string(json, "part", value->part);
    if (value->interpolation)
        json_bool(json, value->interpolation & VARIES_FLAT ? "flat" : "noperspective", true);
    if (fragment->crosses_pixels && !value->is_output)
        json_bool(json, "crosses_pixels", true);
}

static void write_supply(Json *json, const EntryReport *report, const Supply *supply, Language language)
{
    const Memory *memory = supply->global ? supply->global->memory : NULL;
    json_open(json, NULL, '{', ON_ONE_LINE);
    json_string(json, "name", supply->name);
    json_string(json, "role", supply->role);
    if (supply->of)
        json_string(json, "of", supply->of);
    if (!strcmp(supply->role, "tape"))
        json_integer(json, "bytes_per_trip", (int64_t)report->kernel->taped_bytes);
    if (supply->stage_value)
        write_stage_value(json, report->kernel->fragment, supply->stage_value);
    write_numbers(json, supply);
    json_bool(json, "must_be_unchanged", supply->must_stay);
    if (memory && memory->twin && find_supply(report->supplies, memory->twin->global->name)) {
        json_string(json, "twin", memory->twin->global->name);
        if (memory->twin_field)
            json_string(json, "twin_member", memory->twin_field);
    }
    if (memory)
        write_declaration(json, supply->global);
    if ((memory && innermost(supply->global->type)->resource.is_shadow) ||
        (supply->descriptor && supply->descriptor->use.is_compared))
        json_bool(json, "compares", true);
    if (supply->descriptor)
        write_descriptor(json, supply);
    if (supply->shape && supply->as_twin && supply->as_twin->view)
        write_shape(json, "holds", shape_behind_view(json->text->arena, supply->as_twin, supply->shape, language),
                    !supply->descriptor->image);
    json_close(json, '}');
}

static void write_push_constants(Json *json, const EntryReport *report)
{
    FOR_EACH (i, report->supplies) {
        const Descriptor *descriptor = report->supplies.items[i].descriptor;
        if (!descriptor || descriptor->kind != DESCRIPTOR_PUSH_CONSTANTS)
            continue;
        json_open(json, "push_constants", '{', ON_ONE_LINE);
        json_string(json, "name", descriptor->name);
        json_integer(json, "size", (int64_t)(descriptor->shape->size + 3) / 4 * 4);
        json_close(json, '}');
        return;
    }
    json_raw(json, "push_constants", "null");
}

void write_bindings(Json *json, const EntryReport *report, Language language)
{
    json_open(json, "bindings", '[', LINE_BY_LINE);
    FOR_EACH (i, report->supplies)
        write_supply(json, report, &report->supplies.items[i], language);
    json_close(json, ']');
    if (!report->reflection)
        return;
    write_push_constants(json, report);
    json_open(json, "referents", '[', LINE_BY_LINE);
    FOR_EACH (i, report->reflection->referents)
        write_shape(json, NULL, report->reflection->referents.items[i].shape, true);
    json_close(json, ']');
    json_open(json, "unused", '[', ON_ONE_LINE);
    FOR_EACH (i, report->unused)
        json_string(json, NULL, report->unused.items[i]);
    json_close(json, ']');
}
