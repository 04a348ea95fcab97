#include "diff/loops/choice.h"

#include <math.h>

enum {
    FEWEST_CHECKPOINTS = 3,
    SPARE_CHECKPOINTS = 6,
    MOST_CHECKPOINTS = 72, /* their numbers are then too many to be taken for registers */
    LONGEST_STRETCH = 4096,
    LONGEST_GROUPED = 32,
    MOST_REPLAYS = 5, /* of a trip in a stretch; binomial checkpoints seldom need more */
};

/* Times are in multiplications. The sizes follow Mesa's compiler for AMD cards, which gives a thread 256 registers. */
enum {
    ACCESS = 24,           /* to one float in the thread's own memory */
    QUICKEST_REPLAY = 150, /* of a trip, which cannot start before the one ahead of it has ended */
    GROUP_OVERHEAD = 80,   /* of the loops around each group of a stretch */

    SPARE_REGISTERS = 24, /* for addresses, and for values on their way */
    FREE_REGISTERS = 64,  /* fewer gain nothing */
    MOST_REGISTERS = 224,
    BYTES_LIKE_A_REGISTER = 16, /* so much memory is as dear as one */

    MOST_UNROLLED_OPERATIONS = 800,
    SEARCH = 6, /* the code for each float of a small array, which is indexed by a test for each cell */
    SMALLEST_SHADER = 50,
    MOST_GROWTH = 9, /* of a derivative's code, over that of the function */
};

static const Stretch ONE_TRIP = {1, 1};

bool is_short(const TripCost *trip, double trips)
{
    return trips <= MOST_UNROLLED_TRIPS && trips * trip->forward <= MOST_UNROLLED_OPERATIONS;
}

static bool has_room_for_code(const TripCost *trip, double operations)
{
    return operations <= MOST_GROWTH * (trip->forward + SMALLEST_SHADER);
}

static double registers_with(const Reversal *reversal, const TripCost *trip, double floats)
{
    return SPARE_REGISTERS + reversal->transposer->unrolled_floats + trip->held + floats;
}

bool may_unroll(const Reversal *reversal, const TripCost *trip, double trips)
{
    /* Only then do the indices of its arrays become constants, or can a kernel sum its gradients trip by trip. */
    if (trips <= MOST_UNROLLED_TRIPS && (trip->has_effects || trip->indexed * ACCESS > trip->both))
        return true;
    return registers_with(reversal, trip, trips * trip->kept) <= MOST_REGISTERS &&
           (is_short(trip, trips) || has_room_for_code(trip, trips * trip->both) || trip->has_effects);
}

size_t stretch_bytes(const Tape *tape, Stretch stretch)
{
    return stretch.group ? stretch_register_bytes(tape, stretch) : stretch.length * tape->bytes_per_trip;
}

size_t stretch_register_bytes(const Tape *tape, Stretch stretch)
{
    return stretch.group > 1 ? stretch.group * tape->bytes_per_trip : 0;
}

double stretch_replays(Stretch stretch)
{
    double groups = stretch.group ? (double)stretch.length / stretch.group : 1;
    return (stretch.group != 1) + (groups - 1) / 2;
}

static double floats_in(double bytes)
{
    return bytes / sizeof(float);
}

/* Of an array of that type. The compiler first splits it into one array for each field, and for each row of a matrix.
 */
static double floats_if_small(const Type *type, double length)
{
    if (type->kind == TYPE_MATRIX)
        return type->count * floats_if_small(type->element, length);
    double bytes = length * (double)type_bytes(type), floats = 0;
    if (type->kind != TYPE_STRUCT || type->is_reference)
        return bytes <= LARGEST_ARRAY_IN_REGISTERS ? floats_in(bytes) : 0;
    for (uint32_t i = 0; i < type->count; i++)
        floats += floats_if_small(type->fields[i].type, length);
    return floats;
}

/* The registers that a tape of that length takes although it is not unrolled. */
static double small_tapes(const Chooser *chooser, double length)
{
    double floats = 0;
    FOR_EACH (i, chooser->tape->saved)
        floats += floats_if_small(saved_type(chooser->tape->saved.items[i]), length);
    return floats;
}

static double small_checkpoints(const Chooser *chooser, double count)
{
    Values state = chooser->checkpoints->reversal->state;
    double floats = 0;
    FOR_EACH (i, state)
        floats += chooser->checkpoints->kept[i] ? floats_if_small(state.items[i]->type, count) : 0;
    return floats;
}

/* The time to store that many bytes and to load them again, in arrays of which the small ones hold `small` floats. */
static double round_trip(size_t bytes, double small)
{
    return 2 * (ACCESS * floats_in((double)bytes) + small);
}

/* The cost of a trip and its backward step, in a form that adds those operations and holds those floats. A GPU runs
 * fewer threads at once if each takes more registers, which hides less of their waiting. */
static double weighed(const Chooser *chooser, double operations, double floats)
{
    const TripCost *trip = chooser->cost;
    double registers = registers_with(chooser->checkpoints->reversal, trip, floats);
    double spills = round_trip((size_t)fmax(registers - MOST_REGISTERS, 0) * sizeof(float), 0);
    return (trip->forward + trip->both + trip->indexed * ACCESS + operations + spills) *
           pow(fmax(registers, FREE_REGISTERS), 0.25);
}

/* INFINITY where it cannot be had. */
static double cost_of(const Chooser *chooser, Stretch stretch, double most)
{
    if (!stretch.length)
        return INFINITY;
    const TripCost *trip = chooser->cost;
    double small = small_checkpoints(chooser, ceil(most / stretch.length));
    double replay = fmax(trip->forward + trip->indexed * ACCESS / 2, QUICKEST_REPLAY);
    double operations =
        round_trip(chooser->checkpoints->bytes, small) / stretch.length + stretch_replays(stretch) * replay;
    double floats = small + trip->kept * fmax(stretch.group, 1), state = floats_in((double)chooser->checkpoints->bytes);
    if (!stretch.group) {
        double in_tape = small_tapes(chooser, stretch.length);
        double penalty = has_room_for_code(trip, trip->both + SEARCH * (small + in_tape)) ? 1 : 1.5;
        return penalty *
               weighed(chooser, operations + round_trip(chooser->tape->bytes_per_trip, in_tape), floats + in_tape);
    }
    if (stretch.group > 1) {
        if (trip->has_loops || trip->indexed > 0 ||
            !has_room_for_code(trip, stretch.group * trip->both + SEARCH * small))
            return INFINITY;
        operations -= trip->forward; /* the backward steps share the group's replay */
    }
    if (stretch.group < stretch.length) {
        bool has_remainder = fmod(most, stretch.length) > 0;
        operations += (1 + has_remainder) * (GROUP_OVERHEAD + state + trip->held) / stretch.group;
        floats += state;
    }
    bool fits = registers_with(chooser->checkpoints->reversal, trip, floats) <= MOST_REGISTERS;
    return fits && !trip->has_effects ? weighed(chooser, operations, floats) : INFINITY;
}

/* With a tape in memory: the one that takes least of it. One that divides the trips needs no remainder. */
static Stretch smallest_stretch(const Chooser *chooser, double most)
{
    size_t per_trip = chooser->tape->bytes_per_trip;
    Stretch best = {0};
    double least = INFINITY;
    for (uint32_t length = 2; length < most && length <= LONGEST_STRETCH && length * per_trip <= chooser->allowance;
         length++) {
        double bytes = ceil(most / length) * (double)chooser->checkpoints->bytes + (double)length * (double)per_trip;
        double cost =
            (bytes + BYTES_LIKE_A_REGISTER * small_tapes(chooser, length)) * (fmod(most, length) == 0 ? 1 : 1.1);
        if (bytes <= (double)chooser->allowance && cost < least) {
            least = cost;
            best.length = length;
        }
    }
    return best;
}

/* With none: the cheapest for that many trips. Where `is_even`, each stretch must have a checkpoint of its own. */
static Stretch cheapest_grouped(const Chooser *chooser, double most, bool is_even)
{
    uint32_t trips = fixed_trips(chooser->checkpoints->reversal);
    Stretch best = {0};
    for (uint32_t length = 2; length < most && length <= LONGEST_GROUPED; length++) {
        if (is_even && ceil(most / length) * (double)chooser->checkpoints->bytes > (double)chooser->utmost)
            continue;
        for (uint32_t group = 1; group <= (trips ? length : 1); group++) {
            Stretch stretch = {length, group};
            if (length % group == 0 && trips % group == 0 && stretch_replays(stretch) <= MOST_REPLAYS &&
                stretch_bytes(chooser->tape, stretch) <= chooser->allowance &&
                cost_of(chooser, stretch, is_even ? most : INFINITY) <
                    cost_of(chooser, best, is_even ? most : INFINITY))
                best = stretch;
        }
    }
    return best;
}

Stretch best_stretch(const Chooser *chooser, double most)
{
    Stretch taped = smallest_stretch(chooser, most), grouped = cheapest_grouped(chooser, most, true);
    return cost_of(chooser, grouped, most) < cost_of(chooser, taped, most) ? grouped : taped;
}

/* A form with more code must gain much before it takes the place of a plain one. */
static bool is_clearly_cheaper(double cost, double of_plain_form)
{
    return 1.2 * cost < of_plain_form;
}

bool prefers_whole_tape(const Chooser *chooser, double most, Stretch stretch)
{
    const Reversal *reversal = chooser->checkpoints->reversal;
    const TripCost *trip = chooser->cost;
    double small = small_tapes(chooser, most);
    double of_tape = weighed(chooser, round_trip(chooser->tape->bytes_per_trip, small), trip->kept + small);
    /* A tape that has room in the registers gives way only to stretches that are unrolled. */
    bool is_in_registers = small > 0 && registers_with(reversal, trip, trip->kept + small) <= MOST_REGISTERS;
    return may_unroll(reversal, trip, most) || prefers_storage(reversal) || (is_in_registers && stretch.group <= 1) ||
           !is_clearly_cheaper(cost_of(chooser, stretch, most), of_tape);
}

/* Each has the number of its trip beside the state. */
static uint32_t count_slots(const Chooser *chooser, double most)
{
    size_t fitting = chooser->allowance / (chooser->checkpoints->bytes + sizeof(int32_t));
    return (uint32_t)fmax(fmin(fmin((double)fitting, MOST_CHECKPOINTS), most), FEWEST_CHECKPOINTS);
}

/* Within [MaxIters] it costs what a tape or stretches would. Spare slots keep a longer run from taking quadratic time.
 */
Schedule plan_schedule(const Chooser *chooser, Tape *tape, double most)
{
    const Checkpoints *checkpoints = chooser->checkpoints;
    const LoopHints *hints = checkpoints->reversal->loop->hints;
    Checkpoints numbered = *checkpoints;
    numbered.bytes += sizeof(int32_t);
    size_t spare = SPARE_CHECKPOINTS * numbered.bytes,
           rest = chooser->allowance > spare ? chooser->allowance - spare : 0;
    double expected = hints && hints->max_iters ? fmin(hints->max_iters, most) : INFINITY;
    Stretch stretch = best_stretch(&(Chooser){&numbered, tape, chooser->cost, rest, rest}, expected);
    double of_single_trips = weighed(chooser, round_trip(numbered.bytes, 0), chooser->cost->kept);
    if (expected * (double)numbered.bytes <= (double)rest &&
        !is_clearly_cheaper(cost_of(chooser, stretch, expected), of_single_trips))
        stretch = ONE_TRIP;
    bool is_bounded = most < INT32_MAX / 2;
    if (stretch.length) {
        uint32_t filled = (uint32_t)ceil(expected / stretch.length);
        return (Schedule){checkpoints, tape, stretch, filled + SPARE_CHECKPOINTS, filled, is_bounded, NULL};
    }
    stretch = cheapest_grouped(chooser, most, false);
    if (!is_clearly_cheaper(cost_of(chooser, stretch, INFINITY), of_single_trips))
        stretch = ONE_TRIP;
    uint32_t slots = count_slots(chooser, most);
    return (Schedule){checkpoints, tape, stretch, slots, slots / 2, is_bounded, NULL};
}

/* A stretch of a known number of trips costs only one replay, and is often in registers. */
bool prefers_pages(const Chooser *chooser, double most, Stretch stretch)
{
    enum { FEWEST_PAGED_TRIPS = 64 };
    const Reversal *reversal = chooser->checkpoints->reversal;
    const LoopHints *hints = reversal->loop->hints;
    double expected = hints && hints->max_iters ? fmin(hints->max_iters, most) : most;
    if (!reversal->module->tape_buffer || expected < FEWEST_PAGED_TRIPS ||
        expected * (double)chooser->tape->bytes_per_trip <= (double)chooser->allowance)
        return false;
    const Value *trips = exact_trips(reversal);
    return !stretch.length || !trips || trips->kind != VALUE_CONSTANT;
}

/* Only its first few trips get checkpoints, so that a short run takes no page. The other slots wait for a full buffer.
 */
Schedule plan_paged_schedule(const Chooser *chooser, Tape *tape, Paging *paging)
{
    enum { MOST_UNPAGED_TRIPS = 8 };
    uint32_t slots = count_slots(chooser, INFINITY), filled = (uint32_t)fmin(floor(slots / 2.0), MOST_UNPAGED_TRIPS);
    return (Schedule){chooser->checkpoints, tape, ONE_TRIP, slots, filled, .paging = paging};
}
