/* What to say of a name that is not declared: that it is part of the language that dshade lacks, or what was meant. */
#include <ctype.h>
#include <string.h>

#include "front/sema/scopes.h"
#include "front/slang/slang.h"

static const struct {
    unsigned languages;
    const char *patterns;
} foreign[] = {
    {HLSL, "vk dx Ray* RAY_* COMMITTED_* CANDIDATE_* HIT_KIND_* BuiltIn* Trace* *Patch *Stream Wave* Quad* "
           "*DescriptorHeap DispatchMesh SetMeshOutputCounts "
           "HitObject ReportHit IgnoreHit AcceptHitAndEndSearch CallShader Evaluate* GetAttributeAtVertex "
           "GetRenderTarget* Process*TessFactors* Interlocked* Feedback* *Node*Record* *pack_*8* *8_t4_packed dot?add* "
           "msad4 printf abort noise string tex?D* texCUBE* static_cast auto min10float* min12int* _Static_assert "
           "DispatchRays* WorldRay* ObjectRay* ObjectToWorld* WorldToObject* InstanceID InstanceIndex PrimitiveIndex "
           "GeometryIndex HitKind "
           "CheckAccessFullyMapped IDifferentiable* DifferentialPtrPair __*"},
    {GLSL, "gl_* *EXT *NV *ARB *ARM *KHR *AMD *OES *QCOM *INTEL subgroup* subroutine texture* image* sparse* atomic* "
           "coopmat* Emit*Vertex End*Primitive "
           "noise1 noise2 noise3 noise4 ftransform demote shadow?D* *pack* *Pack* *Invocation*"},
};

static const char shadertoy_names[] =
    "iResolution iTime iMouse iDate iTimeDelta iFrameRate iSampleRate iFrame iChannelTime "
    "iChannelResolution iChannel0 iChannel1 iChannel2 iChannel3";

/* Names that an engine declares for a file that includes nothing. */
static const struct {
    Engine engine;
    const char *patterns, *way_out;
} of_engines[] = {
    {ENGINE_SHADERLAB, "SurfaceOutput* _LightColor0 _SpecColor",
     "add #include \"Lighting.cginc\", and name Unity's CGIncludes with -I"},
    {ENGINE_SHADERLAB, "unity_* UNITY_* _*Time _*Params _WorldSpace*",
     "add #include \"UnityShaderVariables.cginc\", and name Unity's CGIncludes with -I"},
    {ENGINE_GODOT,
     "*UV UV2 COLOR *NORMAL VERTEX VIEW FRAGCOORD *_MATRIX *POSITION* *TEXTURE* *PIXEL_SIZE LIGHT* EYEDIR",
     "pass it to the function as a parameter"},
};

static bool matches_any(Front *front, const char *patterns, Name name)
{
    for (Name pattern; (pattern = next_name(front, &patterns));)
        if (fits_pattern(name, pattern))
            return true;
    return false;
}

static bool is_foreign(Front *front, Name name)
{
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (speaks(front, foreign[i].languages) && matches_any(front, foreign[i].patterns, name))
            return true;
    return false;
}

bool names_unknown_wave_operation(Name name)
{
    return fits_pattern(name, "Wave*") || fits_pattern(name, "subgroup*");
}

bool names_unknown_barrier(Name name)
{
    return fits_pattern(name, "*Barrier*");
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Letters to insert, delete, change or swap, whatever their case. */
static size_t edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 48 };
    size_t rows = strlen(a), columns = strlen(b), cost[LONGEST + 1][LONGEST + 1];
    if (rows > LONGEST || columns > LONGEST || rows > columns + 2 || columns > rows + 2)
        return SIZE_MAX;
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (!i || !j)
                continue;
            bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = least(cost[i - 1][j - 1] + differs, least(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

static Name nearest(Name wrong, Names candidates)
{
    Name best = NULL;
    size_t limit = least(strlen(wrong) / 3, 2) + 1;
    FOR_EACH (i, candidates) {
        size_t distance = candidates.items[i] == wrong ? SIZE_MAX : edit_distance(wrong, candidates.items[i]);
        if (distance < limit) {
            limit = distance;
            best = candidates.items[i];
        }
    }
    return best;
}

void suggest(Front *front, Name wrong, Names candidates)
{
    Name best = nearest(wrong, candidates);
    if (best)
        report_note(front->context, NULL, "did you mean '%s'?", best);
}

static Names names_in_sight(Front *front, const Path *path)
{
    Names names = {0};
    for (const Scope *scope = path->within ? path->within : front->now.scope; scope; scope = scope->parent)
        FOR_EACH (i, scope->decls)
            PUSH(front->arena, names, scope->decls.items[i]->name);
    FOR_EACH (i, front->language.names)
        PUSH(front->arena, names, front->language.names.items[i]);
    return names;
}

void fail_undeclared(Front *front, const Path *path, const char *what)
{
    if (front->now.quiet || (path->decl && path->decl->unreadable))
        give_up(front);
    bool is_known = path->decl && path->decl->kind == DECL_UNKNOWN;
    if (is_known && !path->decl->end)
        unsupported(front, path->token,
                    format_string(front->arena, "a pair, an operator or a 'let' that depends on '%s'", path->name),
                    "write it in a function template, outside the struct");
    Names names = names_in_sight(front, path);
    if (is_known || word_at(front, path->token) == W_SLANG_ONLY ||
        (is_foreign(front, path->name) && (!strcmp(what, "type") || !nearest(path->name, names))))
        unsupported(front, path->token, format_string(front->arena, "'%s'", path->name),
                    "move it to a function of its own, whose arguments need no gradient");
    for (size_t i = 0; i < COUNT_OF(of_engines); i++)
        if (of_engines[i].engine == front->dialect.engine && matches_any(front, of_engines[i].patterns, path->name) &&
            !nearest(path->name, names))
            unsupported(front, path->token,
                        format_string(front->arena, "'%s', which only the engine declares,", path->name),
                        of_engines[i].way_out);
    if (!is_foreign(front, path->name))
        note_habit(front, path->token);
    report_error(front->context, span_at(front, path->token), "undeclared %s '%s'", what, path->name);
    front->now.sees_later = true;
    const Decl *later = path->within ? NULL : lookup(front, path->name, path->token);
    if (later && later->name_at > path->token)
        report_note(front->context, span_at(front, later->name_at), "it is declared only here, further down");
    else if (speaks(front, GLSL) && is_listed(path->name, shadertoy_names))
        report_note(front->context, NULL, "Shadertoy declares that; so does -include dshade/shadertoy.h");
    else
        suggest(front, path->name, names);
    give_up(front);
}
