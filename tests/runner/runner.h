// The judge of one shader test in one language; tests/run starts one for each, in a folder of its own.
// It shares no code with dshade. It ends at its first verdict, so it frees nothing.
#ifndef DSHADE_TESTS_RUNNER_H
#define DSHADE_TESTS_RUNNER_H

#include <glib.h>
#include <stdbool.h>

#include "host.h"

typedef struct {
    const char *dshade;
    const char *folder;    // where the test's includes are
    const char *name;      // its file name, without the extension
    const char *extension; // "hlsl" or "glsl"
    const char *input;     // the name under which dshade reads the test
    bool hlsl;
    const char *text; // with its directives
} Test;

// verdict.c
G_NORETURN void pass(void);
G_NORETURN void skip(const char *format, ...) G_GNUC_PRINTF(1, 2);
G_NORETURN void fail(const char *format, ...) G_GNUC_PRINTF(1, 2);

// source.c
Test test_read(const char *dshade, const char *path, const char *extension);
// The text after each "// name: ", ending in NULL.
char **directives(const Test *test, const char *name);
// The words of all such lines, split as a shell would.
char **directive_words(const Test *test, const char *name);
bool has_directive(const Test *test, const char *name);
bool directive_has_word(const Test *test, const char *name, const char *word);
// The numbers in `text`, as doubles.
GArray *parse_numbers(const char *text);
// Overwrites `numbers` with the directive's `count`, if the test has it.
void directive_numbers(const Test *test, const char *name, double *numbers, unsigned count);
bool matches(const char *pattern, const char *text);
// HLSL that both languages can spell, in the test's language.
const char *in_language(const Test *test, const char *hlsl);
// The test's text with its directives blanked, so that they cannot meet their own expectations.
char *source_text(const Test *test);
char *without_annotations(const char *source);
char *without_output_checks(const char *text);

// tools.c
typedef struct {
    int status;
    char *out, *err;
} Outcome;

bool have_dxc(void);
bool is_for_vulkan(const Test *test);
char *read_file(const char *path);
const char *write_file(const char *path, const char *text);
Outcome run_dshade(const Test *test, const char *const *more_flags, const char *input, const char *output);
// Compiles with every compiler at hand, and returns the SPIR-V files, ending in NULL.
char **compile_everywhere(const Test *test, const char *path, const char *stage);
// Compiles source that dshade has not touched, with REFERENCE defined.
char *compile_reference(const Test *test, const char *source);
// The module with the defaults that `// specialize:` gives its constants.
const char *specialized(const Test *test, const char *spirv);

// messages.c
// Runs dshade on `source` and holds its status, messages and output to the test. Returns the output's path.
const char *transpile(const Test *test, const char *source, const char *const *more_flags);

// reports.c
typedef struct {
    const char *stem;         // of its file; NULL unless KEEP_REPORTS is set
    const char *const *flags; // those that were given, and the one that asks for it
} Report;

Report plan_report(const Test *test, const char *const *flags);
void keep_beside_report(Report report, const char *module);

// spirv.c
// Runs `transpile`, and returns the SPIR-V files that each compiler makes of its output, then dshade's own, then NULL.
char **build_modules(const Test *test, const char *source, const char *const *more_flags, const char *stage);

// device.c
Host *open_device(void);
float *device_floats(Host *host, unsigned binding, size_t count);
bool uses_waves(const char *spirv);
bool has_derivative_group(const char *spirv);
HostPipeline *load_shader(Host *host, const char *spirv);
void run_shader(Host *host, const char *spirv, unsigned groups);
// If a shader has used wave operations on lavapipe, runs the judge's `command` again at its other sizes of wave.
void repeat_with_other_waves(char **command);
bool is_repeat(void);
bool runs_long_loops(Host *host);
bool runs_compute_derivatives(Host *host);
bool is_close(double got, double wanted, double tolerance);

// ports.c
// A binding of a kernel test, as floats.
typedef struct {
    void *memory;
    size_t count;
    bool halves;
} Port;

// As the directive `name` describes it.
Port open_port(const Test *test, Host *host, const char *name, unsigned binding);
Port open_twin(const Test *test, Host *host, const char *name, unsigned binding, size_t count);
void write_port(Port port, const double *numbers);
double *read_port(Port port);

// kernel.c
void check_kernel(const Test *test);

// function.c
// A derivative that the test knows, to within `slack`.
typedef struct {
    bool known;
    double value, slack;
} Slope;

enum { SAMPLES = 5 };
#define SAMPLE_STEP (1.0 / 512)

// The slope through SAMPLES values that lie SAMPLE_STEP apart; not known where they straddle a kink or a jump.
// `scale` is the size of the slopes beside it, whose rounding errors this one shares.
Slope slope_through(const double *y, double tolerance, double scale);
void check_function(const Test *test);

#endif
