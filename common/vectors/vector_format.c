#include "common/vectors/vector_format.h"

#include "common/kernels/digits.h"
#include "common/types/calendar.h"
#include "common/types/decimal.h"
#include "common/types/format.h"
#include "common/types/type_rules.h"

#include <math.h>

/* The next `count` rows of a list, or as many of them as a kernel takes. */
static ListRows list_piece(ListRows list, size_t first, size_t count)
{
    return (ListRows){MIN(count, (size_t)DIGIT_ROWS), list.heap, list.offsets + first,
                      list.nulls != NULL ? list.nulls + first : NULL};
}

static void write_one(Type type, Value value, ListRows list, size_t row)
{
    char *start = list.heap + list.offsets[row];
    *start++ = ',';
    const size_t length = list.nulls != NULL && list.nulls[row] != 0
                              ? (size_t)(stpcpy(start, "NULL") - start)
                              : format_value(type, value, start).length;
    list.offsets[row + 1] = list.offsets[row] + 1 + (uint32_t)length;
}

static bool is_written_without_exponent(double real)
{
    return (fabs(real) >= 1e-4 && fabs(real) < 1e15) || real == 0;
}

static void write_plain_doubles(const double *reals, ListRows piece)
{
    Decimals decimals;
    int exponents[DIGIT_ROWS];
    decimals.trims_zeros = true;
    reals_find_digits(reals, piece.count, decimals.magnitudes, exponents);
    for (size_t row = 0; row < piece.count; row++) {
        decimals.scales[row] = (uint8_t)-exponents[row];
        decimals.is_negative[row] = signbit(reals[row]) != 0;
    }
    digit_kernels()->write_decimals(&decimals, piece);
}

static void write_reals(Type type, const double *reals, ListRows list)
{
    for (size_t row = 0; row < list.count;) {
        const size_t most = type.id == TYPE_DOUBLE ? MIN(list.count - row, (size_t)DIGIT_ROWS) : 0;
        size_t plain = 0;
        while (plain < most && is_written_without_exponent(reals[row + plain]))
            plain++;
        if (plain > 0)
            write_plain_doubles(reals + row, list_piece(list, row, plain));
        else
            write_one(type, (Value){.real = reals[row]}, list, row);
        row += MAX(plain, 1U);
    }
}

static bool are_on_calendar(const int64_t *timestamps, size_t count)
{
    bool are_on = true;
    for (size_t row = 0; row < count; row++)
        are_on &= timestamps[row] <= TIMESTAMP_MAX;
    return are_on;
}

static void write_narrow_piece(Type type, const int64_t *values, ListRows piece)
{
    const DigitKernels *kernels = digit_kernels();
    if (type_is_exact_number(type) && type.scale <= DIGIT_MAX_SCALE) {
        Decimals decimals;
        decimals.trims_zeros = type.trims_zeros;
        memset(decimals.scales, type.scale, sizeof decimals.scales);
        kernels->split_signs(values, piece.count, &decimals);
        kernels->write_decimals(&decimals, piece);
    } else if (type.id == TYPE_DATE) {
        kernels->write_dates(values, piece);
    } else if (type.id == TYPE_TIMESTAMP && are_on_calendar(values, piece.count)) {
        kernels->write_timestamps(values, piece);
    } else {
        for (size_t row = 0; row < piece.count; row++)
            write_one(type, (Value){.exact = values[row]}, piece, row);
    }
}

/* Zeros that are not printed need not be multiplied in, and the rest then mostly fits 64 bits. */
static void drop_unprinted_zeros(Vector *vector, Type *type)
{
    if (!type->trims_zeros || vector->shift == 0)
        return;
    const uint8_t zeros = MIN(vector->shift, type->scale);
    vector->min /= power_of_ten(zeros);
    vector->max /= power_of_ten(zeros);
    vector->shift -= zeros;
    type->scale -= zeros;
}

static void write_exacts(Arena *arena, Type type, Vector vector, ListRows list)
{
    drop_unprinted_zeros(&vector, &type);
    if (vector_fits_int64(&vector)) {
        const int64_t *values = vector_integers(arena, &vector, list.count, sizeof(int64_t));
        const bool are_short = type_is_exact_number(type) && type.scale == 0 &&
                               list.nulls == NULL && vector.min >= 0 &&
                               vector.max < SHORT_NATURAL_LIMIT;
        for (size_t first = 0; first < list.count; first += DIGIT_ROWS) {
            const ListRows piece = list_piece(list, first, list.count - first);
            if (are_short)
                digit_kernels()->write_short_naturals(values + first, piece);
            else
                write_narrow_piece(type, values + first, piece);
        }
        return;
    }
    const Int128 *values = vector_integers(arena, &vector, list.count, sizeof(Int128));
    for (size_t row = 0; row < list.count; row++)
        write_one(type, (Value){.exact = values[row]}, list, row);
}

static Vector write_list(Arena *arena, Type type, const Vector *vector, const uint8_t *nulls,
                         size_t count)
{
    const ListRows list = {count, arena_allocate(arena, count * (1 + FORMAT_MAX_BYTES)),
                           ARENA_ARRAY(arena, uint32_t, count + 1), nulls};
    list.offsets[0] = 0;
    if (vector->form == FORM_REAL)
        write_reals(type, vector_reals(arena, vector, count), list);
    else
        write_exacts(arena, type, *vector, list);
    return (Vector){
        .form = FORM_PACKED, .width = sizeof(uint32_t), .values = list.offsets, .heap = list.heap};
}

Vector vector_format_list(Arena *arena, Type type, const Vector *vector, size_t count)
{
    return write_list(arena, type, vector, vector_nulls(arena, vector, count), count);
}

void vector_format(Arena *arena, Type type, const Vector *vector, size_t count, Text *out)
{
    const Vector list = write_list(arena, type, vector, NULL, count);
    for (size_t row = 0; row < count; row++)
        out[row] = text_after(vector_packed_text(&list, row), 1);
}
