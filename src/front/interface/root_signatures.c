/* Finds the twins that a [RootSignature] lacks. Its language is read only as far as its UAVs. */
#include <stdlib.h>
#include <string.h>

#include "front/interface/bindings.h"
#include "front/interface/kernels.h"

/* The strings between two tokens, joined, in lower case and without spaces. */
static const char *signature_text(Front *front, TokenRange range)
{
    Text text = {.arena = front->arena};
    for (uint32_t at = range.first; at < range.end; at++)
        for (const char *letter = lower_case(front, text_at(front, at)); *letter; letter++)
            if (*letter == '\\' && letter[1])
                letter++;
            else if (!strchr("\" \t", *letter))
                text_append(&text, letter, 1);
    return text_string(&text);
}

/* What follows `key` in the clause that starts at `clause`; NULL if it is not there. */
static const char *value_in(const char *clause, const char *key)
{
    const char *found = strstr(clause, key);
    return found && found < clause + strcspn(clause, ")") ? found + strlen(key) : NULL;
}

static bool covers(const char *clause, Register place)
{
    const char *first = value_in(clause, "(u") ? value_in(clause, "(u") : value_in(clause, ",u");
    const char *space = value_in(clause, "space="), *count = value_in(clause, "numdescriptors=");
    int64_t before = first ? place.number - strtoll(first, NULL, 10) : -1;
    return (space ? strtoll(space, NULL, 10) : 0) == place.space && before >= 0 &&
           (count ? *count == 'u' || before < strtoll(count, NULL, 10) : !before);
}

static bool is_in_table(const char *signature, const char *clause)
{
    int depth = 0;
    for (; signature < clause; signature++)
        depth += (*signature == '(') - (*signature == ')');
    return depth;
}

static const char *clause_for(const char *signature, Register place)
{
    for (const char *clause = signature; (clause = strstr(clause, "uav(")); clause++)
        if (covers(clause, place))
            return clause;
    return NULL;
}

static void read_root_signature(Front *front, uint32_t open)
{
    const char *text = signature_text(front, (TokenRange){open + 1, front->partner[open]});
    RootSignature signature = {front->partner[open], .needs_comma = *text && text[strlen(text) - 1] != ','};
    FOR_EACH (i, front->map->twins) {
        const Twin *twin = front->map->twins.items[i]->twin;
        Binding *binding = (Binding *)twin->global->memory->binding;
        if (!binding || binding->in_direct3d.number == UNSAID)
            continue;
        const char *clause = binding->in_direct3d.bank != 'u' ? NULL : clause_for(text, binding->in_direct3d);
        if (clause)
            binding->is_in_root |= !is_in_table(text, clause);
        else
            PUSH(front->arena, signature.missing, twin);
    }
    PUSH(front->arena, front->map->root_signatures, signature);
}

void read_root_signatures(Front *front)
{
    FOR_EACH (i, front->functions) {
        uint32_t at = find_in_any_case(front, head_of(front->functions.items[i]), "RootSignature");
        if (at != NO_TOKEN && word_at(front, at + 1) == W_PAREN && front->hlsl)
            read_root_signature(front, at + 1);
    }
}
