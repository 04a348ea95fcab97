// The values that the interpreter gives, against numbers worked out by other means.
#include <math.h>

#include "functions.h"
#include "ir/built_in_call.h"
#include "ir/interpret.h"

typedef struct Example {
    Op op;
    const char *operands; // `;` ends an operand and `/` a row
    const char *result;
} Example;

static const Example real_examples[] = {
    {OP_ADD, "1 2; 3 5", "4 7"},
    {OP_SUB, "1 2 / 3 4; 4 3 / 2 1", "-3 -1 1 3"},
    {OP_MUL, "1 2 / 3 4; 5 6 / 7 8", "5 12 21 32"},
    {OP_DIV, "1 3; 4 2", "0.25 1.5"},
    {OP_NEG, "2", "-2"},
    {OP_LESS, "1 2 3; 2 2 2", "1 0 0"},
    {OP_GREATER_EQUAL, "1 2 3; 2 2 2", "0 1 1"},
    {OP_ABS, "-2 3", "2 3"},
    {OP_SIGN, "-2 0 3", "-1 0 1"},
    {OP_FLOOR, "-1.5 1.5", "-2 1"},
    {OP_CEIL, "-1.5 1.5", "-1 2"},
    {OP_TRUNC, "-1.5 1.5", "-1 1"},
    {OP_ROUND, "-1.6 1.4", "-2 1"},
    {OP_ROUND_EVEN, "0.5 1.5 2.5", "0 2 2"},
    {OP_FRAC, "-0.25 1.25", "0.75 0.25"},
    {OP_FMOD, "-5 5; 3 -3", "-2 2"},
    {OP_MOD, "-5 5; 3 -3", "1 -1"},
    {OP_MIN, "1 4 nan; 2 3 5", "1 3 5"},
    {OP_MAX, "1 4 nan; 2 3 5", "2 4 5"},
    {OP_CLAMP, "0 2 9; 1 1 1; 3 3 3", "1 2 3"},
    {OP_SATURATE, "-1 0.5 2 nan", "0 0.5 1 0"},
    {OP_STEP, "1 1 1; 0 1 2", "0 1 1"},
    {OP_SMOOTHSTEP, "0 0 0; 4 4 4; -1 1 5", "0 0.15625 1"},
    {OP_LERP, "2; 6; 0.25", "3"},
    {OP_MAD, "2; 6; 1", "13"},
    {OP_RCP, "4", "0.25"},
    {OP_SQRT, "9", "3"},
    {OP_RSQRT, "4", "0.5"},
    {OP_POW, "4; 1.5", "8"},
    {OP_EXP, "1", "2.718281828"},
    {OP_EXP2, "3", "8"},
    {OP_LOG, "2", "0.693147181"},
    {OP_LOG2, "8", "3"},
    {OP_LOG10, "100", "2"},
    {OP_RADIANS, "90", "1.570796327"},
    {OP_DEGREES, "1", "57.295779513"},
    {OP_SIN, "1", "0.841470985"},
    {OP_COS, "1", "0.540302306"},
    {OP_TAN, "1", "1.557407725"},
    {OP_ASIN, "0.5", "0.523598776"},
    {OP_ACOS, "0.5", "1.047197551"},
    {OP_ATAN, "1", "0.785398163"},
    {OP_ATAN2, "1; -1", "2.356194490"},
    {OP_SINH, "1", "1.175201194"},
    {OP_COSH, "1", "1.543080635"},
    {OP_TANH, "1", "0.761594156"},
    {OP_ASINH, "1", "0.881373587"},
    {OP_ACOSH, "2", "1.316957897"},
    {OP_ATANH, "0.5", "0.549306144"},
    {OP_IS_NAN, "1 inf nan", "0 0 1"},
    {OP_IS_INF, "1 -inf nan", "0 1 0"},
    {OP_IS_FINITE, "1 inf nan", "1 0 0"},
    {OP_DOT, "1 2 3; 4 5 6", "32"},
    {OP_LENGTH, "3 4", "5"},
    {OP_DISTANCE, "1 1; 4 5", "5"},
    {OP_CROSS, "1 2 3; 4 5 7", "-1 5 -3"},
    {OP_NORMALIZE, "3 4", "0.6 0.8"},
    {OP_REFLECT, "1 -2; 0 1", "1 2"},
    {OP_REFRACT, "0.8 -0.6; 0 1; 0.75", "0.6 -0.8"},
    {OP_REFRACT, "0.8 -0.6; 0 1; 1.5", "0 0"},
    {OP_FACEFORWARD, "1 2; 0 1; 0 1", "-1 -2"},
    {OP_MATMUL, "1 2 3 / 4 5 6; 1 0 -1", "-2 -2"},
    {OP_MATMUL, "1 2; 1 2 3 / 4 5 6", "9 12 15"},
    {OP_MATMUL, "1 2 / 3 4; 1 2 3 / 4 5 6", "9 12 15 19 26 33"},
    {OP_OUTER, "1 2; 3 4 5", "3 4 5 6 8 10"},
    {OP_TRANSPOSE, "1 2 3 / 4 5 6", "1 4 2 5 3 6"},
    {OP_DETERMINANT, "2 0 0 1 / 0 3 0 0 / 0 0 4 0 / 1 0 0 5", "108"},
    {OP_INVERSE, "1 2 / 3 4", "-2 1 1.5 -0.5"},
    {OP_SUM, "1 2 4", "7"},
    {OP_GUARD, "0 2; nan 5", "0 5"},
};

static const Example integer_examples[] = {
    {OP_DIV, "7 -7; 2 2", "3 -3"},   {OP_REM, "7; 4", "3"},         {OP_ADD, "2147483647; 1", "-2147483648"},
    {OP_SHIFT_RIGHT, "-8; 1", "-4"}, {OP_SIGN, "-4 0 4", "-1 0 1"}, {OP_CLAMP, "0 9; 1 1; 3 3", "1 3"},
    {OP_MAD, "2; 3; 4", "10"},       {OP_DOT, "1 2; 3 4", "11"},
};

static Interpreter *interpreter;
static Number outputs[16];

static Run run(Function *subject, const Number *inputs, RunMode mode)
{
    if (!interpreter)
        interpreter = interpreter_create(module, (Seeding){1, 2, 3, 4});
    Run state = {.mode = mode, .step_limit = 1000};
    interpret(interpreter, subject, inputs, outputs, &state);
    return state;
}

static Run run_at(double x, RunMode mode)
{
    return run(function, &(Number){.real = x}, mode);
}

// Adds an input for the operand at `*text`, and moves past it.
static Value *read_operand(const char **text, Scalar scalar, Number **cells)
{
    uint32_t rows = 1, count = 0;
    for (char *end; **text && **text != ';'; *text = end + strspn(end, " /"), count++) {
        double number = strtod(*text, &end);
        *(*cells)++ = scalar == SCALAR_FLOAT ? (Number){.real = number} : (Number){.integer = (int64_t)number};
        rows += !strncmp(end, " /", 2);
    }
    *text += **text == ';';
    return input(shaped(scalar, rows, count / rows));
}

static void check_example(Example example, Scalar scalar)
{
    Number inputs[48], *next = inputs;
    Value *x[3] = {0};
    start_function("f");
    for (int i = 0; i < op_info(example.op)->arity; i++)
        x[i] = read_operand(&example.operands, scalar, &next);
    Value *result = x[2]   ? build3(&builder, example.op, x[0], x[1], x[2])
                    : x[1] ? build2(&builder, example.op, x[0], x[1])
                           : build1(&builder, example.op, x[0]);
    ck_assert_int_eq(run(finish_function(result), inputs, RUN_AS_WRITTEN).ending, ENDED_WELL);
    size_t count = 0;
    for (char *end; *example.result; example.result = end, count++) {
        double found = type_is_float(result->type) ? outputs[count].real : (double)outputs[count].integer;
        ck_assert_msg(fabs(found - strtod(example.result, &end)) < 1e-9, "%s gives %.10g in cell %zu",
                      op_info(example.op)->name, found, count);
    }
    ck_assert_uint_eq(count, type_scalar_count(result->type));
}

START_TEST(computes_with_floats)
{
    check_example(real_examples[_i], SCALAR_FLOAT);
}

START_TEST(computes_with_integers)
{
    check_example(integer_examples[_i], SCALAR_INT);
}

static Value *start_with_float(const char *name)
{
    start_function(name);
    return input(function->result);
}

START_TEST(a_loop_swaps_its_carried_values)
{
    Value *x = start_with_float("f");
    Inst *loop = build_loop(&builder, constant_int(module, 0), (Counter){OP_LESS, 2}, constant_int(module, 9));
    Value *older = add_carried(module, loop, x), *newer = add_carried(module, loop, x);
    builder_enter(&builder, loop->regions[0]);
    set_next(older, build2(&builder, OP_ADD, older, newer));
    set_next(newer, older);
    builder_leave(&builder);
    finish_function(carried_result(older));
    run_at(1, RUN_AS_WRITTEN);
    ck_assert_double_eq(outputs[0].real, 13);
}

START_TEST(an_endless_loop_meets_the_limit)
{
    Value *x = start_with_float("f"), *nought = constant_int(module, 0);
    build_loop(&builder, nought, (Counter){OP_LOOP, 1}, nought);
    finish_function(x);
    ck_assert_int_eq(run_at(1, RUN_AS_WRITTEN).ending, ENDED_AT_LIMIT);
}

START_TEST(an_index_out_of_range_is_undefined)
{
    Value *x = start_with_float("f");
    Value *index = build_convert(&builder, shaped(SCALAR_INT, 1, 1), x);
    Value *array = build_insert(&builder, zero(module, type_array(module->types, x->type, 3)), VALUES(index), x);
    finish_function(build_part(&builder, array, 2));
    ck_assert(!run_at(2.5, RUN_AS_WRITTEN).undefined);
    ck_assert_double_eq(outputs[0].real, 2.5);
    ck_assert(run_at(3.5, RUN_AS_WRITTEN).undefined && run_at(-1, RUN_AS_WRITTEN).undefined);
}

START_TEST(each_run_starts_from_the_initializers)
{
    start_function("total");
    Function *initializer = finish_function(constant(module, function->result, 10));
    Global total = {"total", "total", initializer->result, STORAGE_PRIVATE, .initializer = initializer};
    Value *x = start_with_float("f"), *place = build_global(&builder, &total);
    build_store(&builder, place, build2(&builder, OP_ADD, build_load(&builder, place), x));
    finish_function(build_load(&builder, place));
    for (int i = 1; i < 3; i++) {
        run_at(i, RUN_AS_WRITTEN);
        ck_assert_double_eq(outputs[0].real, 10 + i);
    }
}

START_TEST(a_buffer_is_seeded_by_its_index)
{
    Value *x = start_with_float("f");
    Global buffer = {"buffer", "buffer",
                     .type =
                         type_resource(module->types, "Buffer", x->type, (ResourceType){.kind = RESOURCE_STRUCTURED})};
    Value *index = build_convert(&builder, shaped(SCALAR_INT, 1, 1), x);
    finish_function(build_load(&builder, build_element(&builder, build_global(&builder, &buffer), index)));
    double found[3];
    for (int i = 0; i < 3; i++) {
        run_at(i % 2 * 1e6, RUN_AS_WRITTEN);
        found[i] = outputs[0].real;
        ck_assert(found[i] >= 2 && found[i] < 3);
    }
    ck_assert(found[0] == found[2] && found[0] != found[1]);
}

START_TEST(a_replay_holds_what_is_detached)
{
    Value *x = start_with_float("f");
    finish_function(build2(&builder, OP_MUL, x, build1(&builder, OP_DETACH, x)));
    run_at(3, RUN_RECORDING);
    run_at(5, RUN_REPLAYING);
    ck_assert_double_eq(outputs[0].real, 15);
    run_at(5, RUN_AS_WRITTEN);
    ck_assert_double_eq(outputs[0].real, 25);
}

START_TEST(the_path_changes_only_across_a_kink)
{
    Value *x = start_with_float("f");
    finish_function(build1(&builder, OP_SATURATE, x));
    ck_assert_uint_eq(run_at(0.1, RUN_AS_WRITTEN).path, run_at(0.9, RUN_AS_WRITTEN).path);
    ck_assert_uint_ne(run_at(0.9, RUN_AS_WRITTEN).path, run_at(1, RUN_AS_WRITTEN).path);
    ck_assert_uint_ne(run_at(1.1, RUN_AS_WRITTEN).path, run_at(1, RUN_AS_WRITTEN).path);
}

static const struct {
    BuiltIn built_in;
    int count;
    Number operands[4];
    int64_t result;
} bit_examples[] = {
    {BUILT_IN_REVERSE_BITS, 1, {{.integer = 6}}, 0x60000000},
    {BUILT_IN_COUNT_BITS, 1, {{.integer = -2}}, 31},
    {BUILT_IN_LOWEST_BIT, 1, {{.integer = 12}}, 2},
    {BUILT_IN_LOWEST_BIT, 1, {{.integer = 0}}, -1},
    {BUILT_IN_HIGHEST_BIT, 1, {{.integer = -9}}, 3},
    {BUILT_IN_EXTRACT_BITS, 3, {{.integer = 0x1E0}, {.integer = 4}, {.integer = 4}}, -2},
    {BUILT_IN_INSERT_BITS, 4, {{.integer = 0xFFF}, {.integer = 0x12}, {.integer = 4}, {.integer = 4}}, 0xF2F},
};

START_TEST(works_on_bits)
{
    const Type *type = shaped(SCALAR_INT, 1, 1);
    start_function("f");
    for (int i = 0; i < bit_examples[_i].count; i++)
        input(type);
    finish_function(build_built_in(&builder, bit_examples[_i].built_in, type, function->body->params));
    run(function, bit_examples[_i].operands, RUN_AS_WRITTEN);
    ck_assert_int_eq(outputs[0].integer, bit_examples[_i].result);
}

START_TEST(a_built_in_with_no_body_is_refused)
{
    Value *x = start_with_float("f");
    finish_function(build_built_in(&builder, BUILT_IN_DDX, x->type, VALUES(x)));
    ck_assert_int_eq(run_at(1, RUN_AS_WRITTEN).ending, ENDED_IN_ERROR);
    assert_holds(messages(), "the built-in 'ddx' on the CPU is not supported");
}

Suite *unit_suite(void)
{
    Suite *suite = suite_create("interpret");
    TCase *tests = add_case(suite, "all");
    tcase_add_loop_test(tests, computes_with_floats, 0, COUNT_OF(real_examples));
    tcase_add_loop_test(tests, computes_with_integers, 0, COUNT_OF(integer_examples));
    tcase_add_loop_test(tests, works_on_bits, 0, COUNT_OF(bit_examples));
    tcase_add_test(tests, a_loop_swaps_its_carried_values);
    tcase_add_test(tests, an_endless_loop_meets_the_limit);
    tcase_add_test(tests, an_index_out_of_range_is_undefined);
    tcase_add_test(tests, each_run_starts_from_the_initializers);
    tcase_add_test(tests, a_buffer_is_seeded_by_its_index);
    tcase_add_test(tests, a_replay_holds_what_is_detached);
    tcase_add_test(tests, the_path_changes_only_across_a_kink);
    tcase_add_test(tests, a_built_in_with_no_body_is_refused);
    return suite;
}
