#include "storage/parquet/spreading.h"

#include "common/kernels/movement.h"

/* A NULL takes the next value's place, so it is valid, and a packed text is empty. */
static ALWAYS_INLINE void spread(const char *restrict values, const uint8_t *restrict presence,
                                 size_t count, char *restrict out, size_t width)
{
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++) {
        memcpy(out + row * width, values, width);
        values += presence[row] * width;
    }
}

static void spread_by_width(const char *values, const uint8_t *presence, size_t count, char *out,
                            size_t width)
{
    switch (width) {
    case 1:
        spread(values, presence, count, out, 1);
        break;
    case 2:
        spread(values, presence, count, out, 2);
        break;
    case 4:
        spread(values, presence, count, out, 4);
        break;
    case 8:
        spread(values, presence, count, out, 8);
        break;
    default:
        spread(values, presence, count, out, sizeof(Int128));
        break;
    }
}

Vector spread_values(Arena *arena, const Vector *values, size_t value_count,
                     const uint8_t *presence, size_t row_count)
{
    const size_t width = values->width;
    const size_t ends = values->form == FORM_PACKED;
    char *out = arena_allocate(arena, (row_count + ends) * width);
    const size_t used = (size_t)((uint8_t *)memrchr(presence, 1, row_count) - presence) + 1;
    spread_by_width(values->values, presence, used, out, width);
    const char *last = (const char *)values->values + (value_count + ends - 1) * width;
    for (size_t row = used; row < row_count + ends; row++)
        memcpy(out + row * width, last, width);
    uint8_t *nulls = memset(arena_allocate(arena, row_count), 1, row_count);
    movement_kernels()->clear_marks(nulls, presence, row_count);
    Vector rows = *values;
    rows.nulls = nulls;
    rows.values = out;
    return rows;
}

Vector spread_no_values(Arena *arena, TypeClass class, size_t row_count)
{
    static const Vector by_class[] = {
        [CLASS_EXACT] = {.form = FORM_EXACT, .width = 1},
        [CLASS_REAL] = {.form = FORM_REAL, .width = sizeof(double)},
        [CLASS_TEXT] = {.form = FORM_PACKED, .width = sizeof(uint32_t)}};
    Vector vector = by_class[class];
    vector.values = vector.heap = arena_allocate_zeroed(arena, (row_count + 1) * vector.width);
    vector.nulls = memset(arena_allocate(arena, row_count), 1, row_count);
    return vector;
}
