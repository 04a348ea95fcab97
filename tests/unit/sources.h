// For tests that preprocess text, and files in a folder of their own. Check runs each test in its own process.
#ifndef DSHADE_TESTS_SOURCES_H
#define DSHADE_TESTS_SOURCES_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diagnostic.h"
#include "pp/lex.h"
#include "pp/preprocess.h"
#include "unit.h"

static Allowance memory;
static Context *context;
static PreprocessOptions options;
static VEC(const char *) made;

static inline void run_out(void *data, bool past_limit)
{
    (void)data;
    (void)past_limit;
    ck_abort_msg("out of memory");
}

static inline void set_up(void)
{
    memory = (Allowance){SIZE_MAX / 2, .run_out = run_out};
    context = context_create(arena_create(&memory));
    options = (PreprocessOptions){.dialect = {LANGUAGE_HLSL, .version = 2021}};
    made.count = made.capacity = 0;
}

static inline void tear_down(void)
{
    while (made.count)
        remove(made.items[--made.count]);
    arena_destroy(context->arena);
}

static inline TCase *add_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 60);
    suite_add_tcase(suite, tests);
    return tests;
}

// With no text, a folder.
static inline void save(const char *path, const char *text)
{
    if (!made.count) {
        char folder[] = "/tmp/dshade-test-XXXXXX";
        ck_assert(mkdtemp(folder) && !chdir(folder));
        PUSH(context->arena, made, intern(context, folder));
    }
    PUSH(context->arena, made, path);
    if (!text) {
        ck_assert(!mkdir(path, 0700));
        return;
    }
    FILE *file = fopen(path, "wb");
    ck_assert(file && fputs(text, file) >= 0 && !fclose(file));
}

static inline void define(const char *text)
{
    PUSH(context->arena, options.macros, (MacroOption){true, text});
}

static inline Preprocessed *read_text(const char *text)
{
    return preprocess(context, "main.hlsl", text, strlen(text), &options);
}

static inline const char *messages(void)
{
    Text text = render_messages(context->arena, messages_to_show(context), false);
    return text_string(&text);
}

static inline const char *spaced(Tokens tokens)
{
    Text text = {.arena = context->arena};
    FOR_EACH (i, tokens)
        if (tokens.items[i].kind != TOKEN_END)
            text_format(&text, "%s%s", text.length ? " " : "", tokens.items[i].text);
    return text_string(&text);
}

// What valid `text` preprocesses to, with one space between tokens.
static inline const char *tokens_of(const char *text)
{
    Tokens tokens = read_text(text)->tokens;
    ck_assert_str_eq(messages(), "");
    return spaced(tokens);
}

static inline void assert_holds(const char *text, const char *part)
{
    ck_assert_msg(strstr(text, part), "no '%s' in:\n%.3000s", part, text);
}

#endif
