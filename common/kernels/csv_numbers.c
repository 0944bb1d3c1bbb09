#include "common/kernels/csv_numbers.h"

#include "common/types/calendar.h"
#include "common/types/scanner.h"

#ifdef __SSE4_1__
#include <immintrin.h>
#endif

enum { DATE_BYTES = 10, TIMESTAMP_BYTES = 19, MICROSECOND_DIGITS = 6 };

#ifdef __SSE4_1__
/* Sixteen digits, the most significant first. */
static ALWAYS_INLINE int64_t add_up_digits(__m128i digits)
{
    const __m128i pairs = _mm_maddubs_epi16(digits, _mm_set1_epi16(1 << 8 | 10));
    const __m128i fours = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
    const __m128i eights =
        _mm_madd_epi16(_mm_packus_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000));
    const uint64_t halves = (uint64_t)_mm_cvtsi128_si64(eights);
    return (int64_t)((halves & UINT32_MAX) * 100000000 + (halves >> 32));
}

/* One shuffle drops the mark and moves the digits to their places, with zeros on both sides. There
 * is no branch, since the lengths of a column's fields follow no pattern. */
static ALWAYS_INLINE bool read_number(CsvNumberForm form, Text field, int64_t *out)
{
    const __m128i places = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m128i from_mark = _mm_add_epi8(places, _mm_set1_epi8((char)(form.scale - 16)));
    const __m128i sources = _mm_sub_epi8(from_mark, _mm_cmpgt_epi8(from_mark, _mm_set1_epi8(-1)));

    const unsigned length = (unsigned)MIN(field.length, (size_t)CSV_USUAL_DIGITS + 2);
    const __m128i bytes = _mm_loadu_si128((const __m128i *)field.bytes);
    const __m128i digits = _mm_sub_epi8(bytes, _mm_set1_epi8('0'));
    const __m128i is_digit =
        _mm_and_si128(_mm_cmpeq_epi8(_mm_min_epu8(digits, _mm_set1_epi8(9)), digits),
                      _mm_cmpgt_epi8(_mm_set1_epi8((char)length), places));
    const unsigned sign = field.bytes[0] == '-';
    const unsigned others = ~((unsigned)_mm_movemask_epi8(is_digit) | sign);
    const unsigned mark = (unsigned)__builtin_ctz(others);
    const unsigned end = (unsigned)__builtin_ctz(others & (others - 1));

    const int64_t magnitude = add_up_digits(_mm_shuffle_epi8(
        _mm_and_si128(digits, is_digit), _mm_add_epi8(sources, _mm_set1_epi8((char)mark))));
    *out = (magnitude ^ -(int64_t)sign) + sign;
    const bool has_fraction = form.scale > 0 && ((field.bytes[mark] == form.mark) &
                                                 (end == length) & (end - mark - 2 < form.scale));
    return ((mark == length) | has_fraction) & (mark - sign - 1 < form.whole_digits) &
           (form.allows_leading_zero | (field.bytes[sign] != '0') | (mark - sign == 1));
}
#else
static ALWAYS_INLINE bool read_number(CsvNumberForm form, Text field, int64_t *out)
{
    const bool is_negative = scan_byte(&field, '-');
    uint64_t magnitude = 0;
    const Text whole = scan_digits(&field, &magnitude);
    const bool has_mark = scan_byte(&field, form.mark);
    const size_t fraction = scan_digits(&field, &magnitude).length;
    for (size_t place = fraction; place < form.scale; place++)
        magnitude *= 10;
    *out = (int64_t)(is_negative ? 0 - magnitude : magnitude);
    return field.length == 0 && whole.length - 1 < form.whole_digits &&
           (!has_mark || fraction - 1 < form.scale) &&
           (form.allows_leading_zero || whole.bytes[0] != '0' || whole.length == 1);
}
#endif

static ALWAYS_INLINE size_t read_in_form(CsvNumberForm form, const Text *fields, size_t count,
                                         int64_t *restrict values, uint32_t *restrict odd_rows)
{
    size_t odd_count = 0;
    for (size_t row = 0; row < count; row++) {
        odd_rows[odd_count] = (uint32_t)row;
        odd_count += !read_number(form, fields[row], &values[row]);
    }
    return odd_count;
}

static size_t read_numbers(CsvNumberForm form, const Text *fields, size_t count, int64_t *values,
                           uint32_t *odd_rows)
{
    /* With a sign and the mark, it must fit a register. */
    form.whole_digits = (uint8_t)MIN(form.whole_digits, CSV_USUAL_DIGITS - 1 - form.scale);
    if (form.scale > 0)
        return read_in_form(form, fields, count, values, odd_rows);
    return read_in_form((CsvNumberForm){form.mark, form.whole_digits, 0, form.allows_leading_zero},
                        fields, count, values, odd_rows);
}

static ALWAYS_INLINE uint64_t load_word(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Whether the word is the pattern with any digits for its zeros. `separators` covers the rest. */
static ALWAYS_INLINE bool take_pairs(uint64_t word, uint64_t pattern, uint64_t separators,
                                     uint64_t *pairs)
{
    const uint64_t digits = word ^ pattern;
    *pairs = digits * 10 + (digits >> 8); /* each byte has the two digits that start there */
    return (((digits | (digits + 0x0606060606060606U)) & 0xf0f0f0f0f0f0f0f0U) |
            (digits & separators)) == 0;
}

static ALWAYS_INLINE bool read_date(const char *bytes, int64_t *days)
{
    uint64_t start;
    uint64_t end;
    const bool is_shaped =
        take_pairs(load_word(bytes), load_word("0000-00-"), 0xff0000ff00000000U, &start) &
        take_pairs(load_word(bytes + 2), load_word("00-00-00"), 0x0000ff0000ff0000U, &end);
    const CivilDate date = {(uint8_t)start * 100 + (uint8_t)end, (uint8_t)(end >> 24),
                            (uint8_t)(end >> 48)};
    *days = calendar_days(date);
    return is_shaped && calendar_is_valid(date);
}

static size_t read_dates(const Text *fields, size_t count, int64_t *values, uint32_t *odd_rows)
{
    size_t odd_count = 0;
    for (size_t row = 0; row < count; row++) {
        if (UNLIKELY(fields[row].length != DATE_BYTES ||
                     !read_date(fields[row].bytes, &values[row])))
            odd_rows[odd_count++] = (uint32_t)row;
    }
    return odd_count;
}

static ALWAYS_INLINE bool take_fraction(Text *rest, int64_t *out)
{
    uint64_t microseconds = 0;
    const size_t length = scan_digits(rest, &microseconds).length;
    for (size_t place = length; place < MICROSECOND_DIGITS; place++)
        microseconds *= 10;
    *out = (int64_t)microseconds;
    return length - 1 < MICROSECOND_DIGITS;
}

static ALWAYS_INLINE bool take_offset(Text *rest, int64_t *out)
{
    enum { MOST_HOURS = 14 };
    if (scan_byte(rest, 'Z'))
        return true;
    const bool is_west = scan_byte(rest, '-');
    uint64_t hours = 0;
    uint64_t minutes = 0;
    if (!(is_west || scan_byte(rest, '+')) || scan_digits(rest, &hours).length != 2 ||
        (scan_byte(rest, ':') && scan_digits(rest, &minutes).length != 2))
        return false;
    *out = (int64_t)(hours * 60 + minutes) * (is_west ? -1 : 1) * MICROSECONDS_PER_MINUTE;
    return hours <= MOST_HOURS && minutes < 60;
}

static ALWAYS_INLINE bool read_timestamp(bool has_zone, Text field, int64_t *out)
{
    int64_t days;
    uint64_t clock;
    if (field.length < TIMESTAMP_BYTES || !read_date(field.bytes, &days) ||
        (field.bytes[DATE_BYTES] != ' ' && field.bytes[DATE_BYTES] != 'T') ||
        !take_pairs(load_word(field.bytes + DATE_BYTES + 1), load_word("00:00:00"),
                    0x0000ff0000ff0000U, &clock))
        return false;
    Text rest = text_after(field, TIMESTAMP_BYTES);
    int64_t fraction = 0;
    int64_t offset = 0;
    if ((scan_byte(&rest, '.') && !take_fraction(&rest, &fraction)) ||
        (has_zone && !take_offset(&rest, &offset)) || rest.length > 0)
        return false;
    const int64_t hour = (uint8_t)clock;
    const int64_t minute = (uint8_t)(clock >> 24);
    const int64_t second = (uint8_t)(clock >> 48);
    *out = days * MICROSECONDS_PER_DAY + hour * MICROSECONDS_PER_HOUR +
           minute * MICROSECONDS_PER_MINUTE + second * MICROSECONDS_PER_SECOND + fraction - offset;
    return hour < 24 && minute < 60 && second < 60 && calendar_holds(*out);
}

static size_t read_timestamps(bool has_zone, const Text *fields, size_t count, int64_t *values,
                              uint32_t *odd_rows)
{
    size_t odd_count = 0;
    for (size_t row = 0; row < count; row++) {
        if (UNLIKELY(!read_timestamp(has_zone, fields[row], &values[row])))
            odd_rows[odd_count++] = (uint32_t)row;
    }
    return odd_count;
}

static size_t read_truths(const Text *fields, size_t count, int64_t *values, uint32_t *odd_rows)
{
    const uint64_t lower_case = 0x2020202020202020U;
    size_t odd_count = 0;
    for (size_t row = 0; row < count; row++) {
        const uint64_t word = load_word(fields[row].bytes) | lower_case;
        const bool is_true =
            (fields[row].length == 4) & (word << 32 == load_word("true    ") << 32);
        const bool is_false =
            (fields[row].length == 5) & (word << 24 == load_word("false   ") << 24);
        values[row] = is_true;
        odd_rows[odd_count] = (uint32_t)row;
        odd_count += !(is_true | is_false);
    }
    return odd_count;
}

const CsvNumberKernels KERNEL_TABLE(csv_number_kernels) = {
    .read_numbers = read_numbers,
    .read_truths = read_truths,
    .read_dates = read_dates,
    .read_timestamps = read_timestamps,
};
