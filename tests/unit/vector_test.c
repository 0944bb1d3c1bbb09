#include "common/hash.h"
#include "common/kernels/movement.h"
#include "common/vectors/row_buffer.h"
#include "common/vectors/text_coder.h"
#include "tests/unit/unit.h"

static void append_vector(RowBuffer *buffer, Vector vector, size_t count)
{
    row_buffer_append(buffer, &(Batch){.columns = &vector, .column_count = 1, .row_count = count});
}

/* 100100, 99800 and 100300, held as one-byte offsets from 1000 hundreds. */
static Vector narrow_hundreds(Arena *arena)
{
    Vector vector = vector_of_exact(arena_copy(arena, (int8_t[]){1, -2, 3}, 3), 1, 99800, 100300);
    vector.base = 1000;
    vector.shift = 2;
    return vector;
}

UNIT_TEST(vector, marks_become_rows_at_every_level_and_density)
{
    enum { COUNT = 1000 };
    const CpuLevel best = kernel_level;
    for (unsigned trial = 0; trial < 10 * (best + 1); trial++) {
        kernel_level = (CpuLevel)(trial / 10);
        uint8_t marks[COUNT];
        uint32_t expected[COUNT];
        uint32_t rows[COUNT + SELECTION_SLACK];
        size_t count = 0;
        for (uint32_t i = 0; i < COUNT; i++) {
            marks[i] = hash_integer(i + 1) % (1U << trial % 10) == 0;
            if (marks[i])
                expected[count++] = i + 5;
        }
        CU_ASSERT_EQUAL(movement_kernels()->count_marks(marks, COUNT), count);
        CU_ASSERT_EQUAL(movement_kernels()->marks_to_rows(marks, COUNT, 5, rows), count);
        CU_ASSERT_EQUAL(memcmp(rows, expected, count * sizeof(uint32_t)), 0);
    }
    kernel_level = best;
}

UNIT_TEST(vector, hashes_depend_on_values_alone)
{
    Arena arena = {0};
    const Vector narrow = narrow_hundreds(&arena);
    const Value values[] = {{.exact = 100100}, {.exact = 99800}, {.exact = power_of_ten(30)}};
    const Vector wide = vector_from_values(&arena, CLASS_EXACT, values, 3);
    const uint64_t *first = vectors_hash(&arena, &narrow, 1, 3);
    const uint64_t *second = vectors_hash(&arena, &wide, 1, 3);
    CU_ASSERT(first[0] == second[0] && first[1] == second[1] && first[2] != second[2]);
    arena_destroy(&arena);
}

UNIT_TEST(vector, a_row_buffer_stays_narrow_until_it_must_widen)
{
    Arena arena = {0};
    RowBuffer *buffer = row_buffer_create(1);
    const Vector narrow = narrow_hundreds(&arena);
    append_vector(buffer, vector_select(&arena, &narrow, (uint32_t[]){2, 1}, 2), 2);
    CU_ASSERT_EQUAL(row_buffer_view(buffer, &arena).columns[0].width, 2);
    const Value values[] = {{.is_null = true}, {.exact = -power_of_ten(30) - 1}};
    append_vector(buffer, vector_from_values(&arena, CLASS_EXACT, values, 2), 2);
    const Vector *view = row_buffer_view(buffer, &arena).columns;
    CU_ASSERT(vector_value(view, 0).exact == 100300 && vector_value(view, 1).exact == 99800);
    CU_ASSERT(vector_value(view, 2).is_null && vector_value(view, 3).exact == values[1].exact);
    row_buffer_destroy(buffer);
    arena_destroy(&arena);
}

UNIT_TEST(vector, a_row_buffer_keeps_codes_until_plain_text_comes)
{
    Arena arena = {0};
    RowBuffer *buffer = row_buffer_create(1);
    TextCoder coder = {0};
    const Text texts[] = {text_of("oak"), text_of("elm"), text_of("oak")};
    const Vector plain = vector_of_texts(texts);
    uint32_t *codes = ARENA_ARRAY(&arena, uint32_t, 3);
    text_coder_encode(&coder, &plain, 3, codes);
    append_vector(buffer, text_coder_vector(&coder, &arena, codes, sizeof(uint32_t)), 3);
    text_coder_destroy(&coder);
    CU_ASSERT_EQUAL(row_buffer_view(buffer, &arena).columns[0].form, FORM_CODED);
    append_vector(buffer, plain, 3);
    const Vector *view = row_buffer_view(buffer, &arena).columns;
    for (size_t row = 0; row < 6; row++)
        CU_ASSERT(text_equal(vector_value(view, row).text, texts[row % 3]));
    row_buffer_destroy(buffer);
    arena_destroy(&arena);
}
