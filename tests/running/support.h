// What the tests of libdshade-run share. Each test is a process with a device of its own, which frees what it made.
#ifndef DSHADE_TESTS_RUNNING_SUPPORT_H
#define DSHADE_TESTS_RUNNING_SUPPORT_H

#include <dshade-run.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "unit.h"

extern dshade_device *device;

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define SHAPE(...) COUNT_OF(((size_t[]){__VA_ARGS__})), ((size_t[]){__VA_ARGS__})
#define NUMBERS(...) ((double[]){__VA_ARGS__}), COUNT_OF(((double[]){__VA_ARGS__}))
#define GLSL(text) "#version 460\n" text

#define OK(call) ck_assert_msg((call) == DSHADE_RUN_DONE, "%s: %s", #call, dshade_last_message())
// The last call has failed so.
#define FAILED(status, words)                                                                                          \
    ck_assert_msg(dshade_last_status() == DSHADE_RUN_##status && strstr(dshade_last_message(), words),                 \
                  "status %d: %s", dshade_last_status(), dshade_last_message())
#define FAILS(call, status, words)                                                                                     \
    do {                                                                                                               \
        ck_assert_msg((call) != DSHADE_RUN_DONE, "%s did not fail", #call);                                            \
        FAILED(status, words);                                                                                         \
    } while (0)
#define HOLDS(array, ...) expect_numbers(__LINE__, array, 1e-5, NUMBERS(__VA_ARGS__))
#define SET(kernel, name, ...) OK(dshade_set(kernel, name, DSHADE_FLOAT64, NUMBERS(__VA_ARGS__)))
#define BIND(kernel, ...) bind_all(kernel, __VA_ARGS__, NULL)

// Opens the device again, as DSHADE_WITHOUT has it.
void reopen_without(const char *names);
// Whether the test must end here, which is then said. The driver and the layer of tests/toolchain run it.
bool skips_old_lavapipe(const char *reason);

// `flags` has spaces between them.
dshade_kernel *kernel_of(const char *path, const char *source, const char *flags);
dshade_array *kept(dshade_array *array);
dshade_tape *begin_tape(dshade_pass pass, size_t budget);

dshade_array *zeros(size_t rank, const size_t *shape);
// 1, 2, 3 and so on.
dshade_array *counting(size_t rank, const size_t *shape);
// From 0.1 to 0.9, the same in every run.
dshade_array *noise(size_t rank, const size_t *shape);
dshade_array *array_of(const double *numbers, size_t count);
unsigned random_below(unsigned end);

// Names and arrays in turn, up to a NULL.
void bind_all(dshade_kernel *kernel, ...);
// They last until the test ends.
double *numbers_of(dshade_array *array);
void expect_numbers(int line, dshade_array *array, double tolerance, const double *wanted, size_t count);
// Ends the tape, and seeds that one output.
void go_back(dshade_tape *tape, dshade_array *output, dshade_array *seed);

// Holds both derivatives of the output against central differences, in every number of the input. `run` must leave the
// same output each time that it finds the same input.
typedef void Program(void *data);
typedef void Expectation(Program *run, void *data, dshade_array *input, dshade_array *output, double tolerance);
Expectation expect_derivatives, expect_gradient; // The second leaves forward mode out.

TCase *create_case(const char *name);
TCase *buffer_tests(void), *texture_tests(void), *descriptor_tests(void), *drawing_tests(void), *fragment_tests(void),
    *tape_tests(void), *fault_tests(void);

#endif
