/* Writes the shader that --fit runs. The user's tokens keep their lines and columns, so that messages hold. Each tuned
 * number becomes a global, as do the stage's inputs and outputs, so that the old entry point is a plain function. */
#include <string.h>

#include "front/fit/numbers.h"
#include "front/interface/bindings.h"
#include "front/interface/fragments.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/syntax/skip.h"

typedef struct FitWriter {
    Front *front;
    const Preprocessed *toy;
    const FitOptions *options;
    Tuning *tuning;
    Text *text;
    const char **edits; /* for each token, what it is to read; NULL to stay */
    Map live;           /* from the first byte of each tuned literal or sign to what it is to read */
    Map recomputed;     /* a set: the names of globals whose values may depend on those */
    Text uniforms;      /* the members that GLSL's loose uniforms add to the block of settings */
    Text setup;         /* the statements that compute those values */
    Text drawing;       /* those that give dshade_fit_result, from dshade_fit_position */
} FitWriter;

/* All that is written around the user's text is GLSL, and these make it HLSL. */
static const char hlsl_words[] = "#define vec2 float2\n#define vec3 float3\n#define vec4 float4\n";

static const char functions[] =
    "#ifdef DSHADE_FIT_EDGES\n"
    "[Edges(pixel, dshade_fit_stride)]\n"
    "#endif\n"
    "vec3 dshade_fit_at(vec2 pixel)\n"
    "{\n"
    "    dshade_fit_position = vec4(pixel, 0.0, 1.0);\n"
    "    dshade_fit_is_kept = true;\n"
    "    vec3 dshade_fit_result = dshade_fit_draw();\n"
    "    return dshade_fit_is_kept ? clamp(dshade_fit_result, 0.0, 1.0) : vec3(0.0, 0.0, 0.0);\n"
    "}\n"
    "vec3 dshade_fit_shade(float numbers[DSHADE_FIT_COUNT], no_diff vec2 pixel)\n"
    "{\n"
    "    dshade_fit_set_up(numbers);\n"
    "    return dshade_fit_at(pixel);\n"
    "}\n"
    "vec4 dshade_fit_sample(vec2 cell)\n"
    "{\n"
    "    vec2 pixel = cell * dshade_fit_stride + floor(0.5 * dshade_fit_stride) + 0.5;\n"
    "#ifdef DSHADE_FIT_SLOPES\n"
    "    float slopes[DSHADE_FIT_COUNT];\n"
    "    for (int i = 0; i < DSHADE_FIT_COUNT; i++)\n"
    "        slopes[i] = 0.0;\n"
    "    dshade_fit_shade_bwd(dshade_fit_numbers, slopes, pixel, dshade_fit_channel);\n"
    "    int place = int(cell.y) * dshade_fit_grid.x + int(cell.x), area = dshade_fit_grid.x * dshade_fit_grid.y;\n"
    "    for (int k = 0; k < DSHADE_FIT_COUNT; k++)\n"
    "        dshade_fit_slopes[k * area + place] = slopes[k];\n"
    "    return vec4(0.0, 0.0, 0.0, 1.0);\n"
    "#else\n"
    "    return vec4(dshade_fit_shade(dshade_fit_numbers, pixel), 1.0);\n"
    "#endif\n"
    "}\n";

static const char glsl_settings[] = "layout(set = 7, binding = 0) uniform dshade_fit_settings {\n"
                                    "    float dshade_fit_numbers[DSHADE_FIT_COUNT];\n"
                                    "    float dshade_fit_stride;\n"
                                    "    vec2 dshade_fit_size;\n"
                                    "    ivec2 dshade_fit_grid;\n"
                                    "    vec3 dshade_fit_channel;\n";

static const char *const prologues[] = {
    [LANGUAGE_GLSL] = "layout(std430, set = 7, binding = 1) buffer dshade_fit_block { float dshade_fit_slopes[]; };\n"
                      "vec4 dshade_fit_position, dshade_fit_output;\n"
                      "bool dshade_fit_is_kept;\n",
    [LANGUAGE_HLSL] = "float dshade_fit_numbers[DSHADE_FIT_COUNT];\n"
                      "float dshade_fit_stride;\n"
                      "float2 dshade_fit_size;\n"
                      "int2 dshade_fit_grid;\n"
                      "float3 dshade_fit_channel;\n"
                      "RWStructuredBuffer<float> dshade_fit_slopes : register(u0, space7);\n"
                      "static float4 dshade_fit_position;\n"
                      "static bool dshade_fit_is_kept;\n"
                      "#define dshade_fit_clip(x) (dshade_fit_is_kept = dshade_fit_is_kept && !any((x) < 0))\n"};

static const char *const entry_points[] = {
    [LANGUAGE_GLSL] = "layout(location = 0) out vec4 dshade_fit_colour;\n"
                      "void main() { dshade_fit_colour = dshade_fit_sample(floor(gl_FragCoord.xy)); }\n",
    [LANGUAGE_HLSL] = "void main(float4 at : SV_Position, out float4 dshade_fit_colour : SV_Target)\n"
                      "{ dshade_fit_colour = dshade_fit_sample(floor(at.xy)); }\n"};

/* Neighbouring samples may be several pixels apart. */
static const char differences[] = "dFdx dFdy fwidth dFdxFine dFdyFine fwidthFine dFdxCoarse dFdyCoarse fwidthCoarse "
                                  "ddx ddy ddx_fine ddy_fine ddx_coarse ddy_coarse";

static const char *start_of(const Token *token)
{
    return token->span.source ? token->span.source->text + token->span.start : token->text;
}

static const char *global_word(const Front *front)
{
    return front->hlsl ? "static " : "";
}

/* `vec2 name[3]`. */
static const char *declarator(Front *front, const Type *type, const char *name)
{
    return format_string(front->arena, "%s %s%s", spell(front, innermost(type)), name,
                         type->kind == TYPE_ARRAY ? strchr(spell(front, type), '[') : "");
}

static void declare_numbers(FitWriter *writer)
{
    Arena *arena = writer->front->arena;
    FOR_EACH (i, writer->tuning->numbers) {
        const TunedNumber *number = &writer->tuning->numbers.items[i];
        char *name = (char *)format_string(arena, FIT_PREFIX "%zu", i);
        map_put(&writer->live, start_of(number->digits), name);
        if (number->sign)
            map_put(&writer->live, start_of(number->sign), "");
        text_format(writer->text, "%sfloat %s = %.9e;\n", global_word(writer->front), name, number->value);
        text_format(&writer->setup, "    %s = dshade_fit_given[%zu];\n", name, i);
    }
}

/* Those that the file takes for granted. */
static void declare_shadertoy(FitWriter *writer)
{
    Front *front = writer->front, *toy = open_front(front->context, writer->toy, front->options);
    Decls globals = all_globals(toy);
    FOR_EACH (i, globals) {
        Decl *decl = globals.items[i];
        if (!map_number(&front->module->used_names, decl->name) || lookup(front, decl->name, NO_TOKEN))
            continue;
        const char *declaration = declarator(toy, variable_type(toy, decl), decl->name);
        if (is_block_member(decl))
            text_format(&writer->uniforms, "    %s;\n", declaration);
        else
            text_format(writer->text, "uniform %s;\n", declaration);
    }
}

static const char *renamed(FitWriter *writer, uint32_t at)
{
    Front *front = writer->front;
    Name text = text_at(front, at);
    const char *live = map_get(&writer->live, start_of(&front->tokens[at]));
    if (live || front->tokens[at].kind != TOKEN_IDENTIFIER)
        return live;
    if (word_at(front, at) == W_DISCARD)
        return "dshade_fit_is_kept = false";
    /* glslang keeps the last three for an extension. */
    if (!strcmp(text, "main") || (is_listed(text, "min3 max3 mid3") && lookup(front, text, NO_TOKEN)))
        return format_string(front->arena, FIT_PREFIX "%s", text);
    if (lookup(front, text, NO_TOKEN) || word_at(front, at - 1) == W_DOT)
        return NULL;
    if (word_at(front, at + 1) == W_PAREN && (is_listed(text, differences) || (front->hlsl && !strcmp(text, "clip"))))
        return format_string(front->arena, FIT_PREFIX "%s", text);
    return front->hlsl                                                       ? NULL
           : !strcmp(text, "gl_FragCoord")                                   ? "dshade_fit_position"
           : !strcmp(text, "gl_FragColor")                                   ? "dshade_fit_output"
           : is_listed(text, "lowp mediump")                                 ? "highp"
           : !strcmp(text, "texture2D") && word_at(front, at + 1) == W_PAREN ? "texture"
                                                                             : NULL;
}

static void edit_tokens(FitWriter *writer)
{
    Front *front = writer->front;
    for (uint32_t at = 0; at < front->end; at++)
        writer->edits[at] = renamed(writer, at);
    /* A local that is `static const` would be computed only once. */
    FOR_EACH (i, front->functions)
        for (uint32_t at = front->functions.items[i]->body_at; at && at < front->functions.items[i]->end; at++)
            if (word_at(front, at) == W_STATIC &&
                (word_at(front, at + 1) == W_CONST || word_at(front, at - 1) == W_CONST))
                writer->edits[at] = "";
}

static void drop_tokens(FitWriter *writer, uint32_t first, uint32_t end)
{
    for (uint32_t at = first; at < end; at++)
        writer->edits[at] = "";
}

static const char *spell_tokens(const FitWriter *writer, uint32_t first, uint32_t end)
{
    Text text = {.arena = writer->front->arena};
    for (uint32_t at = first; at < end; at++)
        text_format(&text, " %s", writer->edits[at] ? writer->edits[at] : text_at(writer->front, at));
    return text_string(&text);
}

static bool follows_comma(const Front *front, const Decl *decl)
{
    return word_at(front, decl->name_at - 1) == W_COMMA;
}

/* Gives each global of `float a, b;` a declaration of its own. */
static void split_declarations(FitWriter *writer, Decls globals)
{
    Front *front = writer->front;
    FOR_EACH (i, globals) {
        const Decl *decl = globals.items[i];
        if (follows_comma(front, decl) && word_at(front, decl->type_at) != W_STRUCT)
            writer->edits[decl->name_at - 1] =
                format_string(front->arena, ";%s", spell_tokens(writer, decl->first, skip_type(front, decl->type_at)));
    }
}

/* In place of its qualifiers and attributes. */
static void set_head(FitWriter *writer, Decl *decl, const char *head)
{
    Front *front = writer->front;
    if (follows_comma(front, decl)) {
        writer->edits[decl->name_at - 1] =
            format_string(front->arena, "; %s%s", head, spell(front, innermost(variable_type(front, decl))));
        return;
    }
    drop_tokens(writer, decl->first, decl->type_at);
    writer->edits[decl->type_at] = format_string(front->arena, "%s%s", head, text_at(front, decl->type_at));
}

static bool may_depend_on_numbers(FitWriter *writer, TokenRange range)
{
    Front *front = writer->front;
    for (uint32_t at = range.first; at < range.end; at++) {
        const Decl *named = is_name(front, at) ? lookup(front, text_at(front, at), at) : NULL;
        if (map_get(&writer->live, start_of(&front->tokens[at])) ||
            map_number(&writer->recomputed, text_at(front, at)) || (named && named->kind == DECL_FUNCTION))
            return true;
    }
    return false;
}

/* No gradient passes through a global's initializer, so it is run again as a statement. The host need not supply a
 * uniform that has one. */
static void recompute_global(FitWriter *writer, Decl *decl)
{
    Front *front = writer->front;
    uint32_t equals = find_initializer(front, decl->name_at);
    TokenRange value = {equals + 1, skip_item(front, equals + 1)};
    if (!equals || !(is_bound(front, decl) || may_depend_on_numbers(writer, value)))
        return;
    text_format(&writer->setup, "    { %s =%s; %s = dshade_fit_value; }\n",
                declarator(front, variable_type(front, decl), "dshade_fit_value"),
                spell_tokens(writer, value.first, value.end), qualified_name(front, decl));
    for (uint32_t at = value.first; at < value.end; at++)
        if (map_get(&writer->live, start_of(&front->tokens[at])))
            writer->edits[at] = NULL;
    map_put_number(&writer->recomputed, decl->name, 1);
    set_head(writer, decl, global_word(front));
    drop_tokens(writer, skip_attributes(front, decl->name_at + 1), equals);
}

/* An input runs from 0 to 1 over the picture, as under libdshade-run. */
static void feed_input(FitWriter *writer, const StageValue *value)
{
    Front *front = writer->front;
    bool is_position = value->role == STAGE_VALUE_POSITION;
    if (!type_is_float(value->type) || (!is_position && value->role != STAGE_VALUE_OWN) ||
        (is_position && !front->hlsl))
        return;
    text_format(&writer->drawing, "    %s = %s.%.*s;\n", value->spelling,
                is_position ? "dshade_fit_position" : "vec4(dshade_fit_position.xy / dshade_fit_size, 1.0, 1.0)",
                value->type->kind == TYPE_VECTOR ? (int)value->type->count : 1, "xyzw");
}

static void call_entry_point(FitWriter *writer, Function *entry)
{
    Front *front = writer->front;
    Text *drawing = &writer->drawing;
    text_add(drawing, "    ");
    if (function_returns(entry))
        text_format(drawing, "%s dshade_fit_result = ", spell(front, entry->result));
    text_format(drawing, "%s(", strcmp(entry->name, "main") ? entry->name : "dshade_fit_main");
    FOR_EACH (i, entry->params)
        text_format(drawing, "%s%s", i ? ", " : "", entry->params.items[i].name);
    text_add(drawing, ");\n");
}

/* GLSL's first output, or HLSL's SV_Target0. */
static const StageValue *find_colour(Front *front, const Fragment *fragment)
{
    FOR_EACH (i, fragment->values) {
        const StageValue *value = &fragment->values.items[i];
        const Decl *decl = value->global ? map_get(&front->decl_of, value->global) : NULL;
        bool is_first = value->semantic ? is_listed(lower_case(front, value->semantic), "sv_target sv_target0")
                                        : !decl || find_number(front, head_of(decl), "location", 0) <= 0;
        if (value->is_output && value->role == STAGE_VALUE_OWN && is_first && type_is_float(value->type))
            return value;
    }
    return NULL;
}

static void draw_fragment_shader(FitWriter *writer, Decl *decl)
{
    Front *front = writer->front;
    Function *entry = function_of(front, decl);
    const Fragment *fragment = fragment_of(front, entry);
    const StageValue *colour = find_colour(front, fragment);
    Stage stage = find_stage(front, decl, front->options->stage);
    if (!colour || (stage && stage != STAGE_FRAGMENT))
        fail(front, decl->name_at, "--fit takes a fragment shader that gives a colour, or a mainImage; '%s' is neither",
             decl->name);
    FOR_EACH (i, entry->params) {
        const Param *param = &entry->params.items[i];
        text_format(&writer->drawing, "    %s = (%s)0;\n", declarator(front, param->type, param->name),
                    spell(front, param->type));
    }
    FOR_EACH (i, fragment->values)
        if (!fragment->values.items[i].is_output)
            feed_input(writer, &fragment->values.items[i]);
    call_entry_point(writer, entry);
    writer->tuning->has_y_up = !strcmp(colour->spelling, "gl_FragColor");
    bool is_result = front->hlsl && function_returns(entry) && !colour->index;
    const char *whole = writer->tuning->has_y_up ? "dshade_fit_output"
                        : is_result              ? format_string(front->arena, FIT_PREFIX "%s", colour->spelling)
                                                 : colour->spelling;
    uint32_t lanes = colour->type->kind == TYPE_VECTOR ? colour->type->count : 1;
    text_format(&writer->drawing, lanes == 2 ? "    return vec3(%s%s, 0.0);\n" : "    return %s%s;\n", whole,
                lanes == 1   ? ".xxx"
                : lanes == 2 ? ""
                             : ".xyz");
}

/* A uniform needs its type first, and hides a built-in of its name from there on. */
static bool may_move_to_top(const Front *front, const Decl *decl)
{
    for (uint32_t at = 0; at < decl->name_at; at++)
        if (text_at(front, at) == decl->name)
            return false;
    return innermost(decl->type)->kind != TYPE_STRUCT;
}

/* Vulkan takes OpenGL's loose uniforms only in blocks, and a device may have room for only 12 of those. */
static void put_in_block(FitWriter *writer, Decl *decl)
{
    Front *front = writer->front;
    if (may_move_to_top(front, decl)) {
        text_format(&writer->uniforms, "    %s;\n", declarator(front, decl->type, decl->name));
        set_head(writer, decl, "");
        writer->edits[decl->name_at] = format_string(front->arena, FIT_PREFIX "moved_%s", decl->name);
        return;
    }
    uint32_t last = skip_item(front, decl->name_at) - 1;
    set_head(writer, decl, format_string(front->arena, "uniform " FIT_PREFIX "of_%s { ", decl->name));
    writer->edits[last] = format_string(front->arena, "%s; }", text_at(front, last));
}

/* GLSL's inputs and outputs become plain globals. */
static void adapt_interface(FitWriter *writer, Decl *decl)
{
    Front *front = writer->front;
    bool is_instance = word_at(front, decl->type_at + 1) == W_BRACE;
    if (is_qualified(decl, W_IN) || is_qualified(decl, W_OUT) || is_qualified(decl, W_VARYING)) {
        if (is_block_member(decl))
            unsupported(front, decl->name_at, "--fit with a block of inputs that has no instance", "name one");
        if (!strncmp(decl->name, "gl_", strlen("gl_")))
            unsupported(front, decl->name_at, "--fit with a built-in that is declared again", "drop the declaration");
        set_head(writer, decl, is_instance ? "struct " : "");
        for (uint32_t at = decl->type_at; is_instance && at < decl->name_at; at++)
            if (is_listed(text_at(front, at), "{ ;"))
                drop_tokens(writer, at + 1, skip_qualifiers(front, at + 1, &(Qualifiers){0}));
    } else if (is_qualified(decl, W_UNIFORM) && !is_instance && !is_block_member(decl) &&
               !find_initializer(front, decl->name_at) && try_variable_type(front, decl) &&
               !type_contains(decl->type, TYPE_RESOURCE)) {
        put_in_block(writer, decl);
    }
}

static Decl *defined_function(const Front *front, const char *name)
{
    FOR_EACH (i, front->functions)
        if (front->functions.items[i]->body_at && !strcmp(front->functions.items[i]->name, name))
            return front->functions.items[i];
    return NULL;
}

static void choose_drawing(FitWriter *writer)
{
    Front *front = writer->front;
    const char *name = writer->options->entry;
    name = name ? name : defined_function(front, "mainImage") ? "mainImage" : "main";
    Decl *decl = defined_function(front, name);
    if (!decl && writer->options->entry)
        fail(front, NO_TOKEN, "the file has no entry point '%s'", name);
    if (!decl)
        fail(front, NO_TOKEN, "--fit needs a mainImage, a main, or an entry point that --entry names");
    if (strcmp(name, "mainImage") != 0) {
        draw_fragment_shader(writer, decl);
        return;
    }
    writer->tuning->has_y_up = true;
    text_add(&writer->drawing, "    vec4 dshade_fit_result = vec4(0.0, 0.0, 0.0, 1.0);\n"
                               "    mainImage(dshade_fit_result, dshade_fit_position.xy);\n"
                               "    return dshade_fit_result.xyz;\n");
}

static void write_tokens(FitWriter *writer)
{
    Front *front = writer->front;
    Text *text = writer->text;
    Location last = {0};
    size_t line_start = 0;
    for (uint32_t at = 0; at < front->end; at++) {
        const Token *token = &front->tokens[at];
        Location place = span_location(&token->span);
        if (place.path != last.path || place.line != last.line) {
            text_format(text, "\n#line %u \"%s\"\n", place.line, path_as_text(front->arena, place.path));
            line_start = text->length;
        } else if (token->follows_space || token->span.expansion || token[-1].span.expansion || writer->edits[at - 1]) {
            text_add(text, " ");
        }
        while (text->length - line_start + 1 < place.column)
            text_add(text, " ");
        text_add(text, writer->edits[at] ? writer->edits[at] : token->text);
        last = place;
    }
}

static void write_prologue(FitWriter *writer)
{
    Front *front = writer->front;
    Text *text = writer->text;
    text_add(text, front->hlsl ? "" : "#version 460\n");
    FOR_EACH (i, front->file->extensions)
        text_format(text, "#extension %s : enable\n", front->file->extensions.items[i]);
    text_format(text, "#line 1 \"<--fit>\"\n#define DSHADE_FIT_COUNT %zu\n%s%s", writer->tuning->numbers.count,
                writer->options->has_no_edges ? "" : "#define DSHADE_FIT_EDGES\n", prologues[front->dialect.language]);
    const char *list = differences;
    for (Name name; (name = next_name(front, &list));)
        text_format(text, "#define " FIT_PREFIX "%s(x) (%s(x) / dshade_fit_stride)\n", name, name);
    if (writer->toy)
        declare_shadertoy(writer);
}

static void write_shader(Front *front, void *data)
{
    FitWriter *writer = data;
    write_prologue(writer);
    declare_numbers(writer);
    edit_tokens(writer);
    choose_drawing(writer);
    Decls globals = all_globals(front);
    split_declarations(writer, globals);
    FOR_EACH (i, globals) {
        recompute_global(writer, globals.items[i]);
        if (!front->hlsl)
            adapt_interface(writer, globals.items[i]);
    }
    if (!front->hlsl)
        text_format(writer->text, "%s%s};\n", glsl_settings, text_string(&writer->uniforms));
    write_tokens(writer);
    text_format(writer->text,
                "\n#line 1 \"<--fit>\"\n%s"
                "void dshade_fit_set_up(float dshade_fit_given[DSHADE_FIT_COUNT])\n{\n%s}\n"
                "vec3 dshade_fit_draw()\n{\n%s}\n%s%s",
                front->hlsl ? hlsl_words : "", text_string(&writer->setup), text_string(&writer->drawing), functions,
                entry_points[front->dialect.language]);
}

Tuning *prepare_tuning(Context *context, const Preprocessed *file, const Preprocessed *toy, const FrontOptions *given,
                       const FitOptions *options)
{
    Arena *arena = context->arena;
    FrontOptions *plain = NEW(arena, FrontOptions);
    plain->stage = given->stage;
    Front *front = open_front(context, file, plain);
    Tuning *tuning = NEW(arena, Tuning);
    tuning->shader.arena = arena;
    find_numbers(front, given->wrt, tuning);
    FitWriter writer = {front,
                        toy,
                        options,
                        tuning,
                        &tuning->shader,
                        NEW_ARRAY(arena, const char *, front->end + 1),
                        .live = {.arena = arena},
                        .recomputed = {.arena = arena},
                        .uniforms = {.arena = arena},
                        .setup = {.arena = arena},
                        .drawing = {.arena = arena}};
    return !has_errors(context) && attempt(front, write_shader, &writer) && !has_errors(context) ? tuning : NULL;
}
