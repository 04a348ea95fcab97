/* Finds the entry point and its stage, and reads what it takes and gives. */
#include <string.h>
#include <strings.h>

#include "front/interface/bindings.h"
#include "front/interface/kernels.h"
#include "front/lower/limits.h"
#include "front/lower/reach.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"
#include "pp/lex.h"

typedef struct Reading {
    Shader *shader;
    Decl *entry;
} Reading;

static Decl *find_entry(Front *front, const char *name)
{
    Decl *entry = NULL;
    Names names = {0};
    FOR_EACH (i, front->functions) {
        Decl *decl = front->functions.items[i];
        if (!decl->body_at || decl->scope != front->top || decl->template_at)
            continue;
        PUSH(front->arena, names, decl->name);
        if (strcmp(decl->name, name) != 0)
            continue;
        if (entry) {
            report_error(front->context, span_at(front, decl->name_at), "the entry point '%s' is defined twice", name);
            return NULL;
        }
        entry = decl;
    }
    if (!entry) {
        report_error(front->context, NULL, "the file has no entry point '%s'", name);
        suggest(front, intern(front->context, name), names);
        report_note(front->context, NULL, "name the entry point with --entry");
    }
    return entry;
}

/* Of `#pragma shader_stage(…)`. */
static Stage pragma_stage(Context *context, const Preprocessed *file)
{
    FOR_EACH (i, file->directives) {
        const char *name = pragma_argument(context, &file->directives.items[i], "shader_stage");
        if (name)
            return stage_named(name);
    }
    return STAGE_UNSAID;
}

/* Whether the result or a parameter of the function has such a semantic, itself or in its struct. */
static bool has_semantic(Front *front, TokenRange range, const char *semantic, int depth)
{
    for (uint32_t at = range.first; at < range.end; at++) {
        if (word_at(front, at - 1) == W_COLON && !strncasecmp(text_at(front, at), semantic, strlen(semantic)))
            return true;
        const Decl *decl = depth && is_name(front, at) ? lookup_in(front, front->top, text_at(front, at), at) : NULL;
        if (decl && decl->kind == DECL_STRUCT &&
            has_semantic(front, (TokenRange){decl->body_at, decl->end}, semantic, depth - 1))
            return true;
    }
    return false;
}

Stage hlsl_stage(Front *front, const Decl *entry)
{
    enum { DEEPEST_STRUCT = 2 };
    TokenRange head = head_of(entry), signature = {entry->type_at, entry->body_at};
    uint32_t said = find_word(front, head, "shader");
    Name quoted = said == NO_TOKEN ? "" : text_at(front, said + 2);
    if (*quoted == '"')
        return stage_named(intern_bytes(front->context, quoted + 1, strcspn(quoted + 1, "\"")));
    if (find_word(front, head, "outputcontrolpoints") != NO_TOKEN)
        return STAGE_TESSCONTROL;
    if (find_word(front, head, "domain") != NO_TOKEN)
        return STAGE_TESSEVALUATION;
    if (find_word(front, head, "maxvertexcount") != NO_TOKEN)
        return STAGE_GEOMETRY;
    if (find_word(front, head, "numthreads NumThreads") != NO_TOKEN)
        return find_word(front, head, "outputtopology") == NO_TOKEN ? STAGE_COMPUTE : STAGE_MESH;
    if (has_semantic(front, signature, "SV_Target", DEEPEST_STRUCT) ||
        has_semantic(front, signature, "SV_Depth", DEEPEST_STRUCT))
        return STAGE_FRAGMENT;
    bool returns = !is_listed(text_at(front, entry->type_at), "void") || find_word(front, signature, "out") != NO_TOKEN;
    return returns && has_semantic(front, signature, "SV_Position", DEEPEST_STRUCT) ? STAGE_VERTEX : STAGE_UNSAID;
}

static Stage glsl_stage(const Front *front)
{
    static const struct {
        Stage stage;
        const char *names;
    } signs[] = {
        {STAGE_MESH, "SetMeshOutputsEXT"},
        {STAGE_TASK, "EmitMeshTasksEXT"},
        {STAGE_COMPUTE, "local_size_x local_size_y local_size_z local_size_x_id local_size_y_id local_size_z_id "
                        "gl_GlobalInvocationID gl_WorkGroupID gl_LocalInvocationID gl_LocalInvocationIndex"},
        {STAGE_GEOMETRY, "EmitVertex"},
        {STAGE_TESSEVALUATION, "gl_TessCoord"},
        {STAGE_TESSCONTROL, "gl_out gl_TessLevelOuter"},
        {STAGE_VERTEX, "gl_Position"},
        {STAGE_FRAGMENT, "gl_FragCoord gl_FragColor gl_FragDepth gl_FrontFacing gl_PointCoord dFdx dFdy fwidth"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (find_word(front, (TokenRange){0, front->end}, signs[i].names) != NO_TOKEN)
            return signs[i].stage;
    for (uint32_t at = 0; at < front->end; at++)
        if (word_at(front, at) == W_DISCARD)
            return STAGE_FRAGMENT;
    return STAGE_UNSAID;
}

Stage find_stage(Front *front, const Decl *entry, Stage given)
{
    Stage said = given ? given : pragma_stage(front->context, front->file);
    return said ? said : front->hlsl ? hlsl_stage(front, entry) : glsl_stage(front);
}

Stage stage_of_entry(Context *context, const Preprocessed *file, const char *entry)
{
    Front *front = open_front(context, file, NEW(context->arena, FrontOptions));
    const Decl *decl = find_entry(front, entry);
    return decl ? find_stage(front, decl, STAGE_UNSAID) : STAGE_UNSAID;
}

static void read_group(Front *front, const Decl *entry, Shader *shader)
{
    FOR_EACH (i, front->passages)
        if (sets_defaults(front, &front->passages.items[i], W_IN))
            refuse_unknown(front, (TokenRange){front->passages.items[i].first, front->passages.items[i].end},
                           "local_size_x local_size_y local_size_z local_size_x_id local_size_y_id "
                           "local_size_z_id derivative_group_quadsNV derivative_group_linearNV "
                           "derivative_group_quadsKHR derivative_group_linearKHR");
    shader->group = group_shape(front, entry);
}

/* `colon` is where its semantic would start. A field that names no interpolation has that of its struct. */
static Varying read_varying(Front *front, const Type *type, TokenRange head, uint32_t name_at, uint32_t colon,
                            unsigned inherited)
{
    static const char *const modes[] = {"nointerpolation", "noperspective", "centroid", "sample"};
    refuse_unknown(front, head, "location index");
    if (find_word(front, head, "uniform") != NO_TOKEN)
        unsupported(front, name_at, "a uniform parameter of an entry point", "declare it outside the function");
    Varying varying = {text_at(front, name_at), type, .span = span_at(front, name_at)};
    varying.location = find_number(front, head, "location", 0);
    varying.index = find_number(front, head, "index", 0);
    varying.interpolation = find_flags(front, head, modes, COUNT_OF(modes));
    if (!varying.interpolation && find_word(front, head, "linear") == NO_TOKEN)
        varying.interpolation = inherited;
    varying.semantic = word_at(front, colon) == W_COLON ? text_at(front, colon + 1) : NULL;
    if (type->kind != TYPE_STRUCT && !varying.semantic)
        fail(front, name_at, "'%s' needs a semantic, since it enters or leaves the entry point", varying.name);
    if (type->kind != TYPE_STRUCT)
        return varying;
    if (varying.semantic)
        unsupported(front, colon + 1, "a semantic on a whole struct", "give each field its own");
    if (varying.location != UNSAID || varying.index != UNSAID)
        unsupported(front, name_at, "a location on a whole struct", "give each field its own");
    Decls fields = fields_of(front, type);
    varying.fields = NEW_ARRAY(front->arena, Varying, fields.count + 1);
    FOR_EACH (i, fields) {
        const Decl *field = fields.items[i];
        varying.fields[i] = read_varying(front, field->type, head_of(field), field->name_at,
                                         skip_attributes(front, field->name_at + 1), varying.interpolation);
    }
    return varying;
}

static void read_varyings(Front *front, const Decl *entry, Shader *shader)
{
    const Signature *signature = entry->signature;
    shader->params = NEW_ARRAY(front->arena, Varying, signature->params.count + 1);
    uint32_t first = entry->parameters_at + 1;
    FOR_EACH (i, signature->params) {
        uint32_t name_at = signature->names.items[i];
        if (!name_at)
            unsupported(front, first, "a parameter of an entry point with no name", "give it one");
        shader->params[i] = read_varying(front, signature->params.items[i].type, (TokenRange){first, name_at}, name_at,
                                         skip_attributes(front, name_at + 1), 0);
        first = skip_item(front, name_at) + 1;
    }
    if (function_returns(shader->entry))
        shader->result = read_varying(front, signature->result, head_of(entry), entry->name_at,
                                      skip_token(front, entry->parameters_at), 0);
}

static void read_attributes(Front *front, void *data)
{
    const Reading *reading = data;
    read_entry_attributes(front, reading->entry, reading->shader);
}

static void lower_entry(Front *front, void *data)
{
    const Reading *reading = data;
    reading->shader->entry = function_of(front, reading->entry);
    reach_function(front, reading->shader->entry);
    reach_initializers_with_effects(front);
    lower_reached(front);
    check_entry_limits(front, reading->shader->entry);
}

static void require_bodies(Front *front)
{
    size_t reported = front->context->diagnostics.count;
    FOR_EACH (i, front->reach.functions) {
        const Function *function = front->reach.functions.items[i];
        FOR_EACH (k, function->unread.reasons)
            PUSH(front->arena, front->context->diagnostics, function->unread.reasons.items[k]);
        if (!function->body && !function->is_built_in && !function->unread.reasons.count)
            report_error(front->context, function->span, "'%s' is called, but has no body", function->name);
    }
    if (front->context->diagnostics.count > reported)
        give_up(front);
}

static bool reaches_word(Front *front, const char *word)
{
    if (!map_number(&front->module->used_names, intern(front->context, word)))
        return false;
    FOR_EACH (i, front->map->reached)
        if (find_word(front, front->map->reached.items[i], word) != NO_TOKEN)
            return true;
    return false;
}

static void read_declarations(Front *front, void *data)
{
    const Reading *reading = data;
    Shader *shader = reading->shader;
    const Decl *entry = reading->entry;
    require_bodies(front);
    FOR_EACH (i, front->structs)
        if (is_reference_block(front, front->structs.items[i]) && front->structs.items[i]->type)
            unsupported(front, front->structs.items[i]->name_at, "a buffer reference", NULL);
    refuse_unknown(front, head_of(entry), "location index");
    refuse_unread(front);
    read_varyings(front, entry, shader);
    if (shader->stage == STAGE_COMPUTE)
        read_group(front, entry, shader);
    read_origins(front, shader);
    shader->is_precise = reaches_word(front, "precise");
    shader->has_nonuniform_indices = reaches_word(front, front->hlsl ? "NonUniformResourceIndex" : "nonuniformEXT");
}

/* The file has its derivatives by now, so only the options about its bindings still count. */
static const FrontOptions *layout_options(Arena *arena, const FrontOptions *all)
{
    FrontOptions *options = NEW(arena, FrontOptions);
    *options = (FrontOptions){.matrix_order = all->matrix_order,
                              .shifts = all->shifts,
                              .for_spirv = true,
                              .has_no_loose_uniforms = all->for_spirv};
    return options;
}

Shader *read_shader(Context *context, const Preprocessed *file, const char *entry, Stage stage,
                    const FrontOptions *options)
{
    Front *front = open_front(context, file, layout_options(context->arena, options));
    ShaderSource *source = NEW(context->arena, ShaderSource);
    Shader *shader = &source->shader;
    source->front = front;
    Map empty = {.arena = context->arena};
    *shader = (Shader){front->module, file->dialect, stage, .origins = empty, .placings = empty};
    Reading reading = {shader, find_entry(front, entry)};
    if (!reading.entry)
        return NULL;
    shader->stage = find_stage(front, reading.entry, stage);
    if (!shader->stage) {
        report_error(context, span_at(front, reading.entry->name_at), "cannot tell which stage '%s' is for", entry);
        report_note(context, NULL, "name the stage with --stage");
        return NULL;
    }
    if (!attempt(front, read_attributes, &reading))
        return NULL;
    size_t reported = context->diagnostics.count;
    shader->entry_span = span_at(front, reading.entry->name_at);
    source->entry = (TokenRange){reading.entry->first, reading.entry->end};
    if (attempt(front, lower_entry, &reading))
        attempt(front, read_declarations, &reading);
    shader->unsupported = withdraw_errors(context, reported);
    return shader;
}
