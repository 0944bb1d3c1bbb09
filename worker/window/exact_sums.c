#include "worker/window/exact_sums.h"

#include "common/types/decimal.h"

enum { HALF_BITS = 64 };

typedef enum { TERM_NARROW, TERM_WIDE, TERM_LOW_HALF, TERM_HIGH_HALF } Term;

/* Turns values into running sums, in place, going on from `sum`. Returns the last. */
static UInt128 accumulate(void *values, const uint8_t *nulls, size_t count, Term term, UInt128 sum)
{
    if (term == TERM_NARROW) {
        uint64_t *narrow = values;
        uint64_t narrow_sum = (uint64_t)sum;
        for (size_t index = 0; index < count; index++)
            narrow[index] = narrow_sum += nulls != NULL && nulls[index] ? 0 : narrow[index];
        return narrow_sum;
    }
    UInt128 *wide = values;
    for (size_t index = 0; index < count; index++) {
        Int128 value = nulls != NULL && nulls[index] ? 0 : (Int128)wide[index];
        if (term != TERM_WIDE)
            value = term == TERM_LOW_HALF ? (uint64_t)value : value >> HALF_BITS;
        wide[index] = sum += (UInt128)value;
    }
    return sum;
}

static void add_to_all(void *prefixes, Places places, Term term, UInt128 addend)
{
    if (term == TERM_NARROW)
        for (size_t place = places.first; place < places_end(places); place++)
            ((uint64_t *)prefixes)[place] += (uint64_t)addend;
    else
        for (size_t place = places.first; place < places_end(places); place++)
            ((UInt128 *)prefixes)[place] += addend;
}

static Status build_prefixes(Crew *crew, const Sheet *sheet, const Vector *column, Term term,
                             void **out, Error *err)
{
    const uint8_t width = term == TERM_NARROW ? sizeof(int64_t) : sizeof(Int128);
    const Places share = crew_share_of(crew, sheet->view.row_count);
    TRY(crew_allocate(crew, (sheet->view.row_count + 1) * width, out, err));
    if (crew->index == 0)
        memset(*out, 0, width);
    char *sums_after = (char *)*out + width;
    UInt128 sum = 0;
    for (Places left = share; left.count > 0;) {
        const Places places = places_take(&left, CHUNK_PLACES);
        Arena *scratch = crew_scratch(crew);
        const Vector fetched = sheet_fetch(sheet, scratch, column, places);
        void *values = sums_after + places.first * width;
        vector_copy_integers(&fetched, places.count, width, values);
        sum = accumulate(values, vector_nulls(scratch, &fetched, places.count), places.count, term,
                         sum);
    }
    CrewSums sums;
    TRY(crew_add_up(crew, sum, &sums, err));
    if (sums.before != 0)
        add_to_all(sums_after, share, term, sums.before);
    return crew_wait(crew, err);
}

Status exact_sums_build(ExactSums *sums, Crew *crew, const Sheet *sheet, const Vector *column,
                        Error *err)
{
    const Int128 count = sheet->view.row_count;
    Int128 least = 0;
    Int128 most = 0;
    *sums = (ExactSums){0};
    if (!decimal_multiply(MIN(column->min, 0), count, &least) ||
        !decimal_multiply(MAX(column->max, 0), count, &most)) {
        sums->shape = vector_of_exact(NULL, sizeof(Int128), -DECIMAL_MAX, DECIMAL_MAX);
        TRY(build_prefixes(crew, sheet, column, TERM_LOW_HALF, (void **)&sums->prefixes, err));
        return build_prefixes(crew, sheet, column, TERM_HIGH_HALF, (void **)&sums->high_prefixes,
                              err);
    }
    /* The zeros that all the values end in are left off while they are added. */
    const Int128 unit = power_of_ten(column->shift);
    Vector reduced = *column;
    reduced.shift = 0;
    reduced.min /= unit;
    reduced.max /= unit;
    const bool is_narrow = width_for_range(least / unit, most / unit) <= sizeof(int64_t);
    sums->shape = vector_of_exact(NULL, is_narrow ? sizeof(int64_t) : sizeof(Int128), least, most);
    sums->shape.shift = column->shift;
    return build_prefixes(crew, sheet, &reduced, is_narrow ? TERM_NARROW : TERM_WIDE,
                          (void **)&sums->prefixes, err);
}

static void *subtract_prefixes(const void *prefixes, uint8_t width, const Frames *frames,
                               size_t count, Arena *arena)
{
    void *sums = arena_allocate_zeroed(arena, count * width);
    const uint64_t *narrow = prefixes;
    const UInt128 *wide = prefixes;
    for (size_t piece = 0; piece < frames->piece_count; piece++) {
        const uint32_t *starts = frames->pieces[piece].starts;
        const uint32_t *ends = frames->pieces[piece].ends;
        if (width == sizeof *narrow)
            for (size_t index = 0; index < count; index++)
                ((uint64_t *)sums)[index] += narrow[ends[index]] - narrow[starts[index]];
        else
            for (size_t index = 0; index < count; index++)
                ((UInt128 *)sums)[index] += wide[ends[index]] - wide[starts[index]];
    }
    return sums;
}

Status join_sum_halves(Int128 high, UInt128 low, Int128 *out, Error *err)
{
    high += (Int128)(low >> HALF_BITS);
    *out = (Int128)((UInt128)high << HALF_BITS | (uint64_t)low);
    if (high >= INT64_MIN && high <= INT64_MAX && decimal_fits(*out))
        return STATUS_OK;
    return error_at(err, 0, SQLSTATE_NUMERIC_OUT_OF_RANGE, "a sum has more than %d digits",
                    DECIMAL_MAX_DIGITS);
}

Status exact_sums_find(const ExactSums *sums, const Frames *frames, size_t count, Arena *arena,
                       Vector *out, Error *err)
{
    void *values = subtract_prefixes(sums->prefixes, sums->shape.width, frames, count, arena);
    *out = sums->shape;
    out->values = values;
    if (sums->high_prefixes == NULL)
        return STATUS_OK;
    const Int128 *highs =
        subtract_prefixes(sums->high_prefixes, sizeof(Int128), frames, count, arena);
    Int128 *joined = values;
    for (size_t index = 0; index < count; index++)
        TRY(join_sum_halves(highs[index], (UInt128)joined[index], &joined[index], err));
    return STATUS_OK;
}
