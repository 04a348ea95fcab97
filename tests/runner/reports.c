// Leaves dshade's reports beside the modules that they describe, for tests/reports.py.
#include "runner.h"

Report plan_report(const Test *test, const char *const *flags)
{
    static unsigned count;
    GStrvBuilder *all = g_strv_builder_new();
    if (flags)
        g_strv_builder_addv(all, (const char **)flags);
    bool is_wanted = g_getenv("KEEP_REPORTS") && !is_repeat();
    char *stem = is_wanted ? g_strdup_printf("%u-%s", ++count, test->extension) : NULL;
    if (stem)
        g_strv_builder_add_many(all, "--report-json", g_strconcat(stem, ".report.json", NULL), NULL);
    return (Report){stem, (const char *const *)g_strv_builder_end(all)};
}

void keep_beside_report(Report report, const char *module)
{
    char *bytes;
    size_t length;
    if (report.stem && (!g_file_get_contents(module, &bytes, &length, NULL) ||
                        !g_file_set_contents_full(g_strconcat(report.stem, ".", module, NULL), bytes, (gssize)length,
                                                  G_FILE_SET_CONTENTS_NONE, 0666, NULL)))
        fail("cannot copy %s", module);
}
