// Walks the table of operations across the whole range of floats and of halves. Each derivative runs with its type's
// rounding, and must give the slopes that the same operation has in doubles, wherever those and the value fit the type.
// Then seeded formulas overflow under each operation that can absorb that.
#include <math.h>

#include "diff/diff.h"
#include "functions.h"
#include "ir/dump.h"
#include "ir/interpret.h"

enum { POINTS = 1000, FEWEST_JUDGED = 100, MOST_CELLS = 9, MOST_OPERANDS = 3 };

typedef struct Subject {
    Function *primal, *forward, *backward;
    size_t operands, sizes[MOST_OPERANDS], inputs, outputs; // the last three in cells
} Subject;

typedef struct Slopes {
    double value[MOST_CELLS], at[MOST_CELLS][2 * MOST_CELLS]; // by output, then input
} Slopes;

static bool is_walked(Op op)
{
    const OpInfo *info = op_info(op);
    bool is_logic = (op >= OP_AND && op <= OP_SHIFT_RIGHT) || op == OP_REM || op == OP_ANY || op == OP_ALL;
    return op >= OP_ADD && (info->symbol || info->function[0] || info->function[1]) && !is_logic &&
           info->shape != SHAPE_TEST && !(info->flags & FLAT);
}

static const Type *operand_type(Op op, Scalar scalar, size_t operand)
{
    if (op_info(op)->shape == SHAPE_LANEWISE || (op == OP_REFRACT && operand == 2))
        return shaped(scalar, 1, 1);
    return op >= OP_MATMUL && op != OP_OUTER && !operand ? shaped(scalar, 3, 3) : shaped(scalar, 1, 3);
}

static void ask_for_derivatives(Subject *subject)
{
    subject->forward = module_derivative(module, subject->primal, FORWARD_PLAIN);
    subject->backward = module_derivative(module, subject->primal, BACKWARD_PLAIN);
    PUSH(module->arena, module->requested, subject->forward);
    PUSH(module->arena, module->requested, subject->backward);
}

// A `fixed` last operand is a constant, for which some rules take another form.
static Subject subject_of(Op op, Scalar scalar, double fixed)
{
    start_function("f");
    Subject subject = {0};
    Value *x[MOST_OPERANDS] = {0};
    for (int i = 0; i < op_info(op)->arity; i++) {
        const Type *type = operand_type(op, scalar, (size_t)i);
        x[i] = fixed != 0 && i ? constant(module, type, fixed) : input(type);
        if (x[i]->kind != VALUE_CONSTANT)
            subject.inputs += subject.sizes[subject.operands++] = type_scalar_count(type);
    }
    subject.primal = finish_function(x[2]   ? build3(&builder, op, x[0], x[1], x[2])
                                     : x[1] ? build2(&builder, op, x[0], x[1])
                                            : build1(&builder, op, x[0]));
    subject.outputs = type_scalar_count(subject.primal->result);
    ask_for_derivatives(&subject);
    return subject;
}

// Runs a derivative with a 1 in cell `seed`: of the inputs going forward, and of the outputs going backward.
static void run_seeded(Interpreter *interpreter, const Subject *subject, bool is_forward, const double *point,
                       size_t seed, Number *outputs)
{
    Number inputs[5 * MOST_CELLS] = {0}, *next = inputs;
    size_t cell = 0;
    for (size_t i = 0; i < subject->operands; next += subject->sizes[i++])
        for (size_t k = 0; k < subject->sizes[i]; k++, cell++, next++) {
            next->real = point[cell];
            next[subject->sizes[i]].real = is_forward && cell == seed;
        }
    if (!is_forward)
        next[seed].real = 1;
    Run run = {.step_limit = 100000, .rounds = true};
    interpret(interpreter, is_forward ? subject->forward : subject->backward, inputs, outputs, &run);
}

static Slopes slopes_of(Interpreter *interpreter, const Subject *subject, bool is_forward, const double *point)
{
    Slopes slopes = {0};
    Number outputs[3 * MOST_CELLS];
    for (size_t seed = 0; seed < (is_forward ? subject->inputs : subject->outputs); seed++) {
        run_seeded(interpreter, subject, is_forward, point, seed, outputs);
        for (size_t i = 0; i < (is_forward ? subject->outputs : subject->inputs); i++)
            slopes.at[is_forward ? i : seed][is_forward ? seed : i] = outputs[subject->outputs + i].real;
    }
    for (size_t i = 0; i < subject->outputs; i++)
        slopes.value[i] = outputs[i].real;
    return slopes;
}

static uint64_t chance = 1;

static double uniform(double low, double high)
{
    chance = mix_bits(chance, 1);
    return seeded_number(&(Seeding){0, low, high, 0}, chance, SCALAR_DOUBLE).real;
}

static double held_by(FloatFormat format, double real)
{
    int exponent = 0;
    double fraction = frexp(real, &exponent);
    real = ldexp(trunc(ldexp(fraction, format.digits)), exponent - format.digits);
    return fabs(real) < format.smallest ? 0 : fmax(fmin(real, format.largest), -format.largest);
}

// Any size, one near an end of the range, a modest one, or one that is close to 1 or to the operand `before`.
static double any_size(FloatFormat format, double before)
{
    double kind = uniform(0, 8), sign = uniform(-1, 2) < 0 ? -1 : 1;
    double close = 1 + (uniform(-1, 1) < 0 ? -1 : 1) * exp2(uniform(-format.digits, -1));
    if (kind < 3)
        return sign * exp2(uniform(log2(format.smallest), log2(format.largest)));
    if (kind < 4)
        return sign * (kind < 3.5 ? format.smallest * uniform(1, 4) : format.largest / uniform(1, 4));
    return kind < 6 ? sign * exp2(uniform(-3, 7)) : kind < 7 ? sign * close : before * close;
}

// The lanes of one operand are of about one size. Those of a normal, and of a refracted ray, make a unit vector.
static void draw_point(Op op, const Subject *subject, FloatFormat format, double *point)
{
    double size = 1;
    for (size_t i = 0; i < subject->operands; point += subject->sizes[i++]) {
        size = any_size(format, size);
        double squared = 0;
        for (size_t k = 0; k < subject->sizes[i]; k++) {
            point[k] = subject->sizes[i] > 1 ? uniform(-1, 1) : 1;
            squared += point[k] * point[k];
        }
        bool is_unit = (op == OP_REFLECT && i == 1) || (op == OP_REFRACT && i < 2);
        for (size_t k = 0; k < subject->sizes[i]; k++)
            point[k] = held_by(format, point[k] * (is_unit ? 1 / sqrt(squared) : size));
    }
}

static bool fits(FloatFormat format, double real)
{
    return fabs(real) <= format.largest && (real == 0 || fabs(real) >= format.smallest);
}

// The slopes along one operand are judged by the largest of them, since the lanes of a sum may cancel.
static double largest_slope(const Subject *subject, const Slopes *slopes, size_t input)
{
    size_t first = 0, operand = 0;
    while (input >= first + subject->sizes[operand])
        first += subject->sizes[operand++];
    double largest = 0;
    for (size_t o = 0; o < subject->outputs; o++)
        for (size_t i = first; i < first + subject->sizes[operand]; i++)
            largest = fmax(largest, fabs(slopes->at[o][i]));
    return largest;
}

static bool stays_apart(FloatFormat format, double a, double b, double width)
{
    return fits(format, a - b) && fits(format, (a - b) / width);
}

// The languages leave a negative base undefined, a GPU may flush what lies between two operands, and a vector of zeros
// does not show which way it was turned.
static bool is_defined(Op op, FloatFormat format, const double *x, double fixed)
{
    switch (op) {
    case OP_POW: return x[0] > 0 || (fixed != 0 && fixed == trunc(fixed));
    case OP_SMOOTHSTEP:
        return stays_apart(format, x[2], x[0], x[1] - x[0]) && stays_apart(format, x[2], x[1], x[1] - x[0]);
    case OP_FACEFORWARD: return x[0] != 0;
    default: return true;
    }
}

// A built-in that mixes lanes is defined by a formula, whose own squares may lose its value. The rules of most of them
// mend that in halves, by working in floats.
static bool must_reach_value(Op op, Scalar scalar)
{
    return op == OP_FACEFORWARD || (op_info(op)->shape != SHAPE_LANEWISE && scalar == SCALAR_FLOAT);
}

static bool is_promised(Op op, const Subject *subject, Scalar scalar, const Slopes *exact, const Slopes *own)
{
    FloatFormat format = float_format(scalar);
    // A sum of lanes may pass its result on the way.
    double room = op_info(op)->shape == SHAPE_LANEWISE ? 0.99 : 0.25;
    for (size_t o = 0; o < subject->outputs; o++) {
        bool is_reached = fabs(own->value[o] - exact->value[o]) <= 1e-5 * fabs(exact->value[o]);
        if (!fits(format, exact->value[o]) || (must_reach_value(op, scalar) && !is_reached))
            return false;
        for (size_t i = 0; i < subject->inputs; i++)
            if (!(fabs(exact->at[o][i]) <= room * format.largest))
                return false;
    }
    return true;
}

static const char *spelt(const double *point, size_t count)
{
    Text text = {.arena = context->arena};
    for (size_t i = 0; i < count; i++)
        text_format(&text, " %.9g", point[i]);
    return text_string(&text);
}

static void walk(Op op, Scalar scalar, double fixed)
{
    module = NULL;
    Subject subject = subject_of(op, scalar, fixed), in_doubles = subject_of(op, SCALAR_DOUBLE, fixed);
    differentiate(module, &(DiffOptions){.budget = DEFAULT_BUDGET});
    ck_assert_msg(!has_errors(context), "%.2000s", messages());
    Interpreter *interpreter = interpreter_create(module, (Seeding){0});
    FloatFormat format = float_format(scalar);
    double tolerance = scalar == SCALAR_HALF ? 1e-2 : 1e-4;
    size_t judged = 0;
    for (int n = 0; n < POINTS; n++) {
        double point[2 * MOST_CELLS] = {0};
        draw_point(op, &subject, format, point);
        Slopes exact = slopes_of(interpreter, &in_doubles, true, point);
        for (int is_forward = 0; is_forward < 2; is_forward++) {
            Slopes own = slopes_of(interpreter, &subject, is_forward, point);
            if (!is_defined(op, format, point, fixed) || !is_promised(op, &subject, scalar, &exact, &own))
                break;
            judged += (size_t)is_forward;
            for (size_t cell = 0; cell < subject.outputs * subject.inputs; cell++) {
                size_t o = cell / subject.inputs, i = cell % subject.inputs;
                // The reciprocal of the largest number is a quarter of the smallest, and is flushed.
                double slack = tolerance * largest_slope(&subject, &exact, i) + 4 * format.smallest;
                // Where the ratio is near 1, a refracted ray's slopes along the normal are small beside the others.
                slack += op == OP_REFRACT ? tolerance * largest_slope(&subject, &exact, 0) : 0;
                if (!(fabs(own.at[o][i] - exact.at[o][i]) <= slack))
                    ck_abort_msg("%s in %s, %s, at%s: output %zu has the slope %g along input %zu, and not %g",
                                 op_info(op)->name, scalar == SCALAR_HALF ? "halves" : "floats",
                                 is_forward ? "forward" : "backward", spelt(point, subject.inputs), o, own.at[o][i], i,
                                 exact.at[o][i]);
            }
        }
    }
    ck_assert_msg(judged >= FEWEST_JUDGED, "only %zu points of %s fit", judged, op_info(op)->name);
}

START_TEST(slopes_of_floats)
{
    walk((Op)_i, SCALAR_FLOAT, 0);
}

START_TEST(slopes_of_halves)
{
    walk((Op)_i, SCALAR_HALF, 0);
}

static const double exponents[] = {-14, -3, -1, -0.5, -0.25, 0.015625, 0.5, 1.5, 2, 7};

START_TEST(slopes_of_fixed_powers)
{
    walk(OP_POW, SCALAR_FLOAT, exponents[_i]);
    walk(OP_POW, SCALAR_HALF, exponents[_i]);
}

static Value *any_growth(Value *const *x, int depth)
{
    static const Op unary[] = {OP_NEG, OP_ABS, OP_EXP, OP_SQRT, OP_COSH};
    double kind = uniform(0, 10);
    if (!depth || kind < 1)
        return x[(int)uniform(0, MOST_OPERANDS)];
    Value *a = any_growth(x, depth - 1);
    if (kind < 3)
        return build1(&builder, unary[(size_t)uniform(0, 1000) % COUNT_OF(unary)], a);
    Value *b = kind < 4 ? constant(module, a->type, 3) : kind < 5 ? a : any_growth(x, depth - 1);
    return build2(&builder, kind < 8 ? OP_MUL : kind < 9 ? OP_ADD : OP_SUB, a, b);
}

static Value *absorbed(Value *grown, Value *other, int way)
{
    static const Op unary[] = {OP_RCP, OP_RSQRT, OP_EXP, OP_EXP2, OP_TANH, OP_ATAN, OP_SATURATE};
    Value *one = constant(module, grown->type, 1);
    if (way < (int)COUNT_OF(unary))
        return build1(&builder, unary[way], grown);
    switch (way - COUNT_OF(unary)) {
    case 0: return build2(&builder, OP_DIV, other, build2(&builder, OP_ADD, one, grown));
    case 1: return build2(&builder, OP_POW, grown, constant(module, grown->type, -1.5));
    case 2: return build2(&builder, OP_ATAN2, grown, one);
    case 3: return build3(&builder, OP_SMOOTHSTEP, zero(module, grown->type), one, grown);
    default: return build2(&builder, OP_MIN, grown, one);
    }
}

enum { WAYS_TO_ABSORB = 12, GROWTHS = 60, POINTS_OF_A_GROWTH = 20 };

// How many points made a seeded formula overflow. The function that absorbs it must have no slope there.
static size_t check_absorption(Scalar scalar, int way)
{
    module = NULL;
    start_function("f");
    Value *x[MOST_OPERANDS];
    for (size_t i = 0; i < MOST_OPERANDS; i++)
        x[i] = input(shaped(scalar, 1, 1));
    Value *grown = any_growth(x, 3), *flat = absorbed(grown, x[0], way);
    Value *both = build_construct(&builder, shaped(scalar, 1, 2), VALUES(flat, build1(&builder, OP_DETACH, grown)));
    Subject subject = {finish_function(both), .operands = 3, .sizes = {1, 1, 1}, .inputs = 3, .outputs = 2};
    ask_for_derivatives(&subject);
    differentiate(module, &(DiffOptions){.budget = DEFAULT_BUDGET});
    Interpreter *interpreter = interpreter_create(module, (Seeding){0});
    size_t overflows = 0;
    for (int n = 0; n < 2 * POINTS_OF_A_GROWTH; n++) {
        FloatFormat format = float_format(scalar);
        double point[MOST_OPERANDS];
        for (size_t i = 0; i < MOST_OPERANDS; i++)
            point[i] = held_by(format, any_size(format, 1));
        Slopes own = slopes_of(interpreter, &subject, n % 2, point);
        if (!isinf(own.value[1]) || !isfinite(own.value[0]))
            continue;
        overflows++;
        if (own.at[0][0] != 0 || own.at[0][1] != 0 || own.at[0][2] != 0)
            ck_abort_msg("%s, at%s: the slopes are%s\n%.1500s", n % 2 ? "forward" : "backward", spelt(point, 3),
                         spelt(own.at[0], 3), dump_function(module->arena, subject.primal));
    }
    return overflows;
}

START_TEST(absorbed_overflows_have_no_slope)
{
    size_t overflows = 0;
    for (int n = 0; n < GROWTHS; n++)
        overflows += check_absorption(n % 2 ? SCALAR_HALF : SCALAR_FLOAT, _i);
    ck_assert_uint_ge(overflows, GROWTHS);
}

Suite *unit_suite(void)
{
    Suite *suite = suite_create("extremes");
    TCase *rules = add_case(suite, "rules");
    for (Op op = 0; op < OP_COUNT; op++)
        if (is_walked(op)) {
            tcase_add_loop_test(rules, slopes_of_floats, (int)op, (int)op + 1);
            tcase_add_loop_test(rules, slopes_of_halves, (int)op, (int)op + 1);
        }
    tcase_add_loop_test(rules, slopes_of_fixed_powers, 0, COUNT_OF(exponents));
    tcase_add_loop_test(rules, absorbed_overflows_have_no_slope, 0, WAYS_TO_ABSORB);
    return suite;
}
