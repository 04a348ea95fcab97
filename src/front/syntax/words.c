/* One pass over all tokens gives each its Word and each bracket its partner. */
#include <string.h>

#include "front/reader.h"
#include "pp/lex.h"

/* clang-format off */
static const struct {
    Word word;
    unsigned languages;
    const char *spellings;
} words[] = {
    {W_PAREN, BOTH, "("}, {W_BRACKET, BOTH, "["}, {W_BRACE, BOTH, "{"},
    {W_CLOSE_PAREN, BOTH, ")"}, {W_CLOSE_BRACKET, BOTH, "]"}, {W_CLOSE_BRACE, BOTH, "}"},
    {W_SEMICOLON, BOTH, ";"}, {W_COLON, BOTH, ":"}, {W_SCOPE, BOTH, "::"}, {W_DOT, BOTH, "."}, {W_QUESTION, BOTH, "?"},
    {W_ARROW, HLSL, "->"},
    {W_NOT, BOTH, "!"}, {W_TILDE, BOTH, "~"}, {W_INCREMENT, BOTH, "++"}, {W_DECREMENT, BOTH, "--"},
    {W_COMMA, BOTH, ","}, {W_OR, BOTH, "||"}, {W_XOR, GLSL, "^^"}, {W_AND, BOTH, "&&"},
    {W_EQUAL, BOTH, "=="}, {W_NOT_EQUAL, BOTH, "!="}, {W_LESS, BOTH, "<"}, {W_LESS_EQUAL, BOTH, "<="},
    {W_GREATER, BOTH, ">"}, {W_GREATER_EQUAL, BOTH, ">="},
    {W_BAR, BOTH, "|"}, {W_CARET, BOTH, "^"}, {W_AMPERSAND, BOTH, "&"}, {W_SHIFT_LEFT, BOTH, "<<"},
    {W_SHIFT_RIGHT, BOTH, ">>"}, {W_PLUS, BOTH, "+"}, {W_MINUS, BOTH, "-"}, {W_STAR, BOTH, "*"}, {W_SLASH, BOTH, "/"},
    {W_PERCENT, BOTH, "%"},
    {W_BAR_ASSIGN, BOTH, "|="}, {W_CARET_ASSIGN, BOTH, "^="}, {W_AMPERSAND_ASSIGN, BOTH, "&="},
    {W_SHIFT_LEFT_ASSIGN, BOTH, "<<="}, {W_SHIFT_RIGHT_ASSIGN, BOTH, ">>="}, {W_PLUS_ASSIGN, BOTH, "+="},
    {W_MINUS_ASSIGN, BOTH, "-="}, {W_STAR_ASSIGN, BOTH, "*="}, {W_SLASH_ASSIGN, BOTH, "/="},
    {W_PERCENT_ASSIGN, BOTH, "%="}, {W_ASSIGN, BOTH, "="},

    {W_IF, BOTH, "if"}, {W_ELSE, BOTH, "else"}, {W_FOR, BOTH, "for"}, {W_WHILE, BOTH, "while"}, {W_DO, BOTH, "do"},
    {W_SWITCH, BOTH, "switch"}, {W_CASE, BOTH, "case"}, {W_DEFAULT, BOTH, "default"}, {W_BREAK, BOTH, "break"},
    {W_CONTINUE, BOTH, "continue"}, {W_RETURN, BOTH, "return"}, {W_DISCARD, BOTH, "discard"},
    {W_TRUE, BOTH, "true"}, {W_FALSE, BOTH, "false"},

    {W_STRUCT, BOTH, "struct"}, {W_STRUCT, HLSL, "class"}, {W_ENUM, HLSL, "enum"}, {W_INTERFACE, HLSL, "interface"},
    {W_NAMESPACE, HLSL, "namespace"}, {W_USING, HLSL, "using"}, {W_TYPEDEF, HLSL, "typedef"},
    {W_TEMPLATE, HLSL, "template"}, {W_TYPENAME, HLSL, "typename"}, {W_OPERATOR, HLSL, "operator"},
    {W_CBUFFER, HLSL, "cbuffer tbuffer"}, {W_PRECISION, GLSL, "precision"}, {W_THIS, HLSL, "this"},
    {W_SIZEOF, HLSL, "sizeof"}, {W_UNSIGNED, HLSL, "unsigned"}, {W_VECTOR, HLSL, "vector"}, {W_MATRIX, HLSL, "matrix"},
    {W_CONSTANT_BUFFER, HLSL, "ConstantBuffer TextureBuffer"},
    {W_UNROLL, BOTH, "unroll"}, {W_LOOP, BOTH, "loop dont_unroll"}, {W_CONSTANT_ID, BOTH, "constant_id"},
    {W_BUFFER_REFERENCE, GLSL, "buffer_reference"}, {W_WHERE, HLSL, "where"},

    {W_IDLE_QUALIFIER, BOTH, "precise volatile centroid sample noperspective"},
    {W_IDLE_QUALIFIER, HLSL, "inline export extern shared row_major column_major snorm unorm linear nointerpolation "
                             "globallycoherent point line lineadj triangle triangleadj vertices indices primitives "
                             "payload"},
    {W_IDLE_QUALIFIER, GLSL, "global instance"}, /* Godot's */
    {W_IDLE_QUALIFIER, GLSL, "highp mediump lowp flat smooth patch invariant coherent restrict writeonly nonuniformEXT "
                             "devicecoherent queuefamilycoherent workgroupcoherent subgroupcoherent nonprivate "
                             "perprimitiveEXT pervertexEXT"},
    {W_LAYOUT, GLSL, "layout"}, {W_CONST, BOTH, "const"}, {W_STATIC, HLSL, "static"},
    {W_IN, BOTH, "in"}, {W_IN, GLSL, "attribute"}, {W_OUT, BOTH, "out"}, {W_INOUT, BOTH, "inout"},
    {W_UNIFORM, BOTH, "uniform"},
    {W_VARYING, GLSL, "varying rayPayloadEXT rayPayloadInEXT hitAttributeEXT callableDataEXT callableDataInEXT"},
    {W_BUFFER, GLSL, "buffer"}, {W_SHARED, HLSL, "groupshared"}, {W_SHARED, GLSL, "shared taskPayloadSharedEXT"},
    {W_READONLY, GLSL, "readonly"}, {W_NO_DIFF, BOTH, "no_diff"},
    {W_MODIFIER, HLSL, "public internal private override dyn __constref"},

    {W_FWD_DIFF, BOTH, "fwd_diff __fwd_diff"}, {W_BWD_DIFF, BOTH, "bwd_diff __bwd_diff"},
    {W_PAIR, BOTH, "DifferentialPair"}, {W_DIFF_PAIR, BOTH, "diffPair"}, {W_DIFFERENTIAL, BOTH, "Differential"},
    {W_DZERO, BOTH, "dzero"}, {W_DADD, BOTH, "dadd"}, {W_LET, BOTH, "let var"}, {W_DETACH, BOTH, "detach"},
    {W_GET_PRIMAL, BOTH, "getPrimal"}, {W_GET_DIFFERENTIAL, BOTH, "getDifferential"},
    {W_IDIFFERENTIABLE, BOTH, "IDifferentiable"},
    {W_THIS_TYPE, HLSL, "This"}, {W_ARRAY, HLSL, "Array"}, {W_CREATE_OBJECT, HLSL, "createDynamicObject"},
    {W_TUPLE, HLSL, "Tuple"}, {W_MAKE_TUPLE, HLSL, "makeTuple"}, {W_UNUSED, HLSL, "unused"}, {W_APPLY, HLSL, "__apply"},
    {W_SLANG_ONLY, HLSL, "Optional Ptr ParameterBlock CoopVec DescriptorHandle Atomic __target_switch __intrinsic_asm "
                         "spirv_asm reinterpret bit_cast __AttributeUsage"},
    {W_FOR_TARGET, HLSL, "__glsl_extension __glsl_version __spirv_version __cuda_sm_version __target_intrinsic "
                         "__specialized_for_target"},
    {W_UPDATE_DIFF, HLSL, "updateDiff"}, {W_PROPERTY, HLSL, "property"}, {W_INIT, HLSL, "__init"},
    {W_SUBSCRIPT, HLSL, "__subscript"}, {W_GENERIC, HLSL, "__generic"}, {W_FUNC_EXTENSION, HLSL, "__func_extension"},
    {W_EXTENSION, HLSL, "extension"}, {W_TYPEALIAS, HLSL, "typealias"}, {W_ASSOCIATED_TYPE, HLSL, "associatedtype"},
    {W_IMPORT, HLSL, "import __include"},
    {W_DIFFERENTIABLE, BOTH, "Differentiable BackwardDifferentiable"},
    {W_FORWARD_DIFFERENTIABLE, BOTH, "ForwardDifferentiable"},
    {W_MAX_ITERS, BOTH, "MaxIters"}, {W_FORCE_UNROLL, BOTH, "ForceUnroll"},
    {W_PREFER_RECOMPUTE, BOTH, "PreferRecompute"}, {W_PREFER_CHECKPOINT, BOTH, "PreferCheckpoint"},
    {W_TREAT_AS_DIFFERENTIABLE, BOTH, "TreatAsDifferentiable"}, {W_NO_DIFF_THIS, BOTH, "NoDiffThis"},
    {W_MUTATING, HLSL, "mutating"}, {W_ANY_VALUE_SIZE, HLSL, "anyValueSize"},
    {W_DERIVATIVE_MEMBER, HLSL, "DerivativeMember"}, {W_IDLE_ATTRIBUTE, HLSL, "ForceInline nonmutating"},
    {W_KERNEL_ATTRIBUTE, BOTH, "DerivativeOf Saved WriteOnce SamplerMode DerivativeGroupQuad DerivativeGroupLinear"},
    {W_EDGES, BOTH, "Edges"},
    {W_FORWARD_RULE, BOTH, "ForwardDerivative"}, {W_FORWARD_RULE_OF, BOTH, "ForwardDerivativeOf"},
    {W_BACKWARD_RULE, BOTH, "BackwardDerivative"}, {W_BACKWARD_RULE_OF, BOTH, "BackwardDerivativeOf"},
    {W_SUBSTITUTE, BOTH, "PrimalSubstitute"}, {W_SUBSTITUTE_OF, BOTH, "PrimalSubstituteOf"},
};
/* clang-format on */

bool speaks(const Front *front, unsigned languages)
{
    return languages & (front->hlsl ? HLSL : GLSL);
}

bool is_differential_word(Word word)
{
    return word >= W_DIFFERENTIAL && word <= W_DADD;
}

Name next_name(Front *front, const char **list)
{
    const char *start = *list + strspn(*list, " ");
    size_t length = strcspn(start, " ");
    *list = start + length;
    return length ? intern_bytes(front->context, start, length) : NULL;
}

static void note_name(Front *front, Name name)
{
    if (map_number(&front->module->used_names, name))
        return;
    map_put_number(&front->module->used_names, name, 1);
    if (strstr(name, DIFFERENTIAL_SUFFIX))
        map_put_number(&front->asked.watched, name, 1);
}

static Word classify(Front *front, const Map *known, const Token *token)
{
    switch (token->kind) {
    case TOKEN_END: return W_END;
    case TOKEN_NUMBER: return W_NUMBER;
    case TOKEN_STRING: return W_STRING;
    case TOKEN_IDENTIFIER: note_name(front, token->text); break;
    default: break;
    }
    Word word = (Word)map_number(known, token->text);
    return word ? word : token->kind == TOKEN_IDENTIFIER ? W_NAME : W_OTHER;
}

/* A bracket that is left open ends with the braces around it, so that a fault stays in its own function. */
static void match_brackets(Front *front)
{
    VEC(uint32_t) open = {0};
    for (uint32_t at = 0; at < front->count; at++) {
        Word word = front->words[at];
        front->partner[at] = at;
        while (word == W_END && open.count)
            front->partner[open.items[--open.count]] = at - 1;
        if (word >= W_PAREN && word <= W_BRACE)
            PUSH(front->arena, open, at);
        while (word == W_CLOSE_BRACE && open.count && front->words[LAST(open)] != W_BRACE)
            front->partner[open.items[--open.count]] = at - 1;
        if (word >= W_CLOSE_PAREN && word <= W_CLOSE_BRACE && open.count &&
            front->words[LAST(open)] == word - (W_CLOSE_PAREN - W_PAREN)) {
            front->partner[at] = open.items[--open.count];
            front->partner[front->partner[at]] = at;
        }
    }
}

static void lex_flags(Front *front, Strings flags)
{
    FOR_EACH (i, flags) {
        map_put_number(&front->flag_starts, flags.items[i], front->end + 1 + front->flag_tokens.count);
        Tokens tokens = lex_string(front->context, flags.items[i]);
        FOR_EACH (j, tokens)
            PUSH(front->arena, front->flag_tokens, tokens.items[j]);
        PUSH(front->arena, front->flag_tokens, (Token){.text = "", .kind = TOKEN_END});
    }
}

void classify_tokens(Front *front, const Preprocessed *file)
{
    Map known = {.arena = front->arena};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *list = words[i].spellings;
        for (Name name; speaks(front, words[i].languages) && (name = next_name(front, &list));)
            map_put_number(&known, name, words[i].word);
    }
    front->tokens = file->tokens.items;
    front->end = (uint32_t)file->tokens.count - 1;
    lex_flags(front, front->options->forward);
    lex_flags(front, front->options->backward);
    lex_flags(front, front->options->checked);
    lex_flags(front, front->options->no_diff);
    lex_flags(front, front->options->with_edges);
    front->count = front->end + 1 + (uint32_t)front->flag_tokens.count;
    front->words = NEW_ARRAY(front->arena, uint8_t, front->count);
    front->partner = NEW_ARRAY(front->arena, uint32_t, front->count);
    for (uint32_t at = 0; at < front->count; at++) {
        const Token *token = at <= front->end ? &front->tokens[at] : &front->flag_tokens.items[at - front->end - 1];
        front->words[at] = (uint8_t)classify(front, &known, token);
    }
    match_brackets(front);
    FOR_EACH (i, file->symbols)
        if (!map_number(&front->module->used_names, file->symbols.items[i]->name))
            map_put_number(&front->module->used_names, file->symbols.items[i]->name, ONLY_A_MACRO);
}
