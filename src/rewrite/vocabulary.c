/* Takes dshade's vocabulary out of the bodies of macros that were never expanded, or whose calls were written out. */
#include "rewrite/state.h"

typedef enum Role {
    ROLE_NONE,
    ROLE_ATTRIBUTE,
    ROLE_MARK,    /* the code means the same without it */
    ROLE_BASE,    /* likewise, after a struct's colon */
    ROLE_NEEDED,  /* it has no spelling that suits every call */
    ROLE_DECLARES /* likewise, where a name follows */
} Role;

/* No compiler knows this name, so a call that dshade did not see cannot lose a gradient in silence. */
static const char UNUSABLE[] = "removed_by_dshade";

static Role role_of(const Token *token)
{
    static const char *const words[][24] = {
        [ROLE_ATTRIBUTE] = {"Differentiable",
                            "ForwardDifferentiable",
                            "BackwardDifferentiable",
                            "MaxIters",
                            "ForceUnroll",
                            "PreferRecompute",
                            "PreferCheckpoint",
                            "TreatAsDifferentiable",
                            "NoDiffThis",
                            "ForwardDerivative",
                            "BackwardDerivative",
                            "PrimalSubstitute",
                            "ForwardDerivativeOf",
                            "BackwardDerivativeOf",
                            "PrimalSubstituteOf",
                            "DerivativeOf",
                            "WriteOnce",
                            "SamplerMode",
                            "DerivativeGroupQuad",
                            "DerivativeGroupLinear",
                            "Saved"},
        [ROLE_MARK] = {"no_diff", "detach"},
        [ROLE_BASE] = {"IDifferentiable"},
        [ROLE_NEEDED] = {"fwd_diff", "bwd_diff", "__fwd_diff", "__bwd_diff", "DifferentialPair", "diffPair",
                         "Differential", "getPrimal", "getDifferential", "dzero", "dadd"},
        [ROLE_DECLARES] = {"let", "var"},
    };
    for (size_t role = 0; role < COUNT_OF(words) && token->kind == TOKEN_IDENTIFIER; role++)
        for (const char *const *word = words[role]; *word; word++)
            if (token_spells(token, *word))
                return (Role)role;
    return ROLE_NONE;
}

bool is_vocabulary(const Token *token)
{
    return role_of(token) != ROLE_NONE;
}

typedef enum Ownership { OWNER_UNKNOWN, OWNER_FILE, OWNER_DSHADE } Ownership;

/* Whether the file has taken the word for itself: as a macro, or in code that no edit touches. */
static bool is_taken(const Splicer *splicer, Map *owners, Name word)
{
    const Preprocessed *file = splicer->file;
    if (!map_number(owners, word)) {
        bool taken = map_number(&file->macro_names, word);
        for (size_t i = 0; i < file->tokens.count && !taken; i++)
            taken = file->tokens.items[i].text == word && !map_get(&splicer->edit_of_token, &file->tokens.items[i]);
        map_put_number(owners, word, taken ? OWNER_FILE : OWNER_DSHADE);
    }
    return map_number(owners, word) == OWNER_FILE;
}

static void replace(Splicer *splicer, const Token *first, const Token *last, const char *text)
{
    Span span = {first->span.source, NULL, first->span.start, last->span.end};
    add_patch(splicer, (Patch){.kind = PATCH_IN_MACRO, .span = span, .text = text});
}

/* The `]` of the attribute that `word` names, if it is alone in its brackets. */
static const Token *attribute_end(const Token *word, const Token *end)
{
    int depth = 0;
    for (const Token *token = word + 1; token < end; token++) {
        if (!depth && !token_spells(token, "("))
            return token_spells(token, "]") ? token : NULL;
        depth += token_spells(token, "(") - token_spells(token, ")");
    }
    return NULL;
}

static void remove_word(Splicer *splicer, Tokens body, const Token *word)
{
    const Token *end = body.items + body.count, *previous = word > body.items ? word - 1 : word;
    const Token *next = word + 1 < end ? word + 1 : word;
    Role role = role_of(word);
    const Token *close = role == ROLE_ATTRIBUTE && token_spells(previous, "[") ? attribute_end(word, end) : NULL;
    if (close)
        replace(splicer, previous, close, "");
    else if (role == ROLE_BASE && token_spells(next, ","))
        replace(splicer, word, next, "");
    else if (role == ROLE_BASE && (token_spells(previous, ":") || token_spells(previous, ",")))
        replace(splicer, previous, word, "");
    else if (role != ROLE_DECLARES || (next != word && next->kind == TOKEN_IDENTIFIER))
        replace(splicer, word, word, role == ROLE_MARK ? "" : UNUSABLE);
}

static bool is_pasted(Tokens body, size_t at)
{
    return (at && token_spells(&body.items[at - 1], "##")) ||
           (at + 1 < body.count && token_spells(&body.items[at + 1], "##"));
}

void patch_vocabulary(Splicer *splicer)
{
    const Preprocessed *file = splicer->file;
    Map owners = {.arena = splicer->arena};
    FOR_EACH (d, file->directives) {
        const Macro *macro = file->directives.items[d].macro;
        for (size_t i = 0; macro && i < macro->body.count; i++) {
            const Token *word = &macro->body.items[i];
            if (is_vocabulary(word) && !map_number(&macro->params, word->text) && !is_pasted(macro->body, i) &&
                !map_number(&file->glued, first_byte(word)) && !map_number(&splicer->patched, first_byte(word)) &&
                !is_taken(splicer, &owners, word->text))
                remove_word(splicer, macro->body, word);
        }
    }
}
