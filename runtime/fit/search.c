#include "search.h"

#include <math.h>
#include <stdio.h>

enum {
    SEARCH_SAMPLES = 128 * 96, /* the rounds use no more */
    MOST_SLOPES = 1 << 24,     /* of one channel: half of the largest buffer that every device takes */
    STEPS_WHEN_BLURRED = 8,
    STEPS_WHEN_SHARP = 40,
    TRIES_FOR_A_STEP = 8,
    REPEATS_OF_A_STEP = 3,
    FRUITLESS_ROUNDS = 4,
    MOST_ROUNDS = 12
};

/* Levenberg and Marquardt's method, from one place. */
typedef struct Descent {
    Search *search;
    double *numbers, *step, *trial, *factor;
    double *footholds; /* where each number last had a slope */
    Model model;
    Loss loss;
    double damping;
} Descent;

static bool must_stop(const Search *search)
{
    return is_interrupted() || (search->order->steps && search->losses.count > search->order->steps);
}

static void copy_numbers(const Search *search, double *to, const double *from)
{
    memcpy(to, from, search->count * sizeof *to);
}

static void keep_as_best(Search *search, const double *numbers, double loss)
{
    copy_numbers(search, search->best, numbers);
    search->best_loss = loss;
    fputs("best", stdout);
    for (size_t i = 0; i < search->count; i++)
        printf(" %.9g", numbers[i]);
    puts(" ;");
}

/* Roughly the part of the blurred loss that the numbers have a hold on. The rest may be beyond the shader. */
static double loss_in_reach(const Descent *descent)
{
    size_t count = descent->search->count;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double gradient = descent->model.gradient[i], curvature = descent->model.curvature[i * count + i];
        sum += curvature > 0 ? gradient * gradient / curvature : 0;
    }
    return fmin(sum, descent->loss.blurred);
}

/* Damping each number by its own curvature makes the step independent of its unit. One that hardly shows would then
 * leap, so a change as large as its name's numbers also costs the loss that is in reach. */
static double stiffness(const Descent *descent, size_t i)
{
    const Search *search = descent->search;
    return descent->model.curvature[i * search->count + i] +
           loss_in_reach(descent) / (search->sizes[i] * search->sizes[i]);
}

/* By Cholesky's factorization. */
static void solve_for_step(Descent *descent)
{
    size_t count = descent->search->count;
    double *factor = descent->factor, *step = descent->step;
    for (size_t i = 0; i < count; i++) {
        step[i] = -descent->model.gradient[i];
        for (size_t k = 0; k <= i; k++) {
            double sum = descent->model.curvature[i * count + k] + (k == i) * descent->damping * stiffness(descent, i);
            for (size_t m = 0; m < k; m++)
                sum -= factor[i * count + m] * factor[k * count + m];
            factor[i * count + k] = k == i ? sqrt(sum) : sum / factor[k * count + k];
            step[i] = k == i ? step[i] / factor[i * count + i] : step[i] - factor[i * count + k] * step[k];
        }
    }
    for (size_t i = count; i--;) {
        for (size_t k = i + 1; k < count; k++)
            step[i] -= factor[k * count + i] * step[k];
        step[i] /= factor[i * count + i];
    }
}

/* Takes it if it lowers the blurred loss. */
static bool try_step(Descent *descent, int blur)
{
    Search *search = descent->search;
    for (size_t i = 0; i < search->count; i++)
        if (!isfinite(descent->trial[i] = (float)(descent->numbers[i] + descent->step[i])))
            return false;
    Loss loss = measure(&search->judge, descent->trial, blur);
    if (loss.sharp < search->best_loss)
        keep_as_best(search, descent->trial, loss.sharp);
    if (!(loss.blurred < descent->loss.blurred))
        return false;
    copy_numbers(search, descent->numbers, descent->trial);
    descent->loss = loss;
    return true;
}

/* A step may take a number to where nothing moves with it, as when a colour leaves its range or a shape the frame. No
 * slope would bring it back, so it goes that share of the way to where it last had one. Gives whether any did. */
static bool rescue_numbers(Descent *descent, double share)
{
    Search *search = descent->search;
    bool any = false;
    for (size_t i = 0; i < search->count; i++) {
        if (descent->model.curvature[i * search->count + i] > 0) {
            search->has_slope[i] = true;
            descent->footholds[i] = descent->numbers[i];
        } else if (share && descent->numbers[i] != descent->footholds[i]) {
            descent->numbers[i] = share * descent->footholds[i] + (1 - share) * descent->numbers[i];
            any = true;
        }
    }
    return any;
}

/* Gives the blurred loss that it removed. A blurred picture says little about most numbers, so there the damping stays
 * high enough to keep those where they are. */
static double take_step(Descent *descent, int blur)
{
    Search *search = descent->search;
    /* The sharp stage rescues nothing, as the picture may be better without it. */
    static const double shares[] = {0.5, 0.5, 1, 0};
    size_t rescues = 0;
    do
        descent->loss = linearize(&search->judge, descent->numbers, blur, &descent->model);
    while (rescue_numbers(descent, blur ? shares[rescues++] : 0));
    double before = descent->loss.blurred;
    bool has_moved = false;
    for (int i = 0; i < TRIES_FOR_A_STEP && !has_moved && loss_in_reach(descent) > 0; i++) {
        descent->damping = fmax(descent->damping, blur > 1 ? 0.01 : 1e-6);
        solve_for_step(descent);
        has_moved = try_step(descent, blur);
        descent->damping *= has_moved ? 1 / 4.0 : 6;
    }
    /* At a hard edge the model sees only a pixel ahead, and a picture costs far less than its slopes. */
    for (int i = 0; has_moved && i < REPEATS_OF_A_STEP && try_step(descent, blur); i++)
        continue;
    MUST(PUSH(search->losses, (float)descent->loss.sharp));
    return before - descent->loss.blurred;
}

/* Beside the loss that is left, which the shader may never remove, and also beside all that has been gained. */
static bool is_slight(double gain, double share, double gained, double left)
{
    return gain <= share * fmin(gained, left);
}

static void descend(Descent *descent, int first_blur)
{
    Search *search = descent->search;
    for (int blur = first_blur; blur >= 0 && !must_stop(search); blur--) {
        descent->damping = blur > 1 ? 0.3 : 0.01;
        bool is_done = false;
        double gained = 0;
        for (int step = 1; !is_done; step++) {
            double gain = take_step(descent, blur);
            gained += gain;
            is_done = is_slight(gain, blur ? 0.05 : 0.005, gained, descent->loss.blurred) ||
                      step == (blur ? STEPS_WHEN_BLURRED : STEPS_WHEN_SHARP) || must_stop(search);
            show_progress(search, blur, is_done);
        }
    }
}

/* From -1 to 1. */
static double next_random(Search *search)
{
    search->random = search->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(search->random >> 40) / (1 << 23) - 1;
}

/* A descent may end with a shape that has shrunk away, or sits on the wrong target. So later rounds start from the best
 * numbers with some names put back near their starts, and with another blur. */
static int start_round(Descent *descent)
{
    Search *search = descent->search;
    int most = search->judge.most_blur;
    copy_numbers(search, descent->numbers, search->round ? search->best : search->start);
    bool goes_back = false;
    for (size_t i = 0; i < search->count && search->round; i++) {
        const Number *numbers = search->order->numbers.items;
        if (!i || numbers[i].name != numbers[i - 1].name)
            goes_back = search->round % 2 == 0 && next_random(search) > 0;
        if (goes_back && search->has_slope[i])
            descent->numbers[i] = search->start[i] + 0.1 * search->sizes[i] * next_random(search);
    }
    return MAX(most - (int)(search->round % 3), 0);
}

static void search_in_rounds(Descent *descent)
{
    Search *search = descent->search;
    for (size_t fruitless = 0; fruitless < FRUITLESS_ROUNDS && search->round < MOST_ROUNDS; search->round++) {
        double before = search->best_loss;
        descend(descent, start_round(descent));
        if (must_stop(search) || draws_target(&search->judge, search->best))
            break;
        bool is_fruitless =
            is_slight(before - search->best_loss, 0.1, search->start_loss - search->best_loss, search->best_loss);
        fruitless = is_fruitless ? fruitless + 1 : 0;
    }
}

/* Gives each number the fewest digits that cost next to nothing. A share of the loss alone would be no measure: where
 * the shader cannot draw all of the target, that may be worth a whole small shape. */
static void round_numbers(Descent *descent)
{
    const double noise_of_8_bits = 1.0 / (12 * 255 * 255);
    Search *search = descent->search;
    double allowed = fmin(search->best_loss + fmin(search->best_loss, noise_of_8_bits) / 100, search->start_loss);
    for (size_t i = 0; i < search->count && !is_interrupted(); i++) {
        copy_numbers(search, descent->trial, search->best);
        double loss = INFINITY;
        for (int digits = 0; digits < 7 && loss > allowed; digits++) {
            double unit = pow(10, floor(log10(search->sizes[i])) - digits);
            descent->trial[i] = digits ? round(search->best[i] / unit) * unit : search->start[i];
            loss = measure(&search->judge, descent->trial, 0).sharp;
        }
        if (loss <= allowed)
            keep_as_best(search, descent->trial, loss);
    }
}

static void change_grid(Search *search, size_t stride)
{
    judge_on_grid(&search->judge, grid_with_stride(&search->judge.painter, stride));
    search->start_loss = measure(&search->judge, search->start, 0).sharp;
    search->best_loss = measure(&search->judge, search->best, 0).sharp;
    if (search->best_loss > search->start_loss)
        keep_as_best(search, search->start, search->start_loss);
}

static size_t stride_for(const Search *search, size_t most_samples)
{
    size_t stride = 1;
    while (grid_with_stride(&search->judge.painter, stride).area > most_samples)
        stride++;
    return stride;
}

static void take_starts(Search *search)
{
    const Number *numbers = search->order->numbers.items;
    for (size_t i = 0; i < search->count; i++) {
        search->start[i] = search->best[i] = numbers[i].start;
        for (size_t k = 0; k < search->count; k++)
            search->sizes[i] = fmax(search->sizes[i], numbers[k].name == numbers[i].name ? fabs(numbers[k].start) : 0);
        search->sizes[i] = search->sizes[i] ? search->sizes[i] : 1;
    }
}

void run_search(Search *search)
{
    size_t count = search->count = search->order->numbers.count;
    Descent descent = {.search = search};
    double **lists[] = {&search->start, &search->best,  &search->sizes,     &descent.numbers,
                        &descent.step,  &descent.trial, &descent.footholds, &descent.model.gradient};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        *lists[i] = must_allocate(count, sizeof(double));
    descent.factor = must_allocate(count * count, sizeof(double));
    descent.model.curvature = must_allocate(count * count, sizeof(double));
    search->has_slope = must_allocate(count, sizeof(bool));
    search->random = search->order->seed;
    take_starts(search);
    copy_numbers(search, descent.footholds, search->start);

    size_t stride = stride_for(search, SEARCH_SAMPLES), finest = stride_for(search, MOST_SLOPES / MAX(count, 8));
    change_grid(search, stride);
    MUST(PUSH(search->losses, (float)search->start_loss));
    search_in_rounds(&descent);
    while (stride > finest && !must_stop(search)) {
        change_grid(search, stride = MAX(stride / 2, finest));
        copy_numbers(search, descent.numbers, search->best);
        descend(&descent, 1);
    }
    round_numbers(&descent);
}
