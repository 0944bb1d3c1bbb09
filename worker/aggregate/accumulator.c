#include "worker/aggregate/accumulator.h"

#include "common/expressions/blend.h"
#include "common/kernels/grouping.h"
#include "common/kernels/movement.h"
#include "worker/aggregate/text_states.h"

#include <math.h>

static bool is_count(AggregateKind kind)
{
    return aggregate_merge_kind(kind) == AGGREGATE_SUM_COUNTS;
}

static bool is_sum(const Accumulator *accumulator)
{
    return accumulator->kind == AGGREGATE_SUM || is_count(accumulator->kind);
}

Accumulator accumulator_create(AggregateKind kind, TypeClass class)
{
    return (Accumulator){.kind = kind, .class = class};
}

void accumulator_clear(Accumulator *accumulator)
{
    accumulator->group_count = accumulator->states.length = accumulator->empties.length = 0;
    accumulator->best_leads.length = 0;
    accumulator->is_wide = false;
    accumulator->sum_bound = 0;
    arena_reset(&accumulator->text_bytes);
}

void accumulator_destroy(Accumulator *accumulator)
{
    buffer_destroy(&accumulator->states);
    buffer_destroy(&accumulator->empties);
    buffer_destroy(&accumulator->best_leads);
    arena_destroy(&accumulator->text_bytes);
}

size_t accumulator_memory(const Accumulator *accumulator)
{
    return accumulator->states.capacity + accumulator->empties.capacity +
           accumulator->best_leads.capacity + arena_bytes(&accumulator->text_bytes);
}

static size_t state_bytes(const Accumulator *accumulator)
{
    if (accumulator->class == CLASS_TEXT)
        return text_state_bytes(accumulator->kind);
    return accumulator->is_wide ? sizeof(Int128) : sizeof(int64_t);
}

static bool is_bitwise(AggregateKind kind)
{
    return kind == AGGREGATE_BIT_AND || kind == AGGREGATE_BIT_OR || kind == AGGREGATE_BIT_XOR;
}

/* Where a state that is not a sum starts from. */
static Int128 worst_value(const Accumulator *accumulator)
{
    if (is_bitwise(accumulator->kind))
        return accumulator->kind == AGGREGATE_BIT_AND ? -1 : 0;
    if (accumulator->kind == AGGREGATE_PRODUCT)
        return real_to_ordered(1); /* a positive double's own bits */
    const Int128 largest = accumulator->is_wide ? power_of_ten(DECIMAL_MAX_DIGITS) : INT64_MAX;
    return accumulator->kind == AGGREGATE_MIN ? largest : -largest - 1;
}

static void add_groups(Accumulator *accumulator, size_t group_count, bool may_be_empty)
{
    const size_t old_count = accumulator->group_count;
    if (group_count == old_count)
        return;
    const size_t width = state_bytes(accumulator);
    buffer_pad(&accumulator->states, group_count * width);
    if (!is_sum(accumulator) && accumulator->class != CLASS_TEXT) {
        const Int128 worst = worst_value(accumulator);
        for (size_t group = old_count; group < group_count; group++)
            store_wide(accumulator->states.bytes, group, width, worst);
    }
    if (!is_count(accumulator->kind) && (may_be_empty || accumulator->empties.length > 0)) {
        buffer_pad(&accumulator->empties, old_count);
        memset(buffer_extend(&accumulator->empties, group_count - old_count), 1,
               group_count - old_count);
    }
    accumulator->group_count = group_count;
}

void accumulator_add_empty_group(Accumulator *accumulator)
{
    add_groups(accumulator, 1, true);
}

static void widen(Accumulator *accumulator)
{
    Buffer narrow = accumulator->states;
    accumulator->states = (Buffer){0};
    accumulator->is_wide = true;
    Int128 *states = buffer_extend(&accumulator->states, accumulator->group_count * sizeof(Int128));
    for (size_t group = 0; group < accumulator->group_count; group++)
        states[group] = !is_sum(accumulator) && group < accumulator->empties.length &&
                                accumulator->empties.bytes[group] != 0
                            ? worst_value(accumulator)
                            : ((const int64_t *)narrow.bytes)[group];
    buffer_destroy(&narrow);
}

static Status sum_overflow(Error *err)
{
    return error_set(err, SQLSTATE_NUMERIC_OUT_OF_RANGE, "sum is out of range");
}

static void sum_narrow(const void *values, uint8_t width, Grouping grouping, int64_t *states)
{
    const GroupingKernels *kernels = grouping_kernels();
    const unsigned index = width_index(width);
    const size_t count = grouping.row_count;
    if (grouping.group_count == 1)
        states[0] += kernels->total[index](values, count);
    else
        (grouping.is_runs ? kernels->sum_runs : kernels->sum)[index](values, grouping.groups, count,
                                                                     grouping.group_count, states);
}

static Status sum_wide(Int128 *states, const Int128 *values, const uint32_t *groups, size_t count,
                       Error *err)
{
    bool overflows = false;
    for (size_t row = 0; row < count; row++) {
        Int128 *state = &states[groups != NULL ? groups[row] : row];
        overflows |= __builtin_add_overflow(*state, values[row], state);
    }
    return overflows ? sum_overflow(err) : STATUS_OK;
}

/* Adds values whose sums over one batch fit 64 bits, each times 2^shift, to wide states. */
static Status sum_few_wide(Int128 *states, const void *values, uint8_t width, unsigned shift,
                           Grouping grouping, Error *err)
{
    int64_t narrow[FEW_GROUPS] = {0};
    sum_narrow(values, width, grouping, narrow);
    Int128 sums[FEW_GROUPS];
    for (size_t group = 0; group < grouping.group_count; group++)
        sums[group] = narrow[group] * ((Int128)1 << shift);
    return sum_wide(states, sums, NULL, grouping.group_count, err);
}

/* Each half of the values is summed alone, so few states are added to once per batch. */
static Status sum_in_halves(Int128 *states, const int64_t *values, Grouping grouping,
                            Arena *scratch, Error *err)
{
    int64_t *lows = ARENA_ARRAY(scratch, int64_t, grouping.row_count);
    int32_t *highs = ARENA_ARRAY(scratch, int32_t, grouping.row_count);
    grouping_kernels()->halve(values, grouping.row_count, lows, highs);
    TRY(sum_few_wide(states, lows, sizeof(int64_t), 0, grouping, err));
    return sum_few_wide(states, highs, sizeof(int32_t), 32, grouping, err);
}

static Status add_exact_sum(Accumulator *accumulator, const Vector *values, Grouping grouping,
                            Arena *scratch, Error *err)
{
    const size_t count = grouping.row_count;
    const UInt128 batch_bound =
        vector_fits_int64(values) ? (UInt128)MAX(values->max, -values->min) * count : UINT64_MAX;
    if (!accumulator->is_wide && (accumulator->sum_bound += batch_bound) > INT64_MAX)
        widen(accumulator);
    void *states = accumulator->states.bytes;
    if (accumulator->is_wide && (!vector_fits_int64(values) || grouping.group_count > FEW_GROUPS))
        return sum_wide(states, vector_integers(scratch, values, count, sizeof(Int128)),
                        grouping.groups, count, err);
    if (batch_bound > INT64_MAX)
        return sum_in_halves(states, vector_integers(scratch, values, count, sizeof(int64_t)),
                             grouping, scratch, err);
    const uint8_t width = values->rows == NULL && values->base == 0 && values->shift == 0
                              ? MIN(values->width, (uint8_t)sizeof(int64_t))
                              : width_for_range(values->min, values->max);
    const void *integers = vector_integers(scratch, values, count, width);
    if (accumulator->is_wide)
        return sum_few_wide(states, integers, width, 0, grouping, err);
    sum_narrow(integers, width, grouping, states);
    return STATUS_OK;
}

static void add_real_sum(Accumulator *accumulator, const Vector *values, Grouping grouping,
                         Arena *scratch)
{
    accumulator->has_infinite_input |= grouping_kernels()->sum_reals(
        vector_reals(scratch, values, grouping.row_count), grouping.groups, grouping.row_count,
        grouping.group_count, (double *)accumulator->states.bytes);
}

static void add_wide_extreme(Accumulator *accumulator, const Int128 *values, Grouping grouping)
{
    Int128 *states = (Int128 *)accumulator->states.bytes;
    const bool is_min = accumulator->kind == AGGREGATE_MIN;
    for (size_t row = 0; row < grouping.row_count; row++) {
        Int128 *state = &states[grouping.groups[row]];
        *state = is_min ? MIN(*state, values[row]) : MAX(*state, values[row]);
    }
}

static void add_extreme(Accumulator *accumulator, const Vector *values, Grouping grouping,
                        Arena *scratch)
{
    const size_t count = grouping.row_count;
    if (accumulator->is_wide) {
        add_wide_extreme(accumulator, vector_integers(scratch, values, count, sizeof(Int128)),
                         grouping);
        return;
    }
    const Vector ordered = vector_ordered(scratch, values, count);
    const uint8_t width = width_for_range(ordered.min, ordered.max);
    const void *integers = vector_integers(scratch, &ordered, count, width);
    const bool is_min = accumulator->kind == AGGREGATE_MIN;
    int64_t *states = (int64_t *)accumulator->states.bytes;
    if (grouping.group_count > 1) {
        (is_min ? grouping_kernels()->min : grouping_kernels()->max)[width_index(width)](
            integers, grouping.groups, count, grouping.group_count, states);
        return;
    }
    int64_t min;
    int64_t max;
    movement_kernels()->find_range[width_index(width)](integers, count, &min, &max);
    states[0] = is_min ? MIN(states[0], min) : MAX(states[0], max);
}

static ALWAYS_INLINE void keep_firsts(const void *values, Grouping grouping, Int128 unset,
                                      size_t width, void *states)
{
    for (size_t row = 0; row < grouping.row_count; row++) {
        const uint32_t group = grouping.groups[row];
        const Int128 state = load_wide(states, group, width);
        store_wide(states, group, width, state == unset ? load_wide(values, row, width) : state);
    }
}

/* Each group keeps the first value that it meets, so several such aggregates choose one row. */
static void add_firsts(Accumulator *accumulator, const Vector *values, Grouping grouping,
                       Arena *scratch)
{
    if (grouping.group_count == 1)
        grouping.row_count = 1;
    const Vector ordered = vector_ordered(scratch, values, grouping.row_count);
    const void *integers =
        vector_integers(scratch, &ordered, grouping.row_count, (uint8_t)state_bytes(accumulator));
    if (accumulator->is_wide)
        keep_firsts(integers, grouping, worst_value(accumulator), sizeof(Int128),
                    accumulator->states.bytes);
    else
        keep_firsts(integers, grouping, INT64_MIN, sizeof(int64_t), accumulator->states.bytes);
}

static ALWAYS_INLINE int64_t combine_bits(AggregateKind kind, int64_t left, int64_t right)
{
    if (kind == AGGREGATE_BIT_AND)
        return left & right;
    return kind == AGGREGATE_BIT_OR ? left | right : left ^ right;
}

static ALWAYS_INLINE void fold_bits(AggregateKind kind, const int64_t *restrict values,
                                    Grouping grouping, int64_t *restrict states)
{
    if (grouping.group_count == 1) {
        int64_t bits = states[0];
#pragma GCC unroll 4
        for (size_t row = 0; row < grouping.row_count; row++)
            bits = combine_bits(kind, bits, values[row]);
        states[0] = bits;
        return;
    }
    for (size_t row = 0; row < grouping.row_count; row++)
        states[grouping.groups[row]] =
            combine_bits(kind, states[grouping.groups[row]], values[row]);
}

static void add_bits(Accumulator *accumulator, const int64_t *values, Grouping grouping)
{
    int64_t *states = (int64_t *)accumulator->states.bytes;
    if (accumulator->kind == AGGREGATE_BIT_AND)
        fold_bits(AGGREGATE_BIT_AND, values, grouping, states);
    else if (accumulator->kind == AGGREGATE_BIT_OR)
        fold_bits(AGGREGATE_BIT_OR, values, grouping, states);
    else
        fold_bits(AGGREGATE_BIT_XOR, values, grouping, states);
}

static void add_factors(Accumulator *accumulator, const double *values, Grouping grouping)
{
    double *states = (double *)accumulator->states.bytes;
    bool has_infinite_input = false;
    for (size_t row = 0; row < grouping.row_count; row++) {
        states[grouping.groups[row]] *= values[row];
        has_infinite_input |= !isfinite(values[row]);
    }
    accumulator->has_infinite_input |= has_infinite_input;
}

static Vector without_nulls(const Vector *values, const uint8_t *nulls, Grouping *grouping,
                            Arena *scratch)
{
    const size_t count = grouping->row_count;
    uint8_t *has_value = memset(arena_allocate(scratch, count), 1, count);
    movement_kernels()->clear_marks(has_value, nulls, count);
    uint32_t *rows = ARENA_ARRAY(scratch, uint32_t, count + SELECTION_SLACK);
    grouping->row_count = movement_kernels()->marks_to_rows(has_value, count, 0, rows);
    grouping->is_runs = false;
    if (grouping->group_count > 1) {
        uint32_t *groups = ARENA_ARRAY(scratch, uint32_t, grouping->row_count);
        movement_kernels()->gather[width_index(sizeof(uint32_t))](grouping->groups, rows,
                                                                  grouping->row_count, groups);
        grouping->groups = groups;
    }
    return vector_select(scratch, values, rows, grouping->row_count);
}

/* A search of few groups costs less than a visit to each row's. */
static bool may_have_empties(const Accumulator *accumulator, Grouping grouping)
{
    enum { GROUPS_PER_ROW = 8 };
    const Buffer *empties = &accumulator->empties;
    return empties->length > GROUPS_PER_ROW * grouping.row_count ||
           (empties->length > 0 && memchr(empties->bytes, 1, empties->length) != NULL);
}

static void note_values(Accumulator *accumulator, Grouping grouping)
{
    if (!may_have_empties(accumulator, grouping))
        return;
    char *empties = accumulator->empties.bytes;
    const size_t count = grouping.group_count == 1 ? 1 : grouping.row_count;
    for (size_t row = 0; row < count; row++)
        empties[grouping.groups[row]] = 0;
}

/* Where NULLs are few, adding zeros for them is cheaper than picking out the other rows. */
static Vector with_zeros(Accumulator *accumulator, Vector values, const uint8_t *nulls,
                         Grouping grouping, Arena *scratch)
{
    if (grouping.group_count == 1) {
        note_values(accumulator, grouping);
    } else if (may_have_empties(accumulator, grouping)) {
        uint8_t *empties = (uint8_t *)accumulator->empties.bytes;
        for (size_t row = 0; row < grouping.row_count; row++)
            empties[grouping.groups[row]] &= nulls[row];
    }
    values.nulls = NULL;
    const Vector zero = vector_constant(scratch, accumulator->class, (Value){0});
    return vectors_choose(scratch, nulls, &zero, &values, grouping.row_count);
}

/* Gives values that are not NULL, and notes the groups that get one. */
static Vector present_values(Accumulator *accumulator, Vector values, Grouping *grouping,
                             Arena *scratch)
{
    const size_t count = grouping->row_count;
    const uint8_t *nulls = vector_nulls(scratch, &values, count);
    const size_t null_count = nulls != NULL ? movement_kernels()->count_marks(nulls, count) : 0;
    if (null_count > 0 && 2 * null_count < count && is_sum(accumulator))
        return with_zeros(accumulator, values, nulls, *grouping, scratch);
    values.nulls = NULL;
    if (null_count > 0)
        values = without_nulls(&values, nulls, grouping, scratch);
    if (grouping->row_count > 0)
        note_values(accumulator, *grouping);
    return values;
}

/* What the rows add. Where one value can stand for them all, the grouping is cut to one row. */
static Vector contributions(AggregateKind kind, const Vector *values, Grouping *grouping,
                            Arena *scratch)
{
    const size_t count = grouping->row_count;
    const bool is_one_group = grouping->group_count == 1 && values->nulls == NULL && count > 0;
    if (is_one_group && (kind == AGGREGATE_COUNT_ROWS || kind == AGGREGATE_COUNT)) {
        grouping->row_count = 1;
        return vector_constant(scratch, CLASS_EXACT, (Value){.exact = (Int128)count});
    }
    if (is_one_group && vector_is_constant(values) && aggregate_ignores_repeats(kind))
        grouping->row_count = 1;
    return aggregate_each_row(kind, values, count, scratch);
}

static bool needs_wide_states(AggregateKind kind, const Vector *input)
{
    if (input->form != FORM_EXACT || is_bitwise(kind))
        return false;
    /* A narrow ANY takes the least integer to mean that it has no value yet. */
    return !vector_fits_int64(input) || (kind == AGGREGATE_ANY && input->min == INT64_MIN);
}

Status accumulator_add(Accumulator *accumulator, const Vector *values, bool is_merge,
                       Grouping grouping, Arena *scratch, Error *err)
{
    Vector input =
        is_merge ? *values : contributions(accumulator->kind, values, &grouping, scratch);
    if (!accumulator->is_wide && needs_wide_states(accumulator->kind, &input))
        widen(accumulator);
    add_groups(accumulator, grouping.group_count, input.nulls != NULL);
    if (vector_is_null_constant(&input))
        return STATUS_OK;
    input = present_values(accumulator, input, &grouping, scratch);
    if (grouping.row_count == 0)
        return STATUS_OK;
    if (is_sum(accumulator) && accumulator->class == CLASS_EXACT)
        return add_exact_sum(accumulator, &input, grouping, scratch, err);
    if (accumulator->class == CLASS_TEXT)
        return text_states_add(accumulator, &input, grouping, scratch, err);
    if (is_sum(accumulator))
        add_real_sum(accumulator, &input, grouping, scratch);
    else if (accumulator->kind == AGGREGATE_PRODUCT)
        add_factors(accumulator, vector_reals(scratch, &input, grouping.row_count), grouping);
    else if (is_bitwise(accumulator->kind))
        add_bits(accumulator, vector_integers(scratch, &input, grouping.row_count, sizeof(int64_t)),
                 grouping);
    else if (accumulator->kind == AGGREGATE_ANY)
        add_firsts(accumulator, &input, grouping, scratch);
    else
        add_extreme(accumulator, &input, grouping, scratch);
    return STATUS_OK;
}

Vector aggregate_each_row(AggregateKind kind, const Vector *values, size_t count, Arena *arena)
{
    if (kind != AGGREGATE_COUNT_ROWS && kind != AGGREGATE_COUNT)
        return *values;
    uint8_t *ones = memset(arena_allocate(arena, count), 1, count);
    if (kind == AGGREGATE_COUNT && values->nulls != NULL)
        movement_kernels()->clear_marks(ones, vector_nulls(arena, values, count), count);
    return vector_of_exact(ones, 1, 0, 1);
}

static Status wide_results(const Int128 *states, const uint8_t *empties, size_t count, Arena *arena,
                           Vector *out, Error *err)
{
    Value *values = ARENA_ARRAY(arena, Value, count);
    for (size_t group = 0; group < count; group++)
        values[group] =
            (Value){.is_null = empties != NULL && empties[group], .exact = states[group]};
    *out = vector_from_values(arena, CLASS_EXACT, values, count);
    const Int128 limit = power_of_ten(DECIMAL_MAX_DIGITS);
    return out->min <= -limit || out->max >= limit ? sum_overflow(err) : STATUS_OK;
}

static Vector narrow_results(const int64_t *states, const uint8_t *empties, size_t count,
                             Arena *arena)
{
    if (empties != NULL) {
        int64_t *filled = ARENA_ARRAY(arena, int64_t, count);
        for (size_t group = 0; group < count; group++)
            filled[group] = empties[group] != 0 ? 0 : states[group];
        states = filled;
    }
    int64_t min;
    int64_t max;
    movement_kernels()->find_range[width_index(sizeof(int64_t))](states, count, &min, &max);
    return vector_of_exact(states, sizeof(int64_t), min, max);
}

static Status real_sums(const Accumulator *accumulator, const double *sums, size_t count,
                        Vector *out, Error *err)
{
    *out = vector_of_reals(sums);
    for (size_t group = 0; group < count && !accumulator->has_infinite_input; group++)
        if (!isfinite(sums[group]))
            return error_set(err, SQLSTATE_NUMERIC_OUT_OF_RANGE, "%s is out of range",
                             is_sum(accumulator) ? "sum" : "product");
    return STATUS_OK;
}

Status accumulator_results(const Accumulator *accumulator, size_t first, size_t count, Arena *arena,
                           Vector *out, Error *err)
{
    const void *states = accumulator->states.bytes + first * state_bytes(accumulator);
    const uint8_t *empties = NULL;
    if (accumulator->empties.length > 0 && memchr(accumulator->empties.bytes + first, 1, count))
        empties = (const uint8_t *)accumulator->empties.bytes + first;
    if (accumulator->class == CLASS_TEXT) {
        *out = text_states_results(accumulator, first, count, arena);
    } else if (accumulator->is_wide) {
        TRY(wide_results(states, empties, count, arena, out, err));
    } else if (accumulator->class == CLASS_REAL &&
               (is_sum(accumulator) || accumulator->kind == AGGREGATE_PRODUCT)) {
        TRY(real_sums(accumulator, states, count, out, err));
    } else {
        *out = narrow_results(states, empties, count, arena);
        if (accumulator->class == CLASS_REAL)
            *out = vector_reals_from_ordered(arena, out, count);
    }
    out->nulls = empties;
    return STATUS_OK;
}
