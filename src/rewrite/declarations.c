/* Places the generated declarations. A function goes after the one that it was made from, and after all that it uses.
 * What has no place of its own goes just before the first thing that needs it. */
#include "rewrite/declarations.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/calls.h"
#include "back/text/emitter.h"
#include "ir/formula.h"
#include "rewrite/fragments.h"
#include "rewrite/twins.h"

/* A function's definition after a declaration, or what a mention needs before one. */
typedef struct Event {
    Site site;
    bool is_before;
    size_t order;
    Function *function;
    const Type *type;
    const char *text; /* the declaration of a twin */
} Event;

typedef struct Placer {
    Emitter emitter;
    bool is_header;
    Map sites;    /* generated function → the Site that it goes after, with no tokens where any will do */
    Map declared; /* a set: each function that has a prototype or a definition */
    Map defined;  /* a set: each type that has one */
    CallWalk placing, defining;
    VEC(Event) events;
    Edits edits;
} Placer;

static void follow(Site *site, Site other)
{
    if (other.end > site->end)
        *site = other;
}

static void follow_type(Site *site, const Type *type)
{
    follow(site, type->site);
    if (type->length)
        follow(site, type->length->site);
    if (type->element)
        follow_type(site, type->element);
    for (uint32_t i = 0; type->generated && i < type->count; i++)
        follow_type(site, type->fields[i].type);
}

static void add_event(Placer *placer, Event event)
{
    event.order = placer->events.count;
    PUSH(placer->emitter.arena, placer->events, event);
}

/* Once the functions that it calls have theirs. */
static void find_site(Placer *placer, Function *function, Site *site)
{
    follow_type(site, function->result);
    FOR_EACH (i, function->params)
        follow_type(site, function->params.items[i].type);
    FOR_NESTED (inst, function->body) {
        FOR_EACH (i, inst->results)
            follow_type(site, inst->results.items[i]->type);
        /* A macro that it names may be defined just before its statement's function, or in it. */
        if (inst->statement && placer->emitter.module->kept_macros.count)
            follow(site, *inst->statement->site);
        if (inst->op == OP_GLOBAL)
            follow(site, inst->global->site);
        else if (inst->op == OP_CALL && inst->callee->generated)
            follow(site, *(const Site *)map_get(&placer->sites, inst->callee));
        else if (inst->op == OP_CALL && inst->callee->output.declared_by > site->end)
            follow(site, inst->callee->output.site);
    }
    if (function->span && site->end)
        add_event(placer, (Event){*site, .function = function});
}

static Site place_function(Placer *placer, const Function *root)
{
    FOR_STEPS (placer->placing, root) {
        Function *function = placer->placing.function;
        if (placer->placing.step == AT_START) {
            Site *site = NEW(placer->emitter.arena, Site);
            *site = function->output.site;
            map_put(&placer->sites, function, site);
        }
        if (placer->placing.step == AT_START && !function->output.text)
            legalize(&placer->emitter, function);
        if (placer->placing.step == AT_END && !function->output.text)
            find_site(placer, function, map_get(&placer->sites, function));
    }
    return *(const Site *)map_get(&placer->sites, root);
}

static void add_text(Text *text, const char *declaration)
{
    text_format(text, "%s%s", text->length ? "\n" : "", declaration);
}

/* Its type is never spelt. */
static bool is_spelt_in_place(const Value *value)
{
    return defined_by(value, OP_GLOBAL) || defined_by(value, OP_ELEMENT);
}

static void declare_names_in(Placer *placer, const Formula *formula, Text *text);

/* A constant or an array of group memory, if dshade has made it. `global` may be NULL. */
static void declare_global(Placer *placer, const Global *global, Text *text)
{
    if (!global || !global->generated || map_number(&placer->defined, global))
        return;
    map_put_number(&placer->defined, global, 1);
    Emitter *emitter = &placer->emitter;
    if (global->memory) {
        declare_global(placer, global->type->length, text);
        add_text(text, group_memory_declaration(emitter, global->type, global->name));
        return;
    }
    declare_names_in(placer, global->formula, text);
    add_text(text, format_string(emitter->arena, "%sconst %s = %s;\n", emitter->is_hlsl ? "static " : "",
                                 declarator(emitter, global->type, global->name),
                                 formula_text(emitter->arena, global->formula)));
}

static void declare_names_in(Placer *placer, const Formula *formula, Text *text)
{
    declare_global(placer, formula->global, text);
    for (size_t i = 0; i < COUNT_OF(formula->operands) && formula->operands[i]; i++)
        declare_names_in(placer, formula->operands[i], text);
}

static void declare_type(Placer *placer, const Type *type, Text *text)
{
    for (; type->element && !type->is_reference; type = type->element)
        declare_global(placer, type->length, text);
    if (!(type->generated || type->is_block) || map_number(&placer->defined, type))
        return;
    map_put_number(&placer->defined, type, 1);
    for (uint32_t i = 0; i < type->count; i++)
        declare_type(placer, type->fields[i].type, text);
    add_text(text, print_struct(&placer->emitter, type));
}

static void declare_signature_types(Placer *placer, const Function *function, Text *text)
{
    const Type *result = function->result;
    declare_type(placer, result, text);
    if (result->kind == TYPE_ARRAY && placer->emitter.is_hlsl && !map_number(&placer->defined, result)) {
        map_put_number(&placer->defined, result, 1);
        add_text(text, print_typedef(&placer->emitter, result));
    }
    FOR_EACH (i, function->params)
        declare_type(placer, function->params.items[i].type, text);
}

static void define(Placer *placer, const Function *root, Text *text);

/* Defines it if all that it uses comes before token `at`, and else gives it a prototype. */
static void make_callable(Placer *placer, Function *function, uint32_t at, Text *text)
{
    if (map_number(&placer->declared, function))
        return;
    if (((const Site *)map_get(&placer->sites, function))->end <= at) {
        define(placer, function, text);
        return;
    }
    map_put_number(&placer->declared, function, 1);
    declare_signature_types(placer, function, text);
    add_text(text, print_prototype(&placer->emitter, function));
}

static void declare_types_of(Placer *placer, Values values, Text *text)
{
    FOR_EACH (i, values)
        if (!is_spelt_in_place(values.items[i]))
            declare_type(placer, values.items[i]->type, text);
}

static void print_one(Placer *placer, Function *function, Text *text)
{
    const char *definition = function->output.text ? function->output.text : print_function(&placer->emitter, function);
    Text *copiers = &placer->emitter.copiers;
    if (copiers->length)
        definition = format_string(placer->emitter.arena, "%s%s", copiers->bytes, definition);
    *copiers = (Text){.arena = placer->emitter.arena};
    if (map_number(&placer->emitter.prologue, function))
        PUSH(placer->emitter.arena, placer->edits, (Edit){EDIT_PROLOGUE, .text = definition});
    else
        add_text(text, definition);
}

/* After the generated types and functions that it uses. */
static void define(Placer *placer, const Function *root, Text *text)
{
    CallWalk *walk = &placer->defining;
    FOR_STEPS (*walk, root) {
        if (walk->step == AT_START) {
            map_put_number(&placer->declared, walk->function, 1);
            declare_signature_types(placer, walk->function, text);
        } else if (walk->step == AT_INSTRUCTION) {
            declare_global(placer, walk->inst->op == OP_GLOBAL ? walk->inst->global : NULL, text);
            declare_types_of(placer, walk->inst->results, text);
            declare_types_of(placer, walk->inst->operands, text);
        } else {
            print_one(placer, walk->function, text);
        }
    }
}

/* Generated code uses the names of the global scope, so the namespaces close before it and open again after it. */
static const char *outside_namespaces(Arena *arena, Name scope, const char *declarations)
{
    Text closing = {.arena = arena}, opening = {.arena = arena};
    for (const char *name = scope; name; name = strstr(name, "::") ? strstr(name, "::") + 2 : NULL) {
        text_add(&closing, "}\n");
        text_format(&opening, "namespace %.*s {\n", (int)strcspn(name, ":"), name);
    }
    return scope ? format_string(arena, "%s\n%s\n%s", text_string(&closing), declarations, text_string(&opening))
                 : declarations;
}

static void carry_out(Placer *placer, const Event *event)
{
    Arena *arena = placer->emitter.arena;
    Text text = {.arena = arena};
    if (event->type)
        declare_type(placer, event->type, &text);
    if (event->text)
        add_text(&text, event->text);
    if (event->function && event->is_before)
        make_callable(placer, event->function, event->site.first, &text);
    else if (event->function)
        define(placer, event->function, &text);
    if (!text.length)
        return;
    uint32_t at = event->is_before ? event->site.first : event->site.end;
    PUSH(arena, placer->edits,
         (Edit){event->is_before ? EDIT_BEFORE : EDIT_AFTER, at, at,
                outside_namespaces(arena, placer->is_header ? NULL : event->site.scope, text_string(&text)),
                event->function ? event->function->span : NULL});
}

static int by_position(const void *a, const void *b)
{
    const Event *left = a, *right = b;
    uint64_t first = 2 * (uint64_t)(left->is_before ? left->site.first : left->site.end) + left->is_before;
    uint64_t second = 2 * (uint64_t)(right->is_before ? right->site.first : right->site.end) + right->is_before;
    if (first != second)
        return first < second ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static void place_types_of(Placer *placer, Values values, Site site)
{
    FOR_EACH (i, values)
        if (!is_spelt_in_place(values.items[i]))
            add_event(placer, (Event){site, true, .type = values.items[i]->type});
}

/* Asks for what a body that is printed anew needs before it. */
static void place_body(Placer *placer, const Mention *mention)
{
    legalize(&placer->emitter, mention->function);
    FOR_NESTED (inst, mention->function->body) {
        place_types_of(placer, inst->results, mention->site);
        place_types_of(placer, inst->operands, mention->site);
        if (inst->op == OP_CALL && inst->callee->generated) {
            place_function(placer, inst->callee);
            add_event(placer, (Event){mention->site, true, .function = inst->callee});
        }
    }
}

static void replace_body(Placer *placer, const Mention *mention)
{
    Arena *arena = placer->emitter.arena;
    Function *function = mention->function;
    Name *names = NEW_ARRAY(arena, Name, function->params.count + 1);
    const char *body = print_body(&placer->emitter, function, names);
    PUSH(arena, placer->edits, (Edit){EDIT_REPLACE, mention->first, mention->end, body, NULL});
    FOR_EACH (i, function->params) {
        uint32_t at = mention->parameter_names[i];
        if (at && names[i] != function->params.items[i].name)
            PUSH(arena, placer->edits, (Edit){EDIT_REPLACE, at, at + 1, names[i], NULL});
    }
}

static const char *entry_body(Emitter *emitter, const Mention *mention, Edits *edits)
{
    const Kernel *kernel = mention->kernel;
    Text body = {.arena = emitter->arena}, test = body, call = body;
    const Param *param = group_parameter(kernel);
    bool counts_threads = param && kernel->roles[param - kernel->entry->params.items] == ROLE_DISPATCH_THREAD;
    for (uint32_t axis = 0; axis < COUNT_OF(kernel->size); axis++)
        if (kernel->skipped_axes >> axis & 1)
            text_format(&test, "%s%s.%c > %uu", test.length ? " || " : "", param ? param->name : "gl_WorkGroupID",
                        "xyz"[axis], counts_threads ? kernel->size[axis] - 1 : 0);
    text_add(&body, "{\n");
    if (test.length)
        text_format(&body, "    // These groups would only repeat the work of others.\n    if (%s) return;\n",
                    test.bytes);
    text_format(&call, "%s(", function_name(emitter, kernel->replacement));
    FOR_EACH (i, kernel->entry->params)
        text_format(&call, "%s%s", i ? ", " : "", kernel->entry->params.items[i].name);
    text_add(&call, ")");
    if (kernel->fragment)
        text_format(&body, "%s}", edit_fragment_entry(emitter, mention, call.bytes, edits));
    else
        text_format(&body, "    %s;\n}", call.bytes);
    return body.bytes;
}

/* What the user names gets its name before any helper does. */
static void name_first(Placer *placer, bool exact)
{
    const Module *module = placer->emitter.module;
    const Functions lists[] = {module->requested, module->mentioned};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        FOR_EACH (i, lists[list])
            if (lists[list].items[i]->output.has_exact_name == exact)
                function_name(&placer->emitter, lists[list].items[i]);
}

static bool enables(const Preprocessed *file, const char *extensions)
{
    FOR_EACH (i, file->extensions)
        if (is_listed(file->extensions.items[i], extensions))
            return true;
    return false;
}

static void ask_for_arithmetic(const Emitter *emitter, const Preprocessed *file)
{
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++) {
        const char *extension = arithmetic_extension(emitter, scalar);
        const char *of_amd = scalar == SCALAR_HALF ? "GL_AMD_gpu_shader_half_float" : "GL_AMD_gpu_shader_int16";
        if (extension && !enables(file, format_string(emitter->arena, ARITHMETIC_TYPES " %s %s", extension,
                                                      scalar_bytes(scalar) == 2 ? of_amd : "")))
            add_extension(emitter->module, extension);
    }
}

/* Before any other line of the prologue. */
static Edits with_extensions(const Emitter *emitter, Edits edits)
{
    Text lines = {.arena = emitter->arena};
    FOR_EACH (i, emitter->module->extensions)
        text_format(&lines, "#extension %s : require\n", emitter->module->extensions.items[i]);
    if (emitter->has_marked_loops)
        text_add(&lines,
                 "#ifdef GL_EXT_control_flow_attributes\n#extension GL_EXT_control_flow_attributes : enable\n#endif\n");
    if (emitter->for_glslang.length)
        text_format(&lines,
                    "#ifdef GL_EXT_spirv_intrinsics // glslang lacks these in this #version.\n"
                    "#extension GL_EXT_spirv_intrinsics : require\n%s#endif\n",
                    emitter->for_glslang.bytes);
    Edits all = {0};
    if (lines.length)
        PUSH(emitter->arena, all, (Edit){EDIT_PROLOGUE, .text = text_string(&lines)});
    FOR_EACH (i, edits)
        PUSH(emitter->arena, all, edits.items[i]);
    return all;
}

static void declare_derivative_group(Placer *placer, Site after)
{
    Module *module = placer->emitter.module;
    const char *layout = module->quads == GROUP_LINEAR ? "layout(derivative_group_linearNV) in;\n"
                                                       : "layout(derivative_group_quadsNV) in;\n";
    add_extension(module, "GL_NV_compute_shader_derivatives");
    PUSH(module->arena, placer->edits,
         (Edit){after.end ? EDIT_AFTER : EDIT_PROLOGUE, after.end, after.end, layout, NULL});
}

static void place_twins(Placer *placer, const SourceMap *map)
{
    FOR_EACH (i, map->twins) {
        const Twin *twin = map->twins.items[i]->twin;
        if (!twin->is_used)
            continue;
        TwinLines lines = edit_twin(&placer->emitter, map, map->twins.items[i], &placer->edits);
        const Type *type = type_as_declared(twin);
        for (uint32_t k = 0; k < (type->is_block ? type->count : 1); k++)
            add_event(placer, (Event){twin->global->site, lines.is_before,
                                      .type = type->is_block ? type->fields[k].type : type});
        add_event(placer, (Event){twin->global->site, lines.is_before, .text = lines.text});
    }
    edit_root_signatures(map, &placer->edits);
}

Edits plan_edits(const SourceMap *map, Dialect dialect, bool is_header)
{
    Module *module = map->module;
    Arena *arena = module->arena;
    Map empty = {.arena = arena};
    Placer placer = {{module, arena, dialect, dialect.language == LANGUAGE_HLSL, empty, empty, empty, empty,
                      .has_precisions = dialect.es || module->lowers_precision,
                      .can_mark_loops = dialect.version && !is_header, .copiers = {.arena = arena},
                      .for_glslang = {.arena = arena}},
                     is_header,
                     empty,
                     empty,
                     .defined = empty};
    placer.placing = placer.defining = call_walk(arena, (Route){.visits = is_generated});
    FOR_EACH (i, map->edits)
        PUSH(arena, placer.edits, map->edits.items[i]);
    if (module->declares_derivative_group && !placer.emitter.is_hlsl)
        declare_derivative_group(&placer, map->group_size);
    place_twins(&placer, map);
    declare_coverage(&placer.emitter, &placer.edits);
    name_first(&placer, true);
    name_first(&placer, false);
    FOR_EACH (i, module->requested)
        add_event(&placer,
                  (Event){place_function(&placer, module->requested.items[i]), .function = module->requested.items[i]});
    FOR_EACH (i, map->mentions) {
        const Mention *mention = &map->mentions.items[i];
        const char *text = mention->text;
        if (mention->parameter_names) {
            place_body(&placer, mention);
            continue;
        }
        if (mention->function) {
            place_function(&placer, mention->function);
            text = mention->kernel ? entry_body(&placer.emitter, mention, &placer.edits)
                                   : function_name(&placer.emitter, mention->function);
            if (mention->after)
                text = format_string(arena, "%s%s%s", mention->text, text, mention->after);
        } else if (mention->type) {
            text = type_name(&placer.emitter, mention->type);
        }
        add_event(&placer, (Event){mention->site, true, .function = mention->function, .type = mention->type});
        if (mention->first != mention->end || mention->text)
            PUSH(arena, placer.edits, (Edit){EDIT_REPLACE, mention->first, mention->end, text, NULL});
    }
    /* The variant of a helper that differentiates all inputs is named first, so that it gets no suffix. */
    FOR_EACH (i, placer.events)
        if (placer.events.items[i].function && !placer.events.items[i].function->output.detail)
            function_name(&placer.emitter, placer.events.items[i].function);
    if (placer.events.count)
        qsort(placer.events.items, placer.events.count, sizeof(Event), by_position);
    FOR_EACH (i, placer.events)
        carry_out(&placer, &placer.events.items[i]);
    FOR_EACH (i, map->mentions)
        if (map->mentions.items[i].parameter_names)
            replace_body(&placer, &map->mentions.items[i]);
    ask_for_arithmetic(&placer.emitter, map->file);
    return with_extensions(&placer.emitter, placer.edits);
}
