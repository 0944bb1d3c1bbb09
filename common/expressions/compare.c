/* Comparisons, made on the integers as they are stored wherever that is possible. */
#include "common/expressions/construct.h"
#include "common/expressions/node.h"
#include "common/kernels/predicates.h"
#include "common/types/decimal.h"

static void mark_wide_interval(const Int128 *values, Interval interval, bool is_negated,
                               size_t count, uint8_t *marks)
{
    for (size_t row = 0; row < count; row++)
        marks[row] = ((values[row] >= interval.min) & (values[row] <= interval.max)) != is_negated;
}

/* The stored integers whose values lie in the interval, which is within the vector's bounds. */
static Interval stored_interval(const Vector *vector, Interval interval)
{
    const Int128 unit = power_of_ten(vector->shift);
    return (Interval){divide_up(interval.min, unit) - vector->base,
                      divide_down(interval.max, unit) - vector->base};
}

void exact_mark_interval(Arena *arena, const Vector *vector, Interval interval, bool is_negated,
                         size_t count, uint8_t *marks)
{
    const Interval clipped = {MAX(interval.min, vector->min), MIN(interval.max, vector->max)};
    const bool is_all = clipped.min == vector->min && clipped.max == vector->max;
    if (is_all || clipped.min > clipped.max) {
        memset(marks, is_all != is_negated, count);
        return;
    }
    const Interval stored = stored_interval(vector, clipped);
    if (vector->width == sizeof(Int128)) {
        mark_wide_interval(exact_stored(arena, vector, count), stored, is_negated, count, marks);
        return;
    }

    const Int128 lane_max = ((Int128)1 << (8 * vector->width - 1)) - 1;
    const Int128 low = MAX(stored.min, -lane_max - 1);
    const Int128 high = MIN(stored.max, lane_max);
    if (low > high || high - low > 2 * lane_max) {
        memset(marks, (low <= high) != is_negated, count);
        return;
    }
    const uint64_t span = (uint64_t)(high - low);
    predicate_kernels()->mark_range[width_index(vector->width)](
        exact_stored(arena, vector, count), count, (int64_t)(is_negated ? high + 1 : low),
        is_negated ? ~span - 1 : span, marks);
}

Status test_interval(Node *node, const Frame *frame, Truth *truth, Error *err)
{
    Vector value;
    TRY(node_run(node->arguments.items[0], frame, &value, err));
    const Vector exact = vector_ordered(frame->scratch, &value, frame->count);
    exact_mark_interval(frame->scratch, &exact, node->interval, node->is_negated, frame->count,
                        truth->marks);
    truth_set_nulls(truth, vector_nulls(frame->scratch, &value, frame->count), frame->count);
    return STATUS_OK;
}

/* Every comparison is `equal` or `less`, perhaps of the sides exchanged, perhaps flipped. */
typedef struct Relation {
    bool is_equality;
    uint8_t flip;
} Relation;

static const void *widen_stored(Arena *arena, Vector lanes, uint8_t width, size_t count)
{
    lanes.base = 0;
    return vector_integers(arena, &lanes, count, width);
}

/* Compares distances from the middle of both ranges, which need no more than the ranges' width. */
static void compare_lanes(Arena *arena, Relation relation, const Vector *left, const Vector *right,
                          size_t count, uint8_t *marks)
{
    const Vector first = exact_in_lanes(arena, left, count);
    const Vector second = exact_in_lanes(arena, right, count);
    const Int128 min = MIN(first.min, second.min);
    const Int128 max = MAX(first.max, second.max);
    const Int128 origin = min + (max - min + 1) / 2;
    uint8_t width = width_for_range(min - origin, max - origin);
    width = MAX(width, MAX(first.width, second.width));

    const OperandPair pair = {widen_stored(arena, first, width, count),
                              widen_stored(arena, second, width, count),
                              (int64_t)(first.base - origin), (int64_t)(second.base - origin)};
    const PredicateKernels *kernels = predicate_kernels();
    (relation.is_equality ? kernels->mark_equal : kernels->mark_less)[width_index(width)](
        pair, count, relation.flip, marks);
}

static void compare_exact(Arena *arena, Relation relation, const Vector *left, const Vector *right,
                          size_t count, uint8_t *marks)
{
    const unsigned left_zeros = exact_spare_zeros(left);
    const unsigned right_zeros = exact_spare_zeros(right);
    const Vector first = exact_drop_zeros(arena, left, MIN(left_zeros, right_zeros));
    const Vector second = exact_drop_zeros(arena, right, MIN(left_zeros, right_zeros));
    if (vector_fits_int64(&first) && vector_fits_int64(&second)) {
        compare_lanes(arena, relation, &first, &second, count, marks);
        return;
    }
    const Int128 *lefts = vector_integers(arena, &first, count, sizeof(Int128));
    const Int128 *rights = vector_integers(arena, &second, count, sizeof(Int128));
    for (size_t row = 0; row < count; row++)
        marks[row] = (relation.is_equality ? lefts[row] == rights[row]
                                           : lefts[row] < rights[row]) != relation.flip;
}

static void compare_texts(Relation relation, const Text *left, const Text *right, size_t count,
                          uint8_t *marks)
{
    for (size_t row = 0; row < count; row++) {
        const bool holds = relation.is_equality ? text_equal(left[row], right[row])
                                                : text_compare(left[row], right[row]) < 0;
        marks[row] = holds != relation.flip;
    }
}

void vectors_compare(Arena *arena, Comparison comparison, const Vector *left, const Vector *right,
                     size_t count, uint8_t *marks)
{
    if (comparison == COMPARE_GREATER || comparison == COMPARE_LESS_EQUAL) {
        vectors_compare(arena, comparison_mirror(comparison), right, left, count, marks);
        return;
    }
    const Relation relation = {comparison != COMPARE_LESS && comparison != COMPARE_GREATER_EQUAL,
                               comparison_holds(comparison, 1)};
    if (left->form == FORM_EXACT) {
        compare_exact(arena, relation, left, right, count, marks);
    } else if (left->form == FORM_REAL) {
        const Vector first = vector_ordered(arena, left, count);
        const Vector second = vector_ordered(arena, right, count);
        compare_lanes(arena, relation, &first, &second, count, marks);
    } else {
        compare_texts(relation, vector_texts(arena, left, count), vector_texts(arena, right, count),
                      count, marks);
    }
}

/* For IS [NOT] DISTINCT FROM, where NULL is a value like any other. */
static void settle_nulls(Arena *arena, bool is_distinct, const Vector *left, const Vector *right,
                         size_t count, uint8_t *marks)
{
    uint8_t *left_nulls = ARENA_ARRAY(arena, uint8_t, count);
    uint8_t *right_nulls = ARENA_ARRAY(arena, uint8_t, count);
    vector_copy_nulls(left, count, left_nulls);
    vector_copy_nulls(right, count, right_nulls);
    for (size_t row = 0; row < count; row++) {
        const uint8_t answer = (left_nulls[row] & right_nulls[row]) != is_distinct;
        marks[row] = (left_nulls[row] | right_nulls[row]) != 0 ? answer : marks[row];
    }
}

Status test_comparison(Node *node, const Frame *frame, Truth *truth, Error *err)
{
    Arena *scratch = frame->scratch;
    const size_t count = frame->count;
    const Comparison comparison = node->expr->comparison;
    Vector left, right;
    TRY(node_run(node->arguments.items[0], frame, &left, err));
    TRY(node_run(node->arguments.items[1], frame, &right, err));
    vectors_compare(scratch, comparison, &left, &right, count, truth->marks);
    if (left.nulls == NULL && right.nulls == NULL)
        return STATUS_OK;
    if (expr_passes_nulls(node->expr))
        truth_set_nulls(truth,
                        nulls_union(scratch, vector_nulls(scratch, &left, count),
                                    vector_nulls(scratch, &right, count), count),
                        count);
    else
        settle_nulls(scratch, comparison == COMPARE_DISTINCT, &left, &right, count, truth->marks);
    return STATUS_OK;
}
