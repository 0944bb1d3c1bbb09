/* The item's high bits are the key. Its low bits are the value's distance from the least of its
 * type, or all ones for a NULL. Many groups hold and exchange such integers faster than bytes. */
#include "common/aggregates/short_ranked.h"

#include "common/aggregates/packing.h"
#include "common/kernels/level.h"
#include "common/types/type_rules.h"

enum { ITEM_BITS = 126 }; /* of magnitude, which 38 digits hold */

typedef struct Coding {
    int64_t least;
    unsigned bits;
    Int128 null_code;
} Coding;

/* For a type that packs into at most 64 bits. */
static Coding coding_of(Type type)
{
    Int128 min = INT64_MIN, max = INT64_MAX;
    if (type_class(type) == CLASS_EXACT)
        type_range(type, &min, &max);
    const unsigned bits = bit_length((uint64_t)(max - min)) + 1;
    return (Coding){(int64_t)min, bits, ((Int128)1 << bits) - 1};
}

static bool is_short_number(Type type)
{
    return packed_width(type) > 0 && packed_width(type) <= sizeof(int64_t);
}

bool short_ranked_suits(Type value, Type key)
{
    return is_short_number(value) && is_short_number(key) &&
           coding_of(value).bits + coding_of(key).bits <= ITEM_BITS;
}

static ALWAYS_INLINE void write_items(const Call *call, Coding coding, size_t width,
                                      void *restrict items)
{
    const size_t count = call->count;
    const int64_t *values =
        packed_numbers(call->scratch, &call->arguments[0], count, sizeof(int64_t));
    const int64_t *keys =
        packed_numbers(call->scratch, &call->arguments[1], count, sizeof(int64_t));
    const uint8_t *nulls = vector_nulls(call->scratch, &call->arguments[0], count);
    const Int128 step = coding.null_code + 1;
    for (size_t row = 0; row < count; row++)
        store_wide(items, row, width,
                   keys[row] * step + ((uint64_t)values[row] - (uint64_t)coding.least));
    for (size_t row = 0; nulls != NULL && row < count; row++)
        store_wide(items, row, width,
                   load_wide(items, row, width) | (nulls[row] != 0 ? coding.null_code : 0));
}

/* Takes a value and one ascending key. The caller skips NULL keys. */
static Status run_short_ranked(Call *call, Vector *out, Error *err)
{
    (void)err;
    const Coding coding = coding_of(expr_argument(call->expr, 0)->type);
    const Vector *key = &call->arguments[1];
    const bool has_bounds = vector_class(key) == CLASS_EXACT && vector_fits_int64(key);
    const Int128 min = (has_bounds ? key->min : INT64_MIN) * (coding.null_code + 1);
    const Int128 max =
        (has_bounds ? key->max : INT64_MAX) * (coding.null_code + 1) + coding.null_code;
    const uint8_t width = MAX(width_for_range(min, max), (uint8_t)sizeof(int64_t));
    void *items = arena_allocate(call->scratch, call->count * width);
    if (width == sizeof(int64_t))
        write_items(call, coding, sizeof(int64_t), items);
    else
        write_items(call, coding, sizeof(Int128), items);
    *out = vector_of_exact(items, width, min, max);
    return STATUS_OK;
}

static Status resolve_item(Resolution *resolution, Error *err)
{
    (void)err;
    resolution->call->type = type_decimal(DECIMAL_MAX_DIGITS, 0);
    return STATUS_OK;
}

static Status run_short_unranked(Call *call, Vector *out, Error *err)
{
    (void)err;
    const size_t count = call->count;
    const Coding coding = coding_of(call->expr->type);
    const Int128 *items = vector_integers(call->scratch, call->arguments, count, sizeof(Int128));
    int64_t *values = ARENA_ARRAY(call->scratch, int64_t, count);
    uint8_t *nulls = ARENA_ARRAY(call->scratch, uint8_t, count);
    vector_copy_nulls(call->arguments, count, nulls);
    for (size_t row = 0; row < count; row++) {
        const Int128 code = items[row] & coding.null_code;
        nulls[row] |= code == coding.null_code;
        values[row] = nulls[row] != 0 ? 0 : (int64_t)(code + coding.least);
    }
    *out = call_integer_results(call, values);
    if (type_class(call->expr->type) == CLASS_REAL)
        *out = vector_reals_from_ordered(call->scratch, out, count);
    out->nulls = memchr(nulls, 1, count) != NULL ? nulls : NULL;
    return STATUS_OK;
}

static const Function rows[] = {
    {"$short_ranked", .parameters = {PARAMETER_ANY, PARAMETER_ANY}, .run = run_short_ranked,
     .resolve = resolve_item, .handles_nulls = true,
     .summary = "A number, in an integer that orders as its key does."},
    {"$short_unranked", .parameters = {PARAMETER_ANY, PARAMETER_ANY}, .run = run_short_unranked,
     .resolve = resolve_by_model, .handles_nulls = true, .makes_nulls = true,
     .summary = "The number in such an integer."},
};

const FunctionFamily short_ranked_functions = {rows, COUNT_OF(rows)};
