/* Finds the entry points, and a module for each. */
#include <string.h>

#include "base/diagnostic.h"
#include "driver/report/state.h"

typedef VEC(EntryReport) EntryReports;

static void add_entry(Arena *arena, EntryReports *reports, EntryPoint entry, const Kernel *kernel)
{
    FOR_EACH (i, *reports)
        if (!strcmp(reports->items[i].entry.name, entry.name))
            return;
    PUSH(arena, *reports, (EntryReport){entry, .kernel = kernel});
}

/* The kernels that were replaced come first. Of the others, SPIR-V output has just one. */
static EntryReports list_entries(Arena *arena, const Options *options, const Module *module, const Outline *outline)
{
    EntryReports reports = {0};
    FOR_EACH (i, module->kernels) {
        const Kernel *kernel = module->kernels.items[i];
        add_entry(
            arena, &reports,
            (EntryPoint){kernel->entry->stem, kernel->fragment ? STAGE_FRAGMENT : STAGE_COMPUTE, kernel->entry->span},
            kernel);
    }
    FOR_EACH (i, outline->entry_points)
        if (!options->front.for_spirv || !strcmp(outline->entry_points.items[i].name, options->spirv.entry))
            add_entry(arena, &reports, outline->entry_points.items[i], NULL);
    return reports;
}

/* The notes spell their places out, since the text that those lie in does not outlast `aside`. */
static void warn_of_no_module(Context *aside, EntryPoint entry, Diagnostics causes)
{
    report_warning(aside->parent, entry.span,
                   "the report of '%s' is incomplete, since dshade cannot compile it for Vulkan", entry.name);
    FOR_EACH (i, causes) {
        const Diagnostic *cause = causes.items[i];
        Location at = span_location(&cause->span);
        report_note(aside->parent, NULL, "%s%s",
                    at.line ? format_string(aside->arena, "at %s:%u: ", at.path, at.line) : "", cause->message);
    }
}

/* Its warnings are of a module that nobody asked for, and are dropped. */
static SpirvModule compile_aside(Context *aside, const Options *options, const Translation *translation,
                                 EntryPoint entry)
{
    SpirvOptions spirv = options->spirv;
    spirv.entry = entry.name;
    spirv.stage = entry.stage;
    spirv.disassembles = false;
    spirv.prefers_glslang |= !options->front.for_spirv && translation->source.file->dialect.language == LANGUAGE_GLSL;
    SpirvModule module = compile_to_spirv(aside, &translation->source, &spirv);
    if (has_errors(aside))
        warn_of_no_module(aside, entry, withdraw_errors(aside, 0));
    return module;
}

/* DXC asks for these wherever a shader has such types, even if it only stores them, or its optimizer drops them. */
static void add_needs_of_dxc(Arena *arena, const EntryReport *report)
{
    static const char *const features[] = {"shaderFloat16", "shaderInt16", "storageBuffer16BitAccess"};
    for (size_t i = 0; i < COUNT_OF(features) && report->module.options.has_16_bit_types; i++)
        add_feature(arena, &report->reflection->needs, features[i]);
}

static void complete_entry(Context *aside, const Options *options, const Translation *translation,
                           const Outline *outline, EntryReport *report)
{
    Language language = translation->source.file->dialect.language;
    bool is_output = translation->module.words.count && !strcmp(report->entry.name, options->spirv.entry);
    report->module = is_output ? translation->module : compile_aside(aside, options, translation, report->entry);
    if (report->module.words.count)
        report->reflection = reflect(aside->arena, report->module.words, language);
    if (report->reflection && language == LANGUAGE_HLSL && !options->front.for_spirv)
        add_needs_of_dxc(aside->arena, report);
    list_supplies(aside->arena, translation, outline, report);
}

static void write_entry(Json *json, const EntryReport *report, const Mapping *mapping, Language language)
{
    json_open(json, NULL, '{', LINE_BY_LINE);
    json_string(json, "entry", report->entry.name);
    json_string(json, "pass", report->kernel ? pass_of(report->kernel) : "plain");
    json_bool(json, "complete", report->reflection);
    write_stage(json, report);
    write_bindings(json, report, language);
    if (mapping)
        write_mapping(json, mapping, language, report->module.options.has_16_bit_types);
    json_close(json, '}');
}

Text report_as_json(Context *context, const Options *options, const Translation *translation)
{
    Arena *arena = context->arena;
    Outline outline = outline_file(translation->source.map, options->spirv.entry, options->spirv.stage);
    EntryReports reports = list_entries(arena, options, translation->source.map->module, &outline);
    Text text = {.arena = arena};
    Json json = {.text = &text};
    json_open(&json, NULL, '{', LINE_BY_LINE);
    json_open(&json, "kernels", '[', LINE_BY_LINE);
    FOR_EACH (i, reports) {
        Context *aside = context_create_under(context); /* each entry point reads the whole output again */
        complete_entry(aside, options, translation, &outline, &reports.items[i]);
        bool is_named = !strcmp(reports.items[i].entry.name, options->spirv.entry);
        write_entry(&json, &reports.items[i], is_named ? translation->mapping : NULL,
                    translation->source.file->dialect.language);
        arena_destroy(aside->arena);
    }
    json_close(&json, ']');
    json_close(&json, '}');
    return text;
}
