// Runs dshade, and holds what it says and writes to the test's expectations.
#include "runner.h"

#include <string.h>

static const char untouched[] = "dshade has not written this file\n";

// Each line with "// <- SEVERITY: word" needs such a message about that line, with the word in its cause.
static bool check_marks(const Test *test, const char *input, const char *severity, const char *messages)
{
    char *mark = g_strdup_printf("// <- %s: ", severity), **lines = g_strsplit(test->text, "\n", -1);
    bool marked = false;
    for (int i = 0; lines[i]; i++) {
        char *at = strstr(lines[i], mark);
        if (!at)
            continue;
        char *word = g_strchomp(at + strlen(mark));
        if (!matches(g_strdup_printf("^\\Q%s\\E:%d:\\d+: %s: .*\\Q%s\\E", input, i + 1, severity, word), messages))
            fail("no %s at line %d has '%s'; dshade says:\n%s", severity, i + 1, word, messages);
        marked = true;
    }
    return marked;
}

static void check_messages(const Test *test, const char *input, Outcome outcome)
{
    double status = strstr(test->text, "// <- error") ? 1 : 0;
    directive_numbers(test, "exit", &status, 1);
    if (outcome.status != status)
        fail("dshade exited with %d, not %g:\n%s", outcome.status, status, outcome.err);
    if (matches("Sanitizer|runtime error:", outcome.err))
        fail("%s", outcome.err);

    check_marks(test, input, "error", outcome.err);
    bool warns = check_marks(test, input, "warning", outcome.err);
    for (char **text = directives(test, "stderr"); *text; text++)
        if (!strstr(outcome.err, *text))
            fail("dshade does not say '%s', but:\n%s", *text, outcome.err);
    bool tells_of_tape = has_directive(test, "tape") && !strstr(outcome.err, "warning: ");
    if (!outcome.status && *outcome.err && !warns && !tells_of_tape && !has_directive(test, "stderr"))
        fail("the test expects no message, but dshade says:\n%s", outcome.err);
}

static void check_output(const Test *test, const char *output, int status)
{
    if (status && strcmp(output, untouched) != 0)
        fail("a failed run touched the output file");
    if (!status && !strcmp(output, untouched))
        fail("dshade wrote no output");
    for (char **text = directives(test, "contains"); *text; text++)
        if (!strstr(output, *text))
            fail("the output lacks '%s'", *text);
    for (char **text = directives(test, "lacks"); *text; text++)
        if (strstr(output, *text))
            fail("the output contains '%s'", *text);
}

const char *transpile(const Test *test, const char *source, const char *const *more_flags)
{
    const char *input = write_file(test->input, source);
    const char *output = write_file(g_strconcat(test->name, ".out.", test->extension, NULL), untouched);
    Outcome outcome = run_dshade(test, more_flags, input, output);
    check_messages(test, input, outcome);
    check_output(test, read_file(output), outcome.status);
    return output;
}
