// dshade.h, as a host uses it. tests/library/run supplies a locale, and runs this.
#include <dirent.h>
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../unit/unit.h"
#include "driver/dshade.h"

#define COMPILE(source, ...) compile(source, (const char *[]){__VA_ARGS__, NULL})
#define assert_holds(text, part) ck_assert_msg((text) && strstr(text, part), "no '%s' in:\n%.2000s", part, text)
#define OUTPUT dshade_result(job, DSHADE_OUTPUT, NULL)
#define MESSAGES dshade_result(job, DSHADE_MESSAGES, NULL)

static const char function[] = "float f(float x) { return sin(1.25 * x) * 0.1; }\n";
static const char kernel[] = "#include <dshade/activations.h>\n"
                             "StructuredBuffer<float> x; RWStructuredBuffer<float> y;\n"
                             "[numthreads(8, 1, 1)] void main(uint3 id : sv_dispatchthreadid)\n"
                             "{ y[id.x] = silu(x[id.x]) * 1.1; }\n";

static dshade_job *job;

static void set_up(void)
{
    job = dshade_create();
}

static void tear_down(void)
{
    dshade_destroy(job);
}

static dshade_status compile(const char *source, const char *const *arguments)
{
    size_t count = 0;
    while (arguments[count])
        count++;
    dshade_set_source(job, source, source ? strlen(source) : 0);
    return dshade_compile(job, count, arguments);
}

typedef struct File {
    const char *path, *text; // with no text, it cannot be read
    int reads;
} File;

static dshade_reading read_from(void *data, const char *path, const char **text, size_t *length)
{
    for (File *file = data; file->path; file++) {
        if (strcmp(file->path, path) != 0)
            continue;
        file->reads++;
        *text = file->text;
        *length = *text ? strlen(*text) : 0;
        return *text ? DSHADE_READ : DSHADE_UNREADABLE;
    }
    return DSHADE_NO_SUCH_FILE;
}

START_TEST(gives_each_part_that_was_asked_for)
{
    ck_assert_int_eq(COMPILE(function, "--bwd", "f", "a.hlsl"), DSHADE_DONE);
    assert_holds(OUTPUT, "float f_bwd(");
    ck_assert_str_eq(MESSAGES, "");
    for (dshade_part part = DSHADE_REPORT_JSON; part <= DSHADE_IR + 1; part++)
        ck_assert_ptr_null(dshade_result(job, part, NULL));

    ck_assert_int_eq(
        COMPILE(function, "--bwd=f", "--check=f", "--report", "--dump-ir", "-MD", "a.hlsl", "-o", "no/b.hlsl"),
        DSHADE_DONE);
    assert_holds(dshade_result(job, DSHADE_REPORT, NULL), "stores 0 bytes");
    assert_holds(dshade_result(job, DSHADE_VERDICTS, NULL), "agree");
    assert_holds(dshade_result(job, DSHADE_IR, NULL), " = COS ");
    ck_assert_str_eq(dshade_result(job, DSHADE_DEPENDENCIES, NULL), "no/b.hlsl: a.hlsl\n");
    ck_assert_str_eq(dshade_result_path(job, DSHADE_DEPENDENCIES), "no/b.d");

    size_t length;
    ck_assert_int_eq(COMPILE(kernel, "--bwd=main", "--report-json=r", "a.hlsl", "-o", "no/a.spv"), DSHADE_DONE);
    ck_assert_uint_eq(*(const uint32_t *)dshade_result(job, DSHADE_OUTPUT, &length), 0x07230203);
    ck_assert(length > 1000 && length % 4 == 0);
    assert_holds(dshade_result(job, DSHADE_REPORT_JSON, NULL), "\"d_x\"");
    ck_assert_ptr_null(dshade_include_at(job, 0));
}
END_TEST

START_TEST(takes_its_own_output_and_text_with_no_nul)
{
    ck_assert_int_eq(COMPILE(function, "--fwd", "f", "a.hlsl"), DSHADE_DONE);
    ck_assert_int_eq(COMPILE(OUTPUT, "--bwd", "f_fwd", "a.hlsl"), DSHADE_DONE);
    assert_holds(OUTPUT, "f_fwd_bwd(");
    dshade_set_source(job, "int a;#error", 6);
    ck_assert_int_eq(dshade_compile(job, 1, (const char *[]){"-xhlsl"}), DSHADE_DONE);
    ck_assert_str_eq(OUTPUT, "int a;");
}
END_TEST

START_TEST(tells_a_wrong_call)
{
    ck_assert_int_eq(dshade_compile(job, 0, NULL), DSHADE_WRONG_CALL);
    ck_assert_int_eq(dshade_compile(job, 2, (const char *[]){"a.hlsl", "--bwd"}), DSHADE_WRONG_CALL);
    const dshade_diagnostic *error = dshade_diagnostic_at(job, 0);
    ck_assert_str_eq(error->message, "expected NAME after --bwd");
    ck_assert(error->severity == DSHADE_ERROR && !error->file && !error->line && !dshade_diagnostic_at(job, 1));
    ck_assert_ptr_null(OUTPUT);
}
END_TEST

START_TEST(searches_the_readers_files)
{
    File files[] = {{"src/a.comp",
                     "#version 450\n#include \"../lib/./b.h\"\n#include <c.h>\n"
                     "#if __has_include(\"/dev/null\")\n#error the disk\n#endif\n"
                     "#ifdef GL_EXT_shader_atomic_float\nvoid main() { float y = G; }\n#endif\n",
                     0},
                    {"lib/b.h", "#pragma once\nconst float once = 2.0;\n", 0},
                    {"/include/c.h", "#include \"lib\\b.h\"\n#define G once\n", 0},
                    {0}};
    dshade_set_reader(job, read_from, files);
    ck_assert_int_eq(COMPILE(NULL, "-I/include/", "-I.", "src/a.comp", "-S"), DSHADE_DONE);
    ck_assert_str_eq(dshade_include_at(job, 0), "lib/b.h");
    ck_assert_str_eq(dshade_include_at(job, 1), "/include/c.h");
    ck_assert_ptr_null(dshade_include_at(job, 2));
    for (const File *file = files; file->path; file++)
        ck_assert_int_eq(file->reads, 1);

    files[1].text = NULL;
    ck_assert_int_eq(COMPILE(NULL, "src/a.comp"), DSHADE_WRONG_INPUT);
    assert_holds(MESSAGES, "src/a.comp:2:1: error: cannot read 'lib/b.h'");
    ck_assert_int_eq(COMPILE(kernel, "--bwd=main", "a.hlsl"), DSHADE_DONE);
}
END_TEST

START_TEST(gives_each_message_as_a_record)
{
    File files[] = {{"b.h", "#define CALL missing(x)\nfloat f(float x) { return CALL; }\n", 0}, {0}};
    dshade_set_reader(job, read_from, files);
    ck_assert_int_eq(COMPILE("\n#include \"b.h\"\n", "--bwd", "f", "a.hlsl"), DSHADE_WRONG_INPUT);
    const dshade_diagnostic *record = dshade_diagnostic_at(job, 0);
    ck_assert(record->severity == DSHADE_ERROR && !strcmp(record->file, "b.h") && record->line == 2 &&
              record->column == 27);
    assert_holds(record->message, "'missing'");
    ck_assert_str_eq(dshade_diagnostic_at(job, 1)->message, "expanded from macro 'CALL'");
    record = dshade_diagnostic_at(job, 2);
    ck_assert(record->severity == DSHADE_NOTE && !strcmp(record->file, "a.hlsl") && record->line == 2);
    assert_holds(MESSAGES, "a.hlsl:2:1: note: in the file included here\n");
    ck_assert_str_eq(dshade_include_at(job, 0), "b.h");
    ck_assert_ptr_null(OUTPUT);
}
END_TEST

static void count_guards(void *data, const char *last_words)
{
    int *calls = data;
    ck_assert((last_words && strstr(last_words, "glslang crashed")) == (*calls % 2 == 0));
    ++*calls;
}

START_TEST(gives_glslang_hlsl_only_under_a_guard)
{
    const char *crashing = "RWByteAddressBuffer b; [numthreads(1, 1, 1)] void main() { b.Store2(0); }";
    ck_assert_int_eq(COMPILE(crashing, "a.hlsl", "-S"), DSHADE_WRONG_INPUT);
    assert_holds(MESSAGES, "dshade_set_guard");
    int calls = 0;
    dshade_set_guard(job, count_guards, &calls);
    const char *counting = "RWStructuredBuffer<int> y; [numthreads(1, 1, 1)] void main() { static int n; y[0] = n++; }";
    ck_assert_int_eq(COMPILE(counting, "a.hlsl", "-S"), DSHADE_DONE);
    assert_holds(OUTPUT, "Glslang");
    ck_assert_int_eq(calls, 2);
}
END_TEST

START_TEST(reports_many_entry_points_in_the_memory_of_one)
{
    enum { ENTRIES = 200 };
    static char source[64 * ENTRIES];
    for (int i = 0, length = 0; i < ENTRIES; i++)
        length += sprintf(source + length, "[numthreads(1, 1, 1)] void k%d() {}\n", i);
    dshade_set_memory_limit(job, 16 << 20);
    ck_assert_int_eq(COMPILE(source, "--report-json=r", "a.hlsl"), DSHADE_DONE);
    assert_holds(dshade_result(job, DSHADE_REPORT_JSON, NULL), "\"k199\"");
}
END_TEST

static void *differentiate_a_chain(void *status)
{
    enum { CALLS = 990 };
    static char source[64 * CALLS];
    int length = sprintf(source, "float g0(float x) { return 0.5 * x; }\n");
    for (int i = 1; i <= CALLS; i++)
        length += sprintf(source + length, "float g%d(float x) { return g%d(x) * x; }\n", i, i - 1);
    *(dshade_status *)status = COMPILE(source, "--bwd", "g990", "a.hlsl");
    return NULL;
}

START_TEST(needs_little_stack)
{
    pthread_attr_t attributes;
    pthread_t thread;
    dshade_status status;
    ck_assert(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, 256 << 10));
    ck_assert(!pthread_create(&thread, &attributes, differentiate_a_chain, &status) && !pthread_join(thread, NULL));
    ck_assert_int_eq(status, DSHADE_DONE);
    assert_holds(OUTPUT, "g990_bwd(");
}
END_TEST

static char *all_that_holds_numbers(void)
{
    static char text[1 << 16];
    ck_assert_int_eq(COMPILE(function, "--bwd=f", "--check=f", "--at=0.5", "A.HLSLI", "-o", "b.hlsl"), DSHADE_DONE);
    int length = sprintf(text, "%s%s", OUTPUT, dshade_result(job, DSHADE_VERDICTS, NULL));
    ck_assert_int_eq(COMPILE(kernel, "--bwd=main", "a.hlsl", "-S"), DSHADE_DONE);
    length += snprintf(text + length, sizeof text / 2, "%s", OUTPUT);
    ck_assert_int_eq(COMPILE("#version 450\nvoid main() { gl_FragDepth = 1.1e-30 / 3.0; }", "a.frag", "-S"),
                     DSHADE_DONE);
    sprintf(text + length, "%s", OUTPUT);
    return strdup(text);
}

// Turkish has a decimal comma, and its capital of 'i' is not 'I'. The second run is on the caller's own thread.
START_TEST(minds_neither_locale_nor_rounding)
{
    char *plain = all_that_holds_numbers();
    ck_assert_msg(setlocale(LC_ALL, "tr_TR.ISO-8859-9"), "there is no Turkish locale; tests/library/run makes one");
    fesetround(FE_DOWNWARD);
    dshade_set_stack_size(job, _i ? SIZE_MAX : 0);
    char *turkish = all_that_holds_numbers();
    ck_assert(!strcmp(plain, turkish));
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    ck_assert_int_eq(fegetround(), FE_DOWNWARD);
    setlocale(LC_ALL, "C");
    free(plain);
    free(turkish);
}
END_TEST

// The link wraps the two functions that arenas use, to count their blocks and to make one fail.
// NOLINTBEGIN(bugprone-reserved-identifier)
enum { MOST_BLOCKS = 4096 };
static void *blocks[MOST_BLOCKS];
static size_t block_count, callocs_left = SIZE_MAX;
static bool counts_blocks;

void *__real_calloc(size_t count, size_t size);
void __real_free(void *block);

void *__wrap_calloc(size_t count, size_t size)
{
    if (!counts_blocks)
        return __real_calloc(count, size);
    if (!callocs_left || block_count == MOST_BLOCKS)
        return NULL;
    callocs_left--;
    return blocks[block_count++] = __real_calloc(count, size);
}

void __wrap_free(void *block)
{
    for (size_t i = 0; i < block_count; i++)
        if (blocks[i] == block)
            blocks[i] = blocks[--block_count];
    __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier)

static int open_files(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    ck_assert_ptr_nonnull(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

// The included file is large, so that memory runs out while it is open too.
static bool compiles_or_says(size_t limit, size_t callocs, const char *cause)
{
    int files = open_files();
    job = dshade_create();
    dshade_set_memory_limit(job, limit);
    callocs_left = callocs;
    counts_blocks = true;
    dshade_status status = COMPILE(kernel, "-include", "large.h", "--bwd=main", "--report-json=r", "a.hlsl", "-S");
    counts_blocks = false;
    if (status != DSHADE_DONE) {
        ck_assert(status == DSHADE_WRONG_INPUT && !OUTPUT);
        assert_holds(MESSAGES, cause);
        assert_holds(dshade_diagnostic_at(job, 0)->message, cause);
    }
    dshade_destroy(job);
    job = NULL;
    ck_assert_uint_eq(block_count, 0);
    ck_assert_int_eq(open_files(), files);
    return status == DSHADE_DONE;
}

START_TEST(runs_out_of_memory_anywhere_and_leaks_nothing)
{
    dshade_destroy(job);
    FILE *large = fopen("large.h", "w");
    ck_assert(large && fprintf(large, "//%200000s\n", "") > 0 && !fclose(large));
    size_t callocs = 0, limit = 0;
    while (!compiles_or_says(SIZE_MAX, callocs, "out of memory"))
        callocs += 1 + callocs / 32;
    while (!compiles_or_says(limit, SIZE_MAX, "more than its limit of"))
        limit += 100000;
    ck_assert(callocs > 5 && limit > 500000);
}
END_TEST

Suite *unit_suite(void)
{
    Suite *suite = suite_create("library");
    TCase *tests = tcase_create("jobs");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 120);
    tcase_add_test(tests, gives_each_part_that_was_asked_for);
    tcase_add_test(tests, takes_its_own_output_and_text_with_no_nul);
    tcase_add_test(tests, tells_a_wrong_call);
    tcase_add_test(tests, searches_the_readers_files);
    tcase_add_test(tests, gives_each_message_as_a_record);
    tcase_add_test(tests, gives_glslang_hlsl_only_under_a_guard);
    tcase_add_test(tests, reports_many_entry_points_in_the_memory_of_one);
    tcase_add_test(tests, needs_little_stack);
    tcase_add_loop_test(tests, minds_neither_locale_nor_rounding, 0, 2);
    tcase_add_test(tests, runs_out_of_memory_anywhere_and_leaks_nothing);
    suite_add_tcase(suite, tests);
    return suite;
}
