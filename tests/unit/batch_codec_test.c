#include "proto/batch_codec.h"
#include "tests/unit/random_batch.h"
#include "tests/unit/unit.h"

static const Type column_types[] = {{.id = TYPE_INTEGER},
                                    {.id = TYPE_DECIMAL, .precision = 38, .scale = 4},
                                    {.id = TYPE_DOUBLE},
                                    {.id = TYPE_TEXT},
                                    {.id = TYPE_TEXT}};
enum { COLUMN_COUNT = COUNT_OF(column_types) };

static Batch random_rows(Random *random, size_t count)
{
    Vector *columns = ARENA_ARRAY(random->arena, Vector, COLUMN_COUNT);
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        columns[column] = random_vector(random, column_types[column], count);
    return (Batch){columns, COLUMN_COUNT, count, random_below(random, 1000)};
}

static Message *encode(Arena *arena, const Batch *batch, uint32_t rank)
{
    Message *message = NULL;
    Error err;
    CU_ASSERT_FATAL(batch_encode(arena, batch, (MessageHeader){.source = rank}, &message, &err) ==
                    STATUS_OK);
    return message;
}

static Batch round_trip(Arena *arena, const Batch *batch, uint32_t rank)
{
    Message *message = encode(arena, batch, rank);
    Batch decoded = {0};
    Error err;
    CU_ASSERT_FATAL(batch_decode(arena, text_copy(arena, message_text(message)), rank,
                                 batch->column_count, &decoded, &err) == STATUS_OK);
    message_release(message);
    return decoded;
}

static size_t count_differences(const Batch *left, const Batch *right)
{
    size_t differences = 0;
    for (size_t column = 0; column < left->column_count; column++)
        for (size_t row = 0; row < left->row_count; row++)
            differences += value_compare(vector_class(&left->columns[column]),
                                         vector_value(&left->columns[column], row),
                                         vector_value(&right->columns[column], row)) != 0;
    return differences;
}

UNIT_TEST(batch_codec, every_form_keeps_its_values)
{
    Arena arena = {0};
    Random random = {1, &arena};
    for (size_t round = 0; round < 200; round++) {
        const Batch batch = random_rows(&random, 1 + random_below(&random, 300));
        const Batch decoded = round_trip(&arena, &batch, 1);
        CU_ASSERT_EQUAL(decoded.row_count, batch.row_count);
        CU_ASSERT_EQUAL(decoded.sequence, batch.sequence);
        CU_ASSERT_EQUAL(count_differences(&batch, &decoded), 0);
        CU_ASSERT_EQUAL(decoded.columns[0].width, batch.columns[0].width);
    }
    arena_destroy(&arena);
}

UNIT_TEST(batch_codec, a_dictionary_travels_only_with_enough_rows)
{
    Arena arena = {0};
    const Text entries[] = {text_of("north"), text_of(""), text_of("south")};
    const Dictionary dictionary = {dictionary_new_id(), COUNT_OF(entries), entries};
    const int8_t codes[] = {2, 0, 2, 1};
    Vector coded = vector_of_exact(arena_copy(&arena, codes, sizeof codes), 1, 0, 2);
    coded.form = FORM_CODED;
    coded.dictionary = &dictionary;
    const Batch batch = {&coded, 1, COUNT_OF(codes), 0};

    const Vector first = round_trip(&arena, &batch, 1).columns[0];
    CU_ASSERT_FATAL(first.form == FORM_CODED);
    CU_ASSERT_NOT_EQUAL(first.dictionary->id, dictionary.id);
    CU_ASSERT_EQUAL(round_trip(&arena, &batch, 1).columns[0].dictionary->id, first.dictionary->id);
    CU_ASSERT_NOT_EQUAL(round_trip(&arena, &batch, 2).columns[0].dictionary->id,
                        first.dictionary->id);

    const Batch short_batch = batch_slice(&arena, &batch, 0, 2);
    const Batch plain = round_trip(&arena, &short_batch, 1);
    CU_ASSERT_EQUAL(plain.columns[0].form, FORM_PACKED);
    CU_ASSERT_EQUAL(count_differences(&short_batch, &plain), 0);
    arena_destroy(&arena);
}

UNIT_TEST(batch_codec, a_long_entry_that_no_row_uses_stays_behind)
{
    enum { LONG_BYTES = 100000 };
    Arena arena = {0};
    const Text entries[] = {text_copy(&arena, text_of("used")),
                            {arena_allocate_zeroed(&arena, LONG_BYTES), LONG_BYTES}};
    const Dictionary dictionary = {dictionary_new_id(), COUNT_OF(entries), entries};
    Vector coded = vector_of_exact(arena_allocate_zeroed(&arena, 4), 1, 0, 1);
    coded.form = FORM_CODED;
    coded.dictionary = &dictionary;
    const Batch batch = {&coded, 1, 4, 0};

    const Batch received = round_trip(&arena, &batch, 1);
    CU_ASSERT_EQUAL(received.columns[0].form, FORM_PACKED);
    CU_ASSERT_EQUAL(count_differences(&batch, &received), 0);
    arena_destroy(&arena);
}

UNIT_TEST(batch_codec, every_cut_is_refused)
{
    Arena arena = {0};
    Random random = {2, &arena};
    const Batch batch = random_rows(&random, 40);
    Message *message = encode(&arena, &batch, 1);
    for (size_t length = 0; length < message->length; length++) {
        Batch decoded;
        Error err;
        CU_ASSERT(batch_decode(&arena, (Text){message->body, length}, 1, COLUMN_COUNT, &decoded,
                               &err) == STATUS_FAILED);
    }
    message_release(message);
    arena_destroy(&arena);
}

static bool texts_lie_within(Arena *arena, const Batch *batch, Text bytes)
{
    for (size_t column = 0; column < batch->column_count; column++) {
        if (vector_class(&batch->columns[column]) != CLASS_TEXT)
            continue;
        const Text *texts = vector_texts(arena, &batch->columns[column], batch->row_count);
        for (size_t row = 0; row < batch->row_count; row++)
            if (texts[row].bytes < bytes.bytes ||
                texts[row].bytes + texts[row].length > bytes.bytes + bytes.length)
                return false;
    }
    return true;
}

UNIT_TEST(batch_codec, damage_never_leads_outside_the_message)
{
    Arena arena = {0};
    Random random = {3, &arena};
    size_t refusals = 0;
    for (size_t round = 0; round < 3000; round++) {
        arena_reset(&arena);
        const Batch batch = random_rows(&random, 30);
        Message *message = encode(&arena, &batch, 1);
        message->body[random_below(&random, message->length)] = (char)random_below(&random, 256);
        Batch decoded;
        Error err;
        const bool is_refused = batch_decode(&arena, message_text(message), 1, COLUMN_COUNT,
                                             &decoded, &err) != STATUS_OK;
        CU_ASSERT(is_refused || texts_lie_within(&arena, &decoded, message_text(message)));
        refusals += is_refused;
        message_release(message);
    }
    CU_ASSERT(refusals > 0);
    arena_destroy(&arena);
}
