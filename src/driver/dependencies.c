#include "driver/dependencies.h"

#include <string.h>

#include "base/diagnostic.h"
#include "base/disk.h"

static void add_for_make(Context *context, Text *rule, const char *path)
{
    if (strpbrk(path, "\t\n\r;=|\\"))
        report_error(context, NULL,
                     "make has no way to spell '%s'; a name in a dependency file cannot hold a tab, a line break or "
                     "any of ; = | \\",
                     path);
    size_t root = path_root_length(path); /* make knows a drive's colon, and takes no backslash before it */
    text_append(rule, path, root);
    for (path += root; *path; path++)
        text_format(rule, "%s%c", strchr(" #:", *path) ? "\\" : *path == '$' ? "$" : "", *path);
}

Text dependency_rule(Context *context, const Options *options, Strings includes)
{
    Text rule = {.arena = context->arena};
    FOR_EACH (i, options->dependency_targets)
        text_format(&rule, "%s%s", i ? " " : "", options->dependency_targets.items[i]);
    if (!options->dependency_targets.count)
        add_for_make(context, &rule, options->output);
    text_add(&rule, options->input ? ": " : ":");
    if (options->input)
        add_for_make(context, &rule, options->input);
    FOR_EACH (i, includes) {
        text_add(&rule, " \\\n  ");
        add_for_make(context, &rule, includes.items[i]);
    }
    text_add(&rule, "\n");
    return rule;
}
