/* The first and last steps of quantiles and mode, whose state is all of a group's values in any
 * order: numbers at their type's width, and texts each after its length. The last steps take the
 * state, a NULL of the values' type, whether the order is descending, and any fraction. */
#include "common/aggregates/packing.h"
#include "common/hash.h"
#include "common/kernels/level.h"
#include "common/types/decimal.h"

#include <math.h>

enum { STATE, MODEL, IS_DESCENDING, FRACTION };
enum { SORTED_COUNT = 24, MAX_BUCKET_BITS = 12 };

static Status run_packed(Call *call, Vector *out, Error *err)
{
    const size_t width = packed_width(expr_argument(call->expr, 0)->type);
    if (width > 0) {
        *out = packed_rows(call, packed_numbers(call->scratch, call->arguments, call->count, width),
                           width);
        return STATUS_OK;
    }
    const Text *values = call_texts(call, 0);
    Text *texts = ARENA_ARRAY(call->scratch, Text, call->count);
    for (size_t row = 0; row < call->count; row++)
        texts[row].length = sizeof(uint32_t) + values[row].length;
    TRY(call_start_texts(call, texts, err));
    for (size_t row = 0; row < call->count; row++) {
        text_append(&texts[row], &(uint32_t){(uint32_t)values[row].length}, sizeof(uint32_t));
        text_append(&texts[row], values[row].bytes, values[row].length);
    }
    *out = vector_of_texts(texts);
    return STATUS_OK;
}

/* A group's values, in memory that is used again for the next group. */
typedef struct Sample {
    Type type;
    size_t width, count;
    const char *bytes; /* the state */
    Text *texts;       /* for text alone */
    Arena *arena;
} Sample;

static Sample sample_of(const Call *call, Text state, Arena *arena)
{
    const Type type = expr_argument(call->expr, MODEL)->type;
    Sample sample = {type, packed_width(type), .bytes = state.bytes, .arena = arena};
    if (sample.width > 0) {
        sample.count = state.length / sample.width;
        return sample;
    }
    LIST(Text) texts = {0};
    while (state.length >= sizeof(uint32_t)) {
        uint32_t length;
        memcpy(&length, text_take(&state, sizeof length).bytes, sizeof length);
        LIST_APPEND(arena, &texts, text_take(&state, length));
    }
    sample.texts = texts.items;
    sample.count = texts.count;
    return sample;
}

static ALWAYS_INLINE Int128 number_at(const char *bytes, size_t index, size_t width)
{
    Int128 aligned;
    memcpy(&aligned, bytes + index * width, width);
    return load_wide(&aligned, 0, width);
}

/* The numbers of two neighbouring ranks, which count from 0. */
typedef struct Neighbours {
    size_t ranks[2];
    Int128 numbers[2];
} Neighbours;

static ALWAYS_INLINE void select_by_sorting(const char *bytes, size_t count, size_t width,
                                            Neighbours *wanted)
{
    /* Counting what goes before each number has no branch to mispredict. */
    for (size_t index = 0; index < count; index++) {
        const Int128 number = number_at(bytes, index, width);
        size_t rank = 0;
        for (size_t other = 0; other < index; other++)
            rank += number_at(bytes, other, width) <= number;
        for (size_t other = index + 1; other < count; other++)
            rank += number_at(bytes, other, width) < number;
        for (size_t side = 0; side < 2; side++)
            wanted->numbers[side] = rank == wanted->ranks[side] ? number : wanted->numbers[side];
    }
}

/* Buckets of equal width over the range of some numbers. */
typedef struct Buckets {
    Int128 min;
    unsigned shift;
    size_t count;
} Buckets;

static ALWAYS_INLINE size_t bucket_of(Buckets buckets, Int128 number, size_t width)
{
    if (width == sizeof(Int128))
        return (size_t)(((UInt128)number - (UInt128)buckets.min) >> buckets.shift);
    return ((uint64_t)number - (uint64_t)buckets.min) >> buckets.shift;
}

static ALWAYS_INLINE Buckets buckets_for(const char *bytes, size_t count, size_t width)
{
    Int128 min = number_at(bytes, 0, width);
    Int128 max = min;
    for (size_t index = 1; index < count; index++) {
        const Int128 number = number_at(bytes, index, width);
        min = width == sizeof(Int128) ? MIN(min, number) : MIN((int64_t)min, (int64_t)number);
        max = width == sizeof(Int128) ? MAX(max, number) : MAX((int64_t)max, (int64_t)number);
    }
    const UInt128 span = (UInt128)max - (UInt128)min;
    const unsigned span_bits =
        span >> 64 != 0 ? 64 + bit_length((uint64_t)(span >> 64)) : bit_length((uint64_t)span);
    const unsigned bits = MIN(bit_length(count), (unsigned)MAX_BUCKET_BITS);
    const unsigned shift = span_bits - MIN(span_bits, bits);
    return (Buckets){min, shift, (size_t)(span >> shift) + 1};
}

static void select_numbers(const Sample *sample, Neighbours *wanted);

/* The second rank is the least number of a later bucket, and the first the greatest before it. */
static ALWAYS_INLINE void select_around(const Sample *sample, size_t width, Int128 boundary,
                                        Neighbours *wanted)
{
    Int128 below = -DECIMAL_MAX;
    Int128 above = DECIMAL_MAX;
    for (size_t index = 0; index < sample->count; index++) {
        const Int128 number = number_at(sample->bytes, index, width);
        below = (number < boundary) & (number > below) ? number : below;
        above = (number >= boundary) & (number < above) ? number : above;
    }
    wanted->numbers[0] = below;
    wanted->numbers[1] = above;
}

/* Counts the numbers into buckets, and goes on with those of the bucket that has the ranks. The
 * range narrows by some bits each time, so no input takes more than a few passes. */
static ALWAYS_INLINE void select_by_buckets(const Sample *sample, size_t width, Neighbours *wanted)
{
    const char *bytes = sample->bytes;
    const size_t count = sample->count;
    if (count <= SORTED_COUNT) {
        select_by_sorting(bytes, count, width, wanted);
        return;
    }
    const Buckets buckets = buckets_for(bytes, count, width);
    uint32_t *sizes = ARENA_ZEROED(sample->arena, uint32_t, buckets.count);
    for (size_t index = 0; index < count; index++)
        sizes[bucket_of(buckets, number_at(bytes, index, width), width)]++;
    size_t bucket = 0;
    for (; wanted->ranks[0] >= sizes[bucket]; bucket++) {
        wanted->ranks[0] -= sizes[bucket];
        wanted->ranks[1] -= sizes[bucket];
    }
    if (wanted->ranks[1] >= sizes[bucket]) {
        const UInt128 end = (UInt128)buckets.min + ((UInt128)(bucket + 1) << buckets.shift);
        select_around(sample, width, (Int128)end, wanted);
    } else if (buckets.shift == 0) {
        wanted->numbers[0] = wanted->numbers[1] = buckets.min + (Int128)bucket;
    } else {
        char *kept = arena_allocate(sample->arena, (sizes[bucket] + 1U) * width);
        Sample rest = {.width = width, .bytes = kept, .arena = sample->arena};
        for (size_t index = 0; index < count; index++) {
            memcpy(kept + rest.count * width, bytes + index * width, width);
            rest.count += bucket_of(buckets, number_at(bytes, index, width), width) == bucket;
        }
        select_numbers(&rest, wanted);
    }
}

static void select_numbers(const Sample *sample, Neighbours *wanted)
{
    if (sample->width == sizeof(int32_t))
        select_by_buckets(sample, sizeof(int32_t), wanted);
    else if (sample->width == sizeof(int64_t))
        select_by_buckets(sample, sizeof(int64_t), wanted);
    else
        select_by_buckets(sample, sizeof(Int128), wanted);
}

/* Quickselect, with pivots that no order of the input can foresee. */
static Text select_text(Text *texts, size_t count, size_t rank)
{
    for (uint64_t draw = count;;) {
        assert(rank < count);
        const Text pivot = texts[(draw = hash_integer(draw + 1)) % count];
        size_t below = 0;
        size_t above = count;
        for (size_t index = 0; index < above;) {
            const Text text = texts[index];
            const int order = text_compare(text, pivot);
            Text *place = order < 0 ? &texts[below++] : &texts[order > 0 ? --above : index];
            texts[index] = *place;
            *place = text;
            index += order <= 0;
        }
        if (rank >= below && rank < above)
            return pivot;
        const size_t first = rank < below ? 0 : above;
        count = rank < below ? below : count - above;
        texts += first;
        rank -= first;
    }
}

typedef Status SampleFunction(const Call *call, const Sample *sample, const Value *arguments,
                              Value *out, Error *err);

static Status discrete_quantile(const Call *call, const Sample *sample, const Value *arguments,
                                Value *out, Error *err)
{
    (void)call, (void)err;
    const Int128 reached =
        divide_up(arguments[FRACTION].exact * sample->count, power_of_ten(QUOTIENT_SCALE));
    size_t rank = (size_t)MAX(reached, 1) - 1;
    if (arguments[IS_DESCENDING].exact != 0)
        rank = sample->count - 1 - rank;
    if (sample->width == 0) {
        out->text = select_text(sample->texts, sample->count, rank);
        return STATUS_OK;
    }
    Neighbours wanted = {.ranks = {rank, rank}};
    select_numbers(sample, &wanted);
    *out = packed_number_value(sample->type, wanted.numbers[0]);
    return STATUS_OK;
}

static Status continuous_quantile(const Call *call, const Sample *sample, const Value *arguments,
                                  Value *out, Error *err)
{
    const Int128 one = power_of_ten(QUOTIENT_SCALE);
    const Int128 fraction = arguments[FRACTION].exact;
    const Int128 place =
        (arguments[IS_DESCENDING].exact != 0 ? one - fraction : fraction) * (sample->count - 1);
    const size_t rank = (size_t)(place / one);
    const Int128 weight = place - one * rank;
    Neighbours wanted = {.ranks = {rank, rank + (weight > 0)}};
    select_numbers(sample, &wanted);
    if (type_class(sample->type) == CLASS_REAL) {
        const double low = real_from_ordered((int64_t)wanted.numbers[0]);
        const double high = real_from_ordered((int64_t)wanted.numbers[1]);
        const double share = (double)weight / (double)one;
        out->real = isfinite(high - low) ? low + share * (high - low)
                    : weight == 0        ? low
                                         : (1 - share) * low + share * high;
        return STATUS_OK;
    }
    const int added_digits = call->expr->type.scale - sample->type.scale;
    Int128 low, gap, step;
    const bool fits =
        decimal_shift(wanted.numbers[0], added_digits, &low) &&
        decimal_add(wanted.numbers[1], -wanted.numbers[0], &gap) &&
        decimal_multiply_rounded(gap, weight, (unsigned)(QUOTIENT_SCALE - added_digits), &step) &&
        decimal_add(low, step, &out->exact);
    return fits ? STATUS_OK
                : error_set(err, SQLSTATE_NUMERIC_OUT_OF_RANGE, "a quantile is out of range");
}

/* A value of the sample, and how often it occurs; 0 times in a free slot. */
typedef struct Frequency {
    uint32_t hash, index, count;
} Frequency;

static ALWAYS_INLINE int compare_at(const Sample *sample, size_t left, size_t right, size_t width)
{
    if (width == 0)
        return text_compare(sample->texts[left], sample->texts[right]);
    const Int128 first = number_at(sample->bytes, left, width);
    const Int128 second = number_at(sample->bytes, right, width);
    return (first > second) - (first < second);
}

static ALWAYS_INLINE uint32_t hash_at(const Sample *sample, size_t index, size_t width)
{
    if (width == 0)
        return (uint32_t)hash_bytes(sample->texts[index].bytes, sample->texts[index].length);
    const UInt128 number = (UInt128)number_at(sample->bytes, index, width);
    return (uint32_t)hash_integer((uint64_t)number + 3 * (uint64_t)(number >> 64));
}

static Frequency *grow_frequencies(Arena *arena, const Frequency *slots, size_t *mask)
{
    const size_t old_count = *mask + 1;
    *mask = 4 * old_count - 1;
    Frequency *grown = ARENA_ZEROED(arena, Frequency, *mask + 1);
    for (const Frequency *old = slots; old < slots + old_count; old++) {
        size_t slot = old->hash & *mask;
        while (old->count > 0 && grown[slot].count > 0)
            slot = (slot + 1) & *mask;
        if (old->count > 0)
            grown[slot] = *old;
    }
    return grown;
}

/* Of equally frequent values, the one whose comparison with the others has the sign `better`. */
static ALWAYS_INLINE size_t most_frequent(const Sample *sample, int better, size_t width)
{
    enum { FIRST_SLOTS = 1024 };
    size_t mask = power_of_two_above(MIN(2 * sample->count, (size_t)FIRST_SLOTS)) - 1;
    Frequency *slots = ARENA_ZEROED(sample->arena, Frequency, mask + 1);
    Frequency best = {0};
    size_t distinct = 0;
    for (uint32_t index = 0; index < sample->count; index++) {
        if (2 * distinct > mask)
            slots = grow_frequencies(sample->arena, slots, &mask);
        const uint32_t hash = hash_at(sample, index, width);
        size_t slot = hash & mask;
        while (slots[slot].count > 0 &&
               (slots[slot].hash != hash || compare_at(sample, slots[slot].index, index, width)))
            slot = (slot + 1) & mask;
        distinct += slots[slot].count == 0;
        const Frequency found = slots[slot] = (Frequency){hash, index, slots[slot].count + 1};
        if (found.count > best.count ||
            (found.count == best.count &&
             (int64_t)better * compare_at(sample, index, best.index, width) > 0))
            best = found;
    }
    return best.index;
}

static Status mode(const Call *call, const Sample *sample, const Value *arguments, Value *out,
                   Error *err)
{
    (void)call, (void)err;
    const int better = arguments[IS_DESCENDING].exact != 0 ? 1 : -1;
    if (sample->width == 0) {
        out->text = sample->texts[most_frequent(sample, better, 0)];
        return STATUS_OK;
    }
    size_t index;
    if (sample->width == sizeof(int32_t))
        index = most_frequent(sample, better, sizeof(int32_t));
    else if (sample->width == sizeof(int64_t))
        index = most_frequent(sample, better, sizeof(int64_t));
    else
        index = most_frequent(sample, better, sizeof(Int128));
    *out = packed_number_value(sample->type, number_at(sample->bytes, index, sample->width));
    return STATUS_OK;
}

enum { DISCRETE, CONTINUOUS, MODE };

static Status summarize_groups(const Call *call, Arena *arena, Value *results, Error *err)
{
    static SampleFunction *const functions[] = {discrete_quantile, continuous_quantile, mode};
    Value arguments[FRACTION + 1];
    for (size_t index = IS_DESCENDING; index < call_argument_count(call); index++)
        arguments[index] = vector_value(&call->arguments[index], 0);
    /* A window gives two values, with a weight that differs from row to row. */
    const bool has_row_fractions =
        call_argument_count(call) > FRACTION && !vector_is_constant(&call->arguments[FRACTION]);
    const Text *states = call_texts(call, STATE);
    const uint8_t *nulls = vector_nulls(call->scratch, call->arguments, call->count);
    for (size_t row = 0; row < call->count; row++) {
        arena_reset(arena);
        if (has_row_fractions)
            arguments[FRACTION] = vector_value(&call->arguments[FRACTION], row);
        TRY(call_admit_text(call, states[row].length, err));
        const Sample sample = sample_of(call, states[row], arena);
        results[row].is_null = sample.count == 0 || (nulls != NULL && nulls[row] != 0);
        if (!results[row].is_null)
            TRY(functions[call_variant(call)](call, &sample, arguments, &results[row], err));
    }
    return STATUS_OK;
}

static Status run_summary(Call *call, Vector *out, Error *err)
{
    Arena arena = {0};
    Value *results = ARENA_ARRAY(call->scratch, Value, call->count);
    const Status status = summarize_groups(call, &arena, results, err);
    arena_destroy(&arena);
    TRY(status);
    *out = vector_from_values(call->scratch, type_class(call->expr->type), results, call->count);
    return STATUS_OK;
}

static Status resolve_summary(Resolution *resolution, Error *err)
{
    (void)err;
    Expr *call = resolution->call;
    call->type = expr_argument(call, MODEL)->type;
    if (call->function->variant == CONTINUOUS && type_is_exact_number(call->type)) {
        const uint8_t scale = call->type.scale;
        call->type = type_number();
        call->type.scale = MAX(call->type.scale, scale);
    }
    return STATUS_OK;
}

#define SUMMARY(which)                                                                \
    .parameters = {PARAMETER_TEXT, PARAMETER_ANY, PARAMETER_ANY, PARAMETER_EXACT},    \
    .run = run_summary, .resolve = resolve_summary, .can_fail = call_always_can_fail, \
    .variant = (which), .handles_nulls = true, .makes_nulls = true

static const Function rows[] = {
    {"$packed", .parameters = {PARAMETER_ANY}, TYPE_TEXT, run_packed,
     .summary = "A list of one value."},
    {"$packed_for_mode", .parameters = {PARAMETER_ANY, PARAMETER_ANY}, TYPE_TEXT, run_packed,
     .summary = "The same, where only a $mode in that direction reads the whole list."},
    {"$quantile_disc", SUMMARY(DISCRETE), .summary = "The first value that reaches a fraction."},
    {"$quantile_cont", SUMMARY(CONTINUOUS), .summary = "The value interpolated at a fraction."},
    {"$mode", SUMMARY(MODE), .optional_count = 1, .summary = "The most frequent value."},
};

const FunctionFamily quantile_functions = {rows, COUNT_OF(rows)};
