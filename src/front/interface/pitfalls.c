/* What glslang's HLSL front end compiles, with no message, to something other than HLSL means. An operator whose
 * operands dshade could not type is refused where it might be one of those. */
#include <string.h>

#include "analysis/calls.h"
#include "front/interface/kernels.h"
#include "front/interface/qualifiers.h"
#include "front/lower/operands.h"
#include "front/lower/reach.h"
#include "front/sema/definitions.h"
#include "front/sema/types.h"
#include "front/syntax/skip.h"

typedef struct PitfallSearch {
    Front *front;
    Stage stage;
    Map matrices; /* a set: each name that is declared as a matrix, anywhere, or is a matrix's type */
    Map seen;     /* names whose declarations are in `mentioned` */
    CallSearch writes;
    Decls mentioned;
} PitfallSearch;

static void refuse(const Front *front, uint32_t token, const char *what, const char *way_out)
{
    report_error(front->context, span_at(front, token), "%s is not supported in a shader that goes through glslang",
                 what);
    report_note(front->context, NULL, "glslang would compile it wrongly; %s", way_out);
}

static void find_matrices(PitfallSearch *search)
{
    Front *front = search->front;
    for (uint32_t at = 0; at < front->end; at++) {
        const Type *type = map_get(&front->language.types, text_at(front, at));
        if (!(type && type->kind == TYPE_MATRIX) && word_at(front, at) != W_MATRIX &&
            !map_number(&search->matrices, text_at(front, at)))
            continue;
        map_put_number(&search->matrices, text_at(front, at), 1);
        uint32_t name = skip_angles(front, at + 1);
        for (name += word_at(front, name) == W_GREATER; is_name(front, name) && !starts_type(front, name); name++) {
            map_put_number(&search->matrices, text_at(front, name), 1);
            if (word_at(front, name = skip_item(front, name)) != W_COMMA || is_name(front, name + 2))
                break;
        }
    }
}

static bool ends_statement(Word word)
{
    return word == W_END || word == W_SEMICOLON || word == W_BRACE || word == W_CLOSE_BRACE;
}

static bool has_matrix_beside(const PitfallSearch *search, uint32_t at, int step)
{
    while (!ends_statement(word_at(search->front, at += (uint32_t)step)))
        if (map_number(&search->matrices, text_at(search->front, at)))
            return true;
    return false;
}

static bool writes_memory(const Inst *inst, const void *unused)
{
    (void)unused;
    return !(inst->op == OP_CALL && inst->callee->body) && (inst_effects(inst) & EFFECT_WRITES);
}

/* Whether any function of that name writes memory or an argument. */
static bool has_effects(PitfallSearch *search, Name name)
{
    for (const Decl *decl = map_get(&search->front->namesakes, name); decl; decl = decl->namesake) {
        const Function *function = decl->function;
        if (decl->kind == DECL_FUNCTION &&
            (!function || !function->body || function->body->yields.count > function_returns(function) ||
             is_found_in(&search->writes, function)))
            return true;
    }
    return is_listed(name, "IncrementCounter DecrementCounter Consume modf frexp");
}

/* Whether anything after `&&`, `||` or `?`, up to the end of that expression, changes something. */
static bool guards_effects(PitfallSearch *search, uint32_t at)
{
    const Front *front = search->front;
    uint32_t end = skip_item(front, at);
    while (++at < end) {
        if (changes_operand(word_at(front, at)) ||
            (word_at(front, at + 1) == W_PAREN && has_effects(search, text_at(front, at))))
            return true;
    }
    return false;
}

static void check_operator(PitfallSearch *search, uint32_t at)
{
    const Front *front = search->front;
    Word word = word_at(front, at);
    const Type *type = map_get(&front->operand_types, span_at(front, at));
    if ((word == W_PERCENT || word == W_PERCENT_ASSIGN) && !(type && scalar_is_unsigned(type->scalar)))
        refuse(front, at, "'%' of anything but unsigned integers", "use uint, or write a - b * trunc(a / b)");
    if ((word == W_STAR || word == W_STAR_ASSIGN) &&
        (type ? type->kind == TYPE_MATRIX : has_matrix_beside(search, at, -1) && has_matrix_beside(search, at, 1)))
        refuse(front, at, "'*' of two matrices", "multiply them row by row");
    if ((word == W_AND || word == W_OR || word == W_QUESTION) && short_circuits(front) && guards_effects(search, at))
        refuse(front, at, "a side effect that '&&', '||' or '?:' may skip", "put it in an 'if'");
}

static void add_mentioned(PitfallSearch *search, Name name)
{
    if (map_number(&search->seen, name))
        return;
    map_put_number(&search->seen, name, 1);
    for (Decl *decl = map_get(&search->front->namesakes, name); decl; decl = decl->namesake)
        PUSH(search->front->arena, search->mentioned, decl);
    Decl *type = map_get(&search->front->top->by_name, name);
    if (type && (type->kind == DECL_STRUCT || type->kind == DECL_TYPEDEF))
        PUSH(search->front->arena, search->mentioned, type);
}

/* Of the attributes, it obeys some, and conform_to_dxc sees to those of bindings and offsets. */
static void check_attribute(const Front *front, uint32_t at)
{
    Name name = text_at(front, at);
    bool is_kept = is_listed(name, "binding combinedImageSampler constant_id counter_binding image_format "
                                   "input_attachment_index location offset push_constant") ||
                   (is_listed(name, "builtin") && !strcmp(text_at(front, at + 2), "\"PointSize\""));
    if (!is_kept)
        refuse(front, at, format_string(front->arena, "'vk::%s'", name), "write source, and compile that with dxc");
}

/* It takes a system value that it does not know for an ordinary input or output. */
static void check_semantic(Front *front, uint32_t at)
{
    Name name = lower_case(front, text_at(front, at));
    if (!strncmp(name, "sv_", strlen("sv_")) &&
        !is_listed(
            intern_bytes(front->context, name, strcspn(name, "0123456789")),
            "sv_clipdistance sv_coverage sv_culldistance sv_depth sv_depthgreaterequal sv_depthlessequal "
            "sv_dispatchthreadid sv_domainlocation sv_groupid sv_groupindex sv_groupthreadid sv_gsinstanceid "
            "sv_insidetessfactor sv_instanceid sv_isfrontface sv_outputcontrolpointid sv_position sv_primitiveid "
            "sv_rendertargetarrayindex sv_sampleindex sv_stencilref sv_target sv_tessfactor sv_vertexid "
            "sv_viewportarrayindex"))
        refuse(front, at, format_string(front->arena, "'%s'", text_at(front, at)),
               "write source, and compile that with dxc");
}

/* Of what ends at `at`, which may be anything unless it is a global's name. */
static bool may_be_by_bytes(Front *front, uint32_t at)
{
    Decl *decl = map_get(&front->namesakes, text_at(front, at));
    if (decl && decl->kind == DECL_GLOBAL)
        return find_in_type(front, decl, "ByteAddressBuffer RWByteAddressBuffer") != NO_TOKEN;
    return find_word(front, (TokenRange){0, front->end}, "ByteAddressBuffer RWByteAddressBuffer") != NO_TOKEN;
}

static void check_tokens(PitfallSearch *search, TokenRange range)
{
    Front *front = search->front;
    for (uint32_t at = range.first; at < range.end; at++) {
        Name text = text_at(front, at);
        if (word_at(front, at) == W_STRING && strlen(text) > 2) /* a hull shader names its patch function so */
            text = intern_bytes(front->context, text + 1, strlen(text) - 2);
        add_mentioned(search, text);
        check_operator(search, at);
        if (word_at(front, at + 1) == W_PAREN && !map_get(&front->namesakes, text) &&
            is_listed(text, "lit ldexp fmod WavePrefixSum WavePrefixProduct WavePrefixCountBits"))
            refuse(front, at, format_string(front->arena, "'%s'", text), "spell it out");
        if (is_listed(text, "GetDimensions") && may_be_by_bytes(front, at - 2))
            refuse(front, at, "the size of a byte-address buffer", "pass the size as a uniform");
        if (search->stage == STAGE_COMPUTE && !strncmp(text, "QuadRead", strlen("QuadRead")))
            refuse(front, at, "a quad operation in a compute shader", "use WaveReadLaneAt");
        if (word_at(front, at + 1) == W_SCOPE && is_listed(text, "vk"))
            check_attribute(front, at + 2);
        if (word_at(front, at) == W_COLON)
            check_semantic(front, at + 1);
    }
}

/* To DXC such a global is a uniform, and to glslang the constant 0. */
static void check_constant(Front *front, Decl *decl)
{
    if (decl->kind != DECL_GLOBAL || !is_qualified(decl, W_CONST) || is_qualified(decl, W_STATIC) ||
        is_qualified(decl, W_UNIFORM) || is_block_member(decl) || find_initializer(front, decl->name_at))
        return;
    const Type *type = try_variable_type(front, decl);
    if (type && !type_contains(type, TYPE_RESOURCE))
        refuse(front, decl->name_at, "a global that is 'const' and has no initializer", "remove 'const'");
}

static void lower_quietly(Front *front, void *decl)
{
    reach_function(front, function_of(front, decl));
    lower_reached(front);
}

void report_glslang_pitfalls(const Shader *shader)
{
    const ShaderSource *source = (const ShaderSource *)shader;
    Front *front = source->front;
    Map empty = {.arena = front->arena};
    PitfallSearch search = {front, shader->stage, .matrices = empty, .seen = empty,
                            .writes = call_search(front->arena, (Route){0}, writes_memory, NULL)};
    find_matrices(&search);
    FOR_EACH (i, front->functions)
        if (!front->functions.items[i]->template_at)
            quietly(front, lower_quietly, front->functions.items[i]);
    check_tokens(&search, source->entry);
    FOR_EACH (i, search.mentioned) {
        Decl *decl = search.mentioned.items[i];
        check_constant(front, decl);
        check_tokens(&search, (TokenRange){decl->first, decl->end});
    }
}
