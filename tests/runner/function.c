// Holds the derivatives of `float4 f(float4 a, float4 b)`, in both directions, to finite differences of the
// untouched source at seeded points, or to the gradients that "// at:" lines give.
#include "runner.h"

#include <math.h>
#include <string.h>

enum { INPUTS = 8, OUTPUTS = 4, SEEDED_POINTS = 16, GROUP = 64, CONSTANTS = 4096 };
static const double step = SAMPLE_STEP;
static const double least_judged_share = 0.6;

// What one thread reads and writes.
typedef struct {
    float at[INPUTS], tangent[INPUTS], weight[OUTPUTS];
} Question;
typedef struct {
    float value[OUTPUTS], tangent[OUTPUTS], gradient[INPUTS], backward_value[OUTPUTS];
} Answer;

typedef struct {
    float at[INPUTS];
    bool seeded;
    double value[OUTPUTS];
    Slope jacobian[OUTPUTS][INPUTS]; // of a seeded point
    double gradient[INPUTS];         // of the sum of the outputs, at any other
    double tolerance;                // of that gradient
} Point;

static const char entry_point[] = "\n"
                                  "[[vk::binding(0)]] StructuredBuffer<float4> test_in;\n"
                                  "[[vk::binding(1)]] RWStructuredBuffer<float4> test_out;\n"
                                  "[numthreads(64, 1, 1)]\n"
                                  "void main(uint3 id : SV_DispatchThreadID)\n"
                                  "{\n"
                                  "    uint i = 5u * id.x;\n"
                                  "    float4 a = test_in[i], b = test_in[i + 1u];\n"
                                  "    float4 v_a = test_in[i + 2u], v_b = test_in[i + 3u], w = test_in[i + 4u];\n";
static const char call_mean[] =
    "    float4 sum = 0.0 * a;\n"
    "    for (int s = 0; s < 64; s++)\n"
    "        sum += f(a, b + frac(v_b + float(s) * float4(0.8191725, 0.6710436, 0.5497005, 0.0)) - 0.5);\n"
    "    test_out[i] = sum / 64.0;\n";
static const char call_primal[] = "    test_out[i] = f(a, b);\n";
// Both backward calls start from gradients that are not zero: the operator overwrites them, and f_bwd adds to them.
static const char call_operators[] =
    "    DifferentialPair<float4> y = fwd_diff(f)(diffPair(a, v_a), diffPair(b, v_b));\n"
    "    test_out[i] = y.p;\n"
    "    test_out[i + 1u] = y.d;\n"
    "    DifferentialPair<float4> pa = diffPair(a, w);\n"
    "    DifferentialPair<float4> pb = diffPair(b, w);\n"
    "    test_out[i + 4u] = bwd_diff(f)(pa, pb, w);\n"
    "    test_out[i + 2u] = pa.d;\n"
    "    test_out[i + 3u] = pb.d;\n";
static const char call_plain[] = "    float4 d_y, d_a = w, d_b = w;\n"
                                 "    test_out[i] = f_fwd(a, v_a, b, v_b, d_y);\n"
                                 "    test_out[i + 1u] = d_y;\n"
                                 "    test_out[i + 4u] = f_bwd(a, d_a, b, d_b, w);\n"
                                 "    test_out[i + 2u] = d_a - w;\n"
                                 "    test_out[i + 3u] = d_b - w;\n";

static char *with_entry_point(const Test *test, const char *calls)
{
    return g_strconcat(source_text(test), in_language(test, g_strconcat(entry_point, calls, "}\n", NULL)), NULL);
}

static const Answer *ask(Host *host, const char *spirv, const GArray *questions)
{
    size_t threads = ((size_t)questions->len + GROUP - 1) / GROUP * GROUP;
    size_t floats = threads * sizeof(Answer) / sizeof(float);
    Question *in = (Question *)device_floats(host, 0, threads * sizeof(Question) / sizeof(float));
    float *out = device_floats(host, 1, floats);
    for (size_t i = 0; i < threads; i++)
        in[i] = g_array_index(questions, Question, i % questions->len);
    for (size_t i = 0; i < floats; i++)
        out[i] = NAN;
    run_shader(host, spirv, threads / GROUP);
    return (const Answer *)out;
}

static Question question_at(const Point *point)
{
    Question question = {0};
    memcpy(question.at, point->at, sizeof question.at);
    return question;
}

static char *describe(const Point *point)
{
    GString *text = g_string_new("at");
    for (int i = 0; i < INPUTS; i++)
        g_string_append_printf(text, " %.9g", point->at[i]);
    return g_string_free(text, false);
}

Slope slope_through(const double *y, double tolerance, double scale)
{
    double near = (y[3] - y[1]) / (2 * step), far = (y[4] - y[0]) / (4 * step);
    double roughness = fmax(fabs(near - far), fabs(y[0] - 4 * y[1] + 6 * y[2] - 4 * y[3] + y[4]) / (4 * step));
    double noise = 5e-7 * fabs(y[2]) / step + 1e-6;
    double slack = tolerance * (fabs(near) + 0.1 * scale) + noise;
    return (Slope){roughness <= slack / 2, (4 * near - far) / 3, slack};
}

// `around` holds SAMPLES answers for each input. Returns how many of the output's slopes are known.
static int differentiate_output(Point *point, int output, const Answer *around, double tolerance)
{
    double samples[INPUTS][SAMPLES], scale = 0;
    for (int i = 0; i < INPUTS; i++) {
        for (int k = 0; k < SAMPLES; k++) {
            samples[i][k] = around[i * SAMPLES + k].value[output];
            if (!isfinite(samples[i][k]))
                fail("the test itself is not finite %s", describe(point));
        }
        Slope alone = slope_through(samples[i], tolerance, 0);
        scale = alone.known ? fmax(scale, fabs(alone.value)) : scale;
    }
    point->value[output] = samples[0][SAMPLES / 2];
    int known = 0;
    for (int i = 0; i < INPUTS; i++) {
        point->jacobian[output][i] = slope_through(samples[i], tolerance, scale);
        known += point->jacobian[output][i].known;
    }
    return known;
}

static void add_seeded_points(const Test *test, Host *host, GRand *chance, GArray *points)
{
    double range[] = {0.1, 0.9}, tolerance = 4e-3;
    directive_numbers(test, "range", range, 2);
    directive_numbers(test, "tolerance", &tolerance, 1);

    Point seeded[SEEDED_POINTS] = {0};
    GArray *questions = g_array_new(false, false, sizeof(Question));
    for (Point *point = seeded; point < seeded + SEEDED_POINTS; point++) {
        point->seeded = true;
        for (int i = 0; i < INPUTS; i++) // on a grid, so that adding a step is exact
            point->at[i] = (float)(round(g_rand_double_range(chance, range[0], range[1]) * 4096) / 4096);
        for (int i = 0; i < INPUTS; i++)
            for (int k = -SAMPLES / 2; k <= SAMPLES / 2; k++) {
                Question question = question_at(point);
                question.at[i] += (float)(k * step);
                g_array_append_val(questions, question);
            }
    }

    const Answer *answers = ask(host, compile_reference(test, with_entry_point(test, call_primal)), questions);
    int known = 0, all = SEEDED_POINTS * OUTPUTS * INPUTS;
    for (size_t p = 0; p < SEEDED_POINTS; p++)
        for (int output = 0; output < OUTPUTS; output++)
            known += differentiate_output(&seeded[p], output, answers + p * INPUTS * SAMPLES, tolerance);
    if (known < least_judged_share * all)
        fail("the test itself is too rough: finite differences give only %d of %d derivatives", known, all);
    g_array_append_vals(points, seeded, SEEDED_POINTS);
}

static void add_given_point(const Test *test, const char *line, GArray *points)
{
    char **halves = g_strsplit(line, "=>", 2);
    if (g_strv_length(halves) != 2)
        fail("'// at:' lacks '=>'");
    GArray *at = parse_numbers(halves[0]), *gradient = parse_numbers(halves[1]);
    if (at->len != INPUTS || gradient->len != INPUTS)
        fail("'// at:' takes %d inputs, '=>' and %d derivatives", INPUTS, INPUTS);
    Point point = {.tolerance = 1e-4};
    directive_numbers(test, "tolerance", &point.tolerance, 1);
    for (int i = 0; i < INPUTS; i++) {
        point.at[i] = (float)g_array_index(at, double, i);
        point.gradient[i] = g_array_index(gradient, double, i);
    }
    g_array_append_val(points, point);
}

// Thread i of a point has the tangent of input i, and the weight of output i.
static double derivative(const Answer *answers, bool forward, int output, int input)
{
    return forward ? answers[input].tangent[output] : answers[output].gradient[input];
}

static void check_jacobian(const char *what, const Point *point, const Answer *answers, bool forward)
{
    for (int output = 0; output < OUTPUTS; output++) {
        double value = forward ? answers->value[output] : answers->backward_value[output];
        if (!is_close(value, point->value[output], 1e-3))
            fail("%s: out[%d] is %g, not %g, %s", what, output, value, point->value[output], describe(point));
        for (int input = 0; input < INPUTS; input++) {
            double got = derivative(answers, forward, output, input);
            Slope wanted = point->jacobian[output][input];
            if (!isfinite(got) || (wanted.known && fabs(got - wanted.value) > wanted.slack))
                fail("%s: d out[%d] / d in[%d] is %g, but finite differences give %g, %s", what, output, input, got,
                     wanted.value, describe(point));
        }
    }
}

static void check_gradient(const char *what, const Point *point, const Answer *answers, bool forward)
{
    for (int input = 0; input < INPUTS; input++) {
        double got = 0;
        for (int output = 0; output < OUTPUTS; output++)
            got += derivative(answers, forward, output, input);
        if (!is_close(got, point->gradient[input], point->tolerance))
            fail("%s: the gradient of in[%d] is %g, not %g, %s", what, input, got, point->gradient[input],
                 describe(point));
    }
}

static void check_module(Host *host, const char *spirv, const GArray *points)
{
    GArray *questions = g_array_new(false, false, sizeof(Question));
    for (size_t p = 0; p < points->len; p++)
        for (int i = 0; i < INPUTS; i++) {
            Question question = question_at(&g_array_index(points, Point, p));
            question.tangent[i] = question.weight[i % OUTPUTS] = 1;
            g_array_append_val(questions, question);
        }
    const Answer *answers = ask(host, spirv, questions);
    for (int forward = 1; forward >= 0; forward--) {
        char *what = g_strconcat(forward ? "forward" : "backward", " in ", spirv, NULL);
        for (size_t p = 0; p < points->len; p++) {
            const Point *point = &g_array_index(points, Point, p);
            (point->seeded ? check_jacobian : check_gradient)(what, point, answers + p * INPUTS, forward);
        }
    }
}

// One question for each pixel at b.xyz, with weights that vary smoothly, and its own shift for the samples of its mean.
static GArray *picture_questions(const Test *test, const double *a, int moved, GRand *chance)
{
    double size[] = {64, 64, 1};
    directive_numbers(test, "pixels", size, 3);
    GArray *questions = g_array_new(false, false, sizeof(Question));
    for (int i = 0; i < (int)(size[0] * size[1] * size[2]); i++) {
        double place[] = {fmod(i, size[0]), fmod(floor(i / size[0]), size[1]), floor(i / size[0] / size[1])};
        double turn = 4 * place[0] / size[0] + 3 * place[1] / size[1] + 2 * place[2] / size[2];
        Question question = {0};
        for (int k = 0; k < OUTPUTS; k++) {
            question.at[k] = (float)a[k];
            question.at[OUTPUTS + k] = k < 3 ? (float)place[k] + 0.5F : 0;
            question.tangent[k] = (float)(k == moved);
            question.tangent[OUTPUTS + k] = chance ? (float)g_rand_double(chance) : 0;
            question.weight[k] = (float)((1 + 0.6 * sin(turn + k)) / (1 + k));
        }
        g_array_append_val(questions, question);
    }
    return questions;
}

static double weighted_sum(const GArray *questions, const Answer *answers, bool of_tangents)
{
    double sum = 0;
    for (size_t i = 0; i < questions->len; i++)
        for (int k = 0; k < OUTPUTS; k++)
            sum += g_array_index(questions, Question, i).weight[k] *
                   (of_tangents ? answers[i].tangent : answers[i].value)[k];
    return sum;
}

static void check_picture_module(const Test *test, Host *host, const char *spirv, const double *a, const double *wanted)
{
    double tolerance = 0.04, got[2][OUTPUTS] = {0}, size = 0;
    directive_numbers(test, "tolerance", &tolerance, 1);
    for (int moved = 0; moved < OUTPUTS; moved++) {
        GArray *questions = picture_questions(test, a, moved, NULL);
        const Answer *answers = ask(host, spirv, questions);
        got[0][moved] = weighted_sum(questions, answers, true);
        for (size_t i = 0; i < questions->len; i++)
            got[1][moved] += answers[i].gradient[moved];
        size = hypot(size, wanted[moved]);
        if (!is_close(weighted_sum(questions, answers, false), wanted[OUTPUTS], 2e-3))
            fail("%s: the picture sums to %g, not %g", spirv, weighted_sum(questions, answers, false), wanted[OUTPUTS]);
    }
    for (int i = 0; i < 2 * OUTPUTS; i++)
        if (!(fabs(got[i / OUTPUTS][i % OUTPUTS] - wanted[i % OUTPUTS]) <= tolerance * size))
            fail("%s in %s: the picture's slope along a[%d] is %g, but its true mean gives %g, of a gradient of length "
                 "%g",
                 i < OUTPUTS ? "forward" : "backward", spirv, i % OUTPUTS, got[i / OUTPUTS][i % OUTPUTS],
                 wanted[i % OUTPUTS], size);
}

// The gradient of a weighted sum of pixels, against that of their true means.
static void check_picture(const Test *test, Host *host)
{
    const double move = 0.01;
    double a[OUTPUTS], wanted[OUTPUTS + 1] = {0};
    directive_numbers(test, "picture", a, OUTPUTS);
    const char *mean = compile_reference(test, with_entry_point(test, call_mean));
    for (int i = 0; i < 2 * OUTPUTS; i++) {
        double moved[OUTPUTS], sign = i % 2 ? 1 : -1;
        memcpy(moved, a, sizeof a);
        moved[i / 2] += sign * move;
        GArray *questions = picture_questions(test, moved, -1, g_rand_new_with_seed(1));
        wanted[i / 2] += sign * weighted_sum(questions, ask(host, mean, questions), false) / (2 * move);
    }
    GArray *centres = picture_questions(test, a, -1, NULL);
    wanted[OUTPUTS] =
        weighted_sum(centres, ask(host, compile_reference(test, with_entry_point(test, call_primal)), centres), false);
    for (char **spirv = build_modules(test, with_entry_point(test, call_operators), NULL, "comp"); *spirv; spirv++)
        check_picture_module(test, host, *spirv, a, wanted);
}

void check_function(const Test *test)
{
    Host *host = open_device();
    GRand *chance = g_rand_new_with_seed(g_str_hash(test->name));
    float *constants = device_floats(host, 2, CONSTANTS);
    for (int i = 0; i < CONSTANTS; i++)
        constants[i] = (float)g_rand_double_range(chance, -0.5, 0.5);

    if (has_directive(test, "picture")) {
        check_picture(test, host);
        return;
    }
    GArray *points = g_array_new(false, false, sizeof(Point));
    for (char **line = directives(test, "at"); *line; line++)
        add_given_point(test, *line, points);
    if (!points->len)
        add_seeded_points(test, host, chance, points);

    const char *const ask_for_f[] = {"--fwd", "f", "--bwd", "f", NULL};
    bool plain = directive_has_word(test, "signatures", "plain");
    const char *source = with_entry_point(test, plain ? call_plain : call_operators);
    for (char **spirv = build_modules(test, source, plain ? ask_for_f : NULL, "comp"); *spirv; spirv++)
        check_module(host, *spirv, points);
}
