#include "common/aggregates/moments.h"

#include "common/aggregates/packing.h"

/* Independent sums, so that an addition need not wait for the one before it. */
enum { LANES = 4 };

static inline double real_at(const char *reals, size_t index)
{
    double real;
    memcpy(&real, reals + index * sizeof real, sizeof real);
    return real;
}

/* Returns the value's distance from the origin. */
static inline double spread_add(Spread *spread, double count, double value)
{
    if (UNLIKELY(count == 0))
        spread->origin = value;
    const double distance = value - spread->origin;
    spread->sum += distance;
    spread->squares += distance * distance;
    return distance;
}

/* Returns the distance between the origins. */
static double spread_merge(Spread *spread, double count, Spread other, double other_count)
{
    if (count == 0)
        spread->origin = other.origin;
    const double gap = other.origin - spread->origin;
    spread->sum += other.sum + other_count * gap;
    spread->squares += other.squares + gap * (2 * other.sum + other_count * gap);
    return gap;
}

static void merge_moments(void *state, const char *bytes)
{
    Moments *moments = state;
    Moments other;
    memcpy(&other, bytes, sizeof other);
    spread_merge(&moments->x, moments->count, other.x, other.count);
    moments->count += other.count;
}

/* Returns how many of the rows it took. */
static size_t add_in_lanes(Moments *moments, const char *rows, size_t count)
{
    if (moments->count == 0)
        moments->x.origin = real_at(rows, 0);
    const double origin = moments->x.origin;
    double sums[LANES] = {0};
    double squares[LANES] = {0};
    size_t row = 0;
    for (; row + LANES <= count; row += LANES) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++) {
            const double distance = real_at(rows, row + lane) - origin;
            sums[lane] += distance;
            squares[lane] += distance * distance;
        }
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        moments->x.sum += sums[lane];
        moments->x.squares += squares[lane];
    }
    moments->count += (double)row;
    return row;
}

static void add_to_moments(void *states, const uint32_t *groups, size_t group_count,
                           const char *rows, size_t count)
{
    size_t row = group_count == 1 && count >= LANES ? add_in_lanes(states, rows, count) : 0;
    for (; row < count; row++) {
        Moments *moments = (Moments *)states + groups[row];
        spread_add(&moments->x, moments->count++, real_at(rows, row));
    }
}

static void merge_comoments(void *state, const char *bytes)
{
    Comoments *moments = state;
    Comoments other;
    memcpy(&other, bytes, sizeof other);
    const double y_gap = spread_merge(&moments->y, moments->count, other.y, other.count);
    const double x_gap = spread_merge(&moments->x, moments->count, other.x, other.count);
    moments->products +=
        other.products + x_gap * other.y.sum + y_gap * (other.x.sum + other.count * x_gap);
    moments->count += other.count;
}

static ALWAYS_INLINE void add_pair(Comoments *moments, const char *rows, size_t row)
{
    const double count = moments->count++;
    const double y_distance = spread_add(&moments->y, count, real_at(rows, 2 * row));
    moments->products += y_distance * spread_add(&moments->x, count, real_at(rows, 2 * row + 1));
}

static void add_to_comoments(void *states, const uint32_t *groups, size_t group_count,
                             const char *rows, size_t count)
{
    Comoments *moments = states;
    if (group_count > 1) {
        for (size_t row = 0; row < count; row++)
            add_pair(&moments[groups[row]], rows, row);
        return;
    }
    Comoments in_registers = *moments;
    for (size_t row = 0; row < count; row++)
        add_pair(&in_registers, rows, row);
    *moments = in_registers;
}

static void merge_higher_moments(void *state, const char *bytes)
{
    HigherMoments *moments = state;
    HigherMoments other;
    memcpy(&other, bytes, sizeof other);
    const double count = other.lower.count;
    const Spread spread = other.lower.x;
    const double gap = spread_merge(&moments->lower.x, moments->lower.count, spread, count);
    moments->cubes +=
        other.cubes + gap * (3 * spread.squares + gap * (3 * spread.sum + gap * count));
    moments->fourth_powers +=
        other.fourth_powers +
        gap * (4 * other.cubes + gap * (6 * spread.squares + gap * (4 * spread.sum + gap * count)));
    moments->lower.count += count;
}

static void add_to_higher_moments(void *states, const uint32_t *groups, size_t group_count,
                                  const char *rows, size_t count)
{
    (void)group_count;
    for (size_t row = 0; row < count; row++) {
        HigherMoments *moments = (HigherMoments *)states + groups[row];
        const double distance =
            spread_add(&moments->lower.x, moments->lower.count++, real_at(rows, row));
        const double square = distance * distance;
        moments->cubes += square * distance;
        moments->fourth_powers += square * square;
    }
}

const MomentKind moments_kind = {sizeof(Moments), sizeof(double), add_to_moments, merge_moments};
const MomentKind comoments_kind = {sizeof(Comoments), 2 * sizeof(double), add_to_comoments,
                                   merge_comoments};
const MomentKind higher_moments_kind = {sizeof(HigherMoments), sizeof(double),
                                        add_to_higher_moments, merge_higher_moments};

void moments_read(const MomentKind *kind, Text text, void *out)
{
    if (text.length == kind->state_bytes)
        kind->merge(out, text.bytes);
    else if (text.length == kind->row_bytes)
        kind->add_rows(out, vector_zero_rows, 1, text.bytes, 1);
}

void moments_add(const MomentKind *kind, void *states, const uint32_t *groups, size_t group_count,
                 const Vector *texts, size_t count, Arena *scratch)
{
    const char *run = packed_run(texts, count, kind->row_bytes);
    if (run != NULL) {
        kind->add_rows(states, groups, group_count, run, count);
        return;
    }
    /* The single rows are brought together, for the loop that takes many. */
    const Text *views = vector_texts(scratch, texts, count);
    char *rows = arena_allocate(scratch, (count + 1) * kind->row_bytes);
    uint32_t *row_groups = ARENA_ARRAY(scratch, uint32_t, count);
    size_t row_count = 0;
    for (size_t row = 0; row < count; row++) {
        if (views[row].length == kind->row_bytes) {
            memcpy(rows + row_count * kind->row_bytes, views[row].bytes, 2 * sizeof(double));
            row_groups[row_count++] = groups[row];
        } else if (views[row].length == kind->state_bytes) {
            kind->merge((char *)states + groups[row] * kind->state_bytes, views[row].bytes);
        }
    }
    kind->add_rows(states, row_groups, group_count, rows, row_count);
}
