// For tests that read text into IR.
#ifndef DSHADE_TESTS_MODULES_H
#define DSHADE_TESTS_MODULES_H

#include "front/front.h"
#include "ir/validate.h"
#include "sources.h"

static FrontOptions flags;

// Text that starts with #version is GLSL. What keeps a requested function from having a body counts as a message.
static inline Module *read_source(const char *text)
{
    if (!strncmp(text, "#version", strlen("#version")))
        options.dialect = (Dialect){.language = LANGUAGE_GLSL};
    Module *module = read_module(context, read_text(text), &flags, &(Functions){0})->module;
    flags = (FrontOptions){0};
    FOR_EACH (i, module->requested) {
        const Function *primal = module->requested.items[i]->primal;
        FOR_EACH (j, primal->unread.reasons)
            PUSH(context->arena, context->diagnostics, primal->unread.reasons.items[j]);
        if (primal->body)
            ck_assert_pstr_eq(find_fault(module, primal), NULL);
    }
    return module;
}

static inline Module *read_for(const char *name, const char *text)
{
    PUSH(context->arena, flags.forward, name);
    return read_source(text);
}

// All messages so far, without their places.
static inline const char *said(void)
{
    Text text = {.arena = context->arena};
    FOR_EACH (i, context->diagnostics)
        text_format(&text, "%s%s", i ? " | " : "", context->diagnostics.items[i]->message);
    return text_string(&text);
}

static inline uint32_t next_random(uint32_t *state, uint32_t count)
{
    *state = *state * 1664525U + 1013904223U;
    return (*state >> 8) % count;
}

static inline const char *repeated(const char *text, int times)
{
    Text all = {.arena = context->arena};
    while (times--)
        text_add(&all, text);
    return text_string(&all);
}

#endif
