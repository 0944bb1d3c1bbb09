/* Values are cut into groups of eight digits, and all the groups become words in one pass. Texts
 * are then copied from those words in pieces of a fixed size, so that no branch depends on a
 * length. */
#include "common/kernels/digits.h"

#include "common/types/calendar.h"

enum { MOST_WORDS = 3 };

/* Each step halves the groups of digits, in lanes that are just wide enough to divide them. */
static ALWAYS_INLINE void write_words(const uint32_t *restrict groups, size_t count,
                                      uint64_t *restrict words)
{
    uint16_t fours[2 * MOST_WORDS * DIGIT_ROWS], pairs[4 * MOST_WORDS * DIGIT_ROWS];
    for (size_t index = 0; index < count; index++) {
        fours[2 * index] = (uint16_t)(groups[index] / 10000);
        fours[2 * index + 1] = (uint16_t)(groups[index] % 10000);
    }
    for (size_t index = 0; index < 2 * count; index++) {
        pairs[2 * index] = fours[index] / 100;
        pairs[2 * index + 1] = fours[index] % 100;
    }
    for (size_t index = 0; index < 4 * count; index++)
        pairs[index] = (uint16_t)(pairs[index] / 10 | pairs[index] % 10 << 8 | ('0' << 8 | '0'));
    memcpy(words, pairs, count * sizeof *words);
}

static ALWAYS_INLINE unsigned leading_zero_digits(const uint64_t *words, unsigned word_count)
{
    unsigned zeros = 0;
    for (unsigned index = word_count; index-- > 0;) {
        const uint64_t digits = words[index] ^ ZERO_DIGITS;
        zeros = digits != 0 ? (unsigned)__builtin_ctzll(digits) / 8 : zeros + WORD_DIGITS;
    }
    return zeros;
}

static ALWAYS_INLINE unsigned trailing_zero_digits(const uint64_t *words, unsigned word_count)
{
    unsigned zeros = 0;
    for (unsigned index = 0; index < word_count; index++) {
        const uint64_t digits = words[index] ^ ZERO_DIGITS;
        zeros = digits != 0 ? (unsigned)__builtin_clzll(digits) / 8 : zeros + WORD_DIGITS;
    }
    return zeros;
}

/* Returns the row's end, which is `end` unless the row is NULL. */
static ALWAYS_INLINE char *finish_row(ListRows rows, size_t row, char *start, char *end)
{
    *start = ',';
    if (rows.nulls != NULL && rows.nulls[row] != 0)
        end = stpcpy(start + 1, "NULL");
    rows.offsets[row + 1] = (uint32_t)(end - rows.heap);
    return end;
}

static void split_signs(const int64_t *restrict values, size_t count, Decimals *restrict out)
{
    for (size_t row = 0; row < count; row++) {
        out->magnitudes[row] = values[row] < 0 ? -(uint64_t)values[row] : (uint64_t)values[row];
        out->is_negative[row] = values[row] < 0;
    }
}

static ALWAYS_INLINE void cut_into_groups(const uint64_t *magnitudes, size_t count,
                                          unsigned word_count, uint32_t *groups)
{
    for (size_t row = 0; row < count; row++) {
        uint64_t rest = magnitudes[row];
        for (unsigned index = word_count - 1; index > 0; index--, rest /= WORD_LIMIT)
            groups[row * word_count + index] = (uint32_t)(rest % WORD_LIMIT);
        groups[row * word_count] = (uint32_t)rest;
    }
}

static ALWAYS_INLINE void place_decimals(const Decimals *decimals, ListRows rows,
                                         unsigned word_count, bool has_fractions)
{
    const unsigned width = word_count * WORD_DIGITS;
    const bool trims_zeros = decimals->trims_zeros;
    uint32_t groups[MOST_WORDS * DIGIT_ROWS];
    uint64_t words[MOST_WORDS * (DIGIT_ROWS + 1)];
    cut_into_groups(decimals->magnitudes, rows.count, word_count, groups);
    write_words(groups, rows.count * word_count, words);

    char *start = rows.heap + rows.offsets[0];
    for (size_t row = 0; row < rows.count; row++) {
        const uint64_t *own = words + row * word_count;
        const unsigned scale = has_fractions ? decimals->scales[row] : 0;
        const unsigned skipped = MIN(leading_zero_digits(own, word_count), width - scale - 1);
        start[1] = '-';
        char *end = start + 1 + decimals->is_negative[row];
        memcpy(end, (const char *)own + skipped, width);
        end += width - scale - skipped;
        if (has_fractions) {
            const unsigned zeros = trims_zeros ? trailing_zero_digits(own, word_count) : 0;
            const unsigned kept = scale - MIN(zeros, scale);
            *end = '.';
            memcpy(end + 1, (const char *)own + width - scale, width);
            end += kept + (kept > 0);
        }
        start = finish_row(rows, row, start, end);
    }
}

static ALWAYS_INLINE void place_in_words(const Decimals *decimals, ListRows rows,
                                         unsigned word_count, unsigned largest_scale)
{
    if (largest_scale > 0)
        place_decimals(decimals, rows, word_count, true);
    else
        place_decimals(decimals, rows, word_count, false);
}

static void write_decimals(const Decimals *decimals, ListRows rows)
{
    uint64_t largest = 0;
    uint8_t scale = 0;
    for (size_t row = 0; row < rows.count; row++) {
        largest = MAX(largest, decimals->magnitudes[row]);
        scale = MAX(scale, decimals->scales[row]);
    }
    if (largest < WORD_LIMIT && scale < WORD_DIGITS)
        place_in_words(decimals, rows, 1, scale);
    else if (largest / WORD_LIMIT < WORD_LIMIT && scale < 2 * WORD_DIGITS)
        place_in_words(decimals, rows, 2, scale);
    else
        place_in_words(decimals, rows, MOST_WORDS, scale);
}

/* The comma takes the place of the last leading zero, so each row is one shift and one store. */
static void write_short_naturals(const int64_t *values, ListRows rows)
{
    uint32_t groups[DIGIT_ROWS], skipped_bits[DIGIT_ROWS];
    uint64_t words[DIGIT_ROWS];
    for (size_t row = 0; row < rows.count; row++) {
        const int32_t value = (int32_t)values[row];
        groups[row] = (uint32_t)value;
        skipped_bits[row] = 8 * (uint32_t)((value < 10) + (value < 100) + (value < 1000) +
                                           (value < 10000) + (value < 100000) + (value < 1000000));
    }
    write_words(groups, rows.count, words);
    for (size_t row = 0; row < rows.count; row++)
        words[row] = words[row] >> skipped_bits[row] ^ ('0' ^ ',');
    uint32_t offset = rows.offsets[0];
    for (size_t row = 0; row < rows.count; row++) {
        store_word(rows.heap + offset, words[row]);
        rows.offsets[row + 1] = offset += WORD_DIGITS - skipped_bits[row] / 8;
    }
}

/* Days become yyyymmdd. */
static void number_days(uint32_t *groups, size_t count)
{
    for (size_t row = 0; row < count; row++)
        groups[row] = calendar_yyyymmdd(calendar_date((int32_t)groups[row]));
}

static void write_dates(const int64_t *days, ListRows rows)
{
    uint32_t groups[DIGIT_ROWS];
    uint64_t words[DIGIT_ROWS];
    for (size_t row = 0; row < rows.count; row++)
        groups[row] = (uint32_t)days[row];
    number_days(groups, rows.count);
    write_words(groups, rows.count, words);
    char *start = rows.heap + rows.offsets[0];
    for (size_t row = 0; row < rows.count; row++)
        start = finish_row(rows, row, start, store_date_word(start + 1, words[row]));
}

/* Seconds become hh0mm0ss, whose zeros make way for colons. */
static void number_seconds(uint32_t *groups, size_t count)
{
    for (size_t row = 0; row < count; row++)
        groups[row] =
            groups[row] / 3600 * 1000000 + groups[row] / 60 % 60 * 1000 + groups[row] % 60;
}

static void write_timestamps(const int64_t *timestamps, ListRows rows)
{
    enum { FRACTION_DIGITS = 6, PARTS = 3 /* the date, the time and the fraction */ };
    static_assert((int)PARTS <= (int)MOST_WORDS, "write_words has room for no more");
    const uint64_t colons = (uint64_t)(':' - '0') << 16 | (uint64_t)(':' - '0') << 40;
    const size_t count = rows.count;
    uint32_t groups[PARTS * DIGIT_ROWS];
    uint64_t words[PARTS * DIGIT_ROWS];
    for (size_t row = 0; row < count; row++) {
        const uint64_t time = (uint64_t)calendar_time_of(timestamps[row]);
        groups[row] = (uint32_t)calendar_day_of(timestamps[row]);
        groups[count + row] = (uint32_t)(time / MICROSECONDS_PER_SECOND);
        groups[2 * count + row] = (uint32_t)(time % MICROSECONDS_PER_SECOND);
    }
    number_days(groups, count);
    number_seconds(groups + count, count);
    write_words(groups, PARTS * count, words);

    char *start = rows.heap + rows.offsets[0];
    for (size_t row = 0; row < count; row++) {
        char *end = store_date_word(start + 1, words[row]);
        *end++ = ' ';
        store_word(end, words[count + row] + colons);
        end += WORD_DIGITS;
        const uint64_t *fraction = &words[2 * count + row];
        const unsigned zeros = trailing_zero_digits(fraction, 1);
        store_word(end, *fraction >> 16 << 8 | '.');
        end += zeros < FRACTION_DIGITS ? 1 + FRACTION_DIGITS - zeros : 0;
        start = finish_row(rows, row, start, end);
    }
}

const DigitKernels KERNEL_TABLE(digit_kernels) = {.split_signs = split_signs,
                                                  .write_decimals = write_decimals,
                                                  .write_short_naturals = write_short_naturals,
                                                  .write_dates = write_dates,
                                                  .write_timestamps = write_timestamps};
