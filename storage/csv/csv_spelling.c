#include "storage/csv/csv_spelling.h"

#include "common/types/calendar.h"
#include "common/types/parse.h"
#include "common/types/scanner.h"

#include <stdio.h>
#include <time.h>

enum {
    GROUP_DIGITS = 3,
    BIGINT_SAFE_DIGITS = 18,
    DOUBLE_SAFE_DIGITS = 15,
    DOUBLE_PRINTED_DIGITS = 17,
    MICROSECOND_DIGITS = 6,
    /* Respelling a date adds at most this to it. */
    MOMENT_GROWTH_BYTES = 48
};

#define TYPOGRAPHIC_MINUS "\xe2\x88\x92"

static Text take_digits(Text *text)
{
    return scan_digits(text, &(uint64_t){0});
}

/* The thousands separator that the text starts with, or an empty text. */
static Text group_separator(const CsvRules *rules, char point, Text text)
{
    /* The last three are the no-break space, its narrow form and the typographic apostrophe. */
    static const char *const separators[] = {
        ",", ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99"};
    if (text.length == 0 || text.bytes[0] == point)
        return text_of("");
    if (rules->thousands != 0)
        return (Text){text.bytes, text.bytes[0] == rules->thousands};
    for (size_t index = 0; index < COUNT_OF(separators); index++) {
        if (text_starts_with(text, text_of(separators[index])))
            return text_of(separators[index]);
    }
    return text_of("");
}

/* Copies the digits before the fraction, without their separators. */
static bool take_whole_part(const CsvRules *rules, char point, Text *rest, CsvSpelling *out)
{
    const Text first = take_digits(rest);
    text_extend(&out->text, first);
    const Text separator = group_separator(rules, point, *rest);
    if (separator.length == 0)
        return true;
    if (first.length == 0 || first.length > GROUP_DIGITS || first.bytes[0] == '0')
        return false;
    size_t group_count = 0;
    for (; text_starts_with(*rest, separator); group_count++) {
        *rest = text_after(*rest, separator.length);
        const Text group = take_digits(rest);
        if (group.length != GROUP_DIGITS)
            return false;
        text_extend(&out->text, group);
    }
    if (rules->thousands == 0 && (separator.bytes[0] == '.' || separator.bytes[0] == ' '))
        out->traits |= CSV_HAS_LOOSE_GROUPS;
    if (rest->length > 0 || group_count > 1)
        out->traits |= CSV_PROVES_MARK;
    return true;
}

static bool remove_separators(const CsvRules *rules, char point, Text field, CsvSpelling *out)
{
    if (field.length > sizeof out->room)
        return point == '.';
    out->text = (Text){out->room, 0};
    const size_t unsigned_length = field.length - (field.length > 0 && field.bytes[0] == '+');
    if (scan_sign(&field) || scan_prefix(&field, TYPOGRAPHIC_MINUS))
        text_append(&out->text, "-", 1);
    if (scan_byte(&field, '+') || scan_byte(&field, '-') ||
        !take_whole_part(rules, point, &field, out))
        return false;
    if (scan_byte(&field, point))
        text_append(&out->text, ".", 1);
    text_extend(&out->text, field);
    out->traits |= out->text.length < unsigned_length ? CSV_IS_RESPELLED : 0;
    return memchr(field.bytes, '.', field.length) == NULL;
}

/* Without the zeros at both ends. */
static size_t significant_digits(const Numeral *numeral)
{
    Text whole = numeral->whole;
    Text fraction = numeral->fraction;
    while (scan_byte(&whole, '0'))
        continue;
    while (fraction.length > 0 && fraction.bytes[fraction.length - 1] == '0')
        fraction.length--;
    while (whole.length == 0 && scan_byte(&fraction, '0'))
        continue;
    return whole.length + fraction.length;
}

static uint8_t clamp_digits(int64_t count)
{
    return (uint8_t)MAX(MIN(count, UINT8_MAX), 0);
}

static bool measure_number(CsvSpelling *out)
{
    Numeral numeral;
    double real;
    if (!scan_numeral(out->text, &numeral)) {
        out->traits |= CSV_NEEDS_DOUBLE;
        return parse_double(out->text, &real);
    }
    const size_t whole = numeral.whole.length;
    out->whole_digits = clamp_digits((int64_t)whole + numeral.exponent);
    out->scale = clamp_digits((int64_t)numeral.fraction.length - numeral.exponent);
    if (whole > 1 && numeral.whole.bytes[0] == '0')
        out->traits |= CSV_IS_CODE;
    if (out->whole_digits > BIGINT_SAFE_DIGITS && !parse_int64(out->text, &(int64_t){0}))
        out->traits |= CSV_EXCEEDS_BIGINT;
    if (numeral.has_exponent) /* a double may be printed so with any number of digits */
        return parse_double(out->text, &real) && (real != 0 || significant_digits(&numeral) == 0);
    const size_t most = out->scale > 0 ? DOUBLE_PRINTED_DIGITS : DOUBLE_SAFE_DIGITS;
    if (whole + numeral.fraction.length > most && significant_digits(&numeral) > most)
        out->traits |= CSV_EXCEEDS_DOUBLE;
    return true;
}

bool csv_respell_number(const CsvRules *rules, CsvDecimalMark mark, Text field, CsvSpelling *out)
{
    out->text = field;
    out->traits = CSV_HAS_VALUE;
    out->whole_digits = out->scale = 0;
    if (mark != CSV_MARK_PLAIN && (field.length == 0 || !scan_is_letter(field.bytes[0])) &&
        !remove_separators(rules, mark == CSV_MARK_COMMA ? ',' : '.', field, out))
        return false;
    return measure_number(out);
}

static void spell_date(CivilDate date, CsvSpelling *out)
{
    const int digits[] = {
        date.year / 1000, date.year / 100 % 10, date.year / 10 % 10, date.year % 10, '-' - '0',
        date.month / 10,  date.month % 10,      '-' - '0',           date.day / 10,  date.day % 10};
    for (size_t at = 0; at < COUNT_OF(digits); at++)
        out->room[at] = (char)('0' + digits[at]);
    out->text = (Text){out->room, COUNT_OF(digits)};
}

/* strptime has no %f, so the format is applied in two parts around it. */
static bool apply_format(const char *format, Text field, CsvSpelling *out)
{
    char text[CSV_SPELLING_BYTES];
    char before[CSV_SPELLING_BYTES];
    const char *gap = strstr(format, "%f");
    (void)snprintf(text, sizeof text, "%.*s", (int)field.length, field.bytes);
    (void)snprintf(before, sizeof before, "%.*s", gap != NULL ? (int)(gap - format) : -1, format);
    struct tm parts = {.tm_mday = 1};
    const char *end = strptime(text, before, &parts);
    Text fraction = text_of("");
    if (end != NULL && gap != NULL) {
        fraction = take_digits(&(Text){end, strlen(end)});
        end = strptime(end + fraction.length, gap + 2, &parts);
    }
    if (end != text + field.length)
        return false;
    spell_date((CivilDate){parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday}, out);
    if (strstr(format, "%H") == NULL && strstr(format, "%M") == NULL && !strstr(format, "%T") &&
        parts.tm_hour == 0)
        return true;
    char *time = out->room + out->text.length;
    time += sprintf(time, " %02d:%02d:%02d.%.*s0", parts.tm_hour, parts.tm_min, parts.tm_sec,
                    (int)fraction.length, fraction.bytes);
    const long minutes = (parts.tm_gmtoff < 0 ? -parts.tm_gmtoff : parts.tm_gmtoff) / 60;
    if (strstr(format, "%z") != NULL)
        time += sprintf(time, "%c%02ld:%02ld", parts.tm_gmtoff < 0 ? '-' : '+', minutes / 60,
                        minutes % 60);
    out->text.length = (size_t)(time - out->room);
    return true;
}

/* Rewrites 31/01/2024, 1-31-2024 or 2024.01.31, and leaves any other text as it is. */
static bool reorder_date(CsvDateOrder order, Text field, CsvSpelling *out)
{
    uint64_t numbers[3] = {0};
    size_t lengths[3] = {scan_digits(&field, &numbers[0]).length};
    const char separator = (char)(field.length > 0 ? field.bytes[0] : '\0');
    if (separator != '/' && separator != '-' && separator != '.')
        return true;
    for (size_t part = 1; part < COUNT_OF(numbers) && scan_byte(&field, separator); part++)
        lengths[part] = scan_digits(&field, &numbers[part]).length;
    const size_t year = lengths[0] == 4 ? 0 : 2;
    if (lengths[year] != 4 || lengths[1] > 2 || lengths[2 - year] > 2)
        return true;
    const bool is_month_first = year == 2 && order == CSV_MONTH_FIRST;
    spell_date((CivilDate){(int32_t)numbers[year], (int32_t)numbers[is_month_first ? 0 : 1],
                           (int32_t)numbers[is_month_first ? 1 : 2 - year]},
               out);
    text_extend(&out->text, field);
    return year == 0 || order != CSV_ORDER_UNCLEAR;
}

/* Of what follows the first colon of a time. */
static unsigned clock_traits(Text rest)
{
    unsigned traits = CSV_HAS_TIME;
    while (scan_byte(&rest, ':'))
        (void)take_digits(&rest);
    if (scan_byte(&rest, '.')) {
        Text digits = take_digits(&rest);
        (void)text_take(&digits, MICROSECOND_DIGITS);
        while (scan_byte(&digits, '0'))
            continue;
        traits |= digits.length > 0 ? CSV_EXCEEDS_MICROSECONDS : 0;
    }
    scan_spaces(&rest);
    (void)(scan_prefix(&rest, "am") || scan_prefix(&rest, "pm"));
    return traits | (rest.length > 0 ? CSV_HAS_ZONE : 0);
}

static unsigned time_traits(Text text)
{
    const char *colon = memchr(text.bytes, ':', text.length);
    return colon != NULL ? clock_traits(text_after(text, (size_t)(colon - text.bytes))) : 0;
}

bool csv_respell_moment(const CsvRules *rules, CsvDateOrder order, Text field, CsvSpelling *out)
{
    if (field.length + MOMENT_GROWTH_BYTES > sizeof out->room)
        return false;
    out->text = field;
    const bool has_format =
        (rules->timestamp_format != NULL && apply_format(rules->timestamp_format, field, out)) ||
        (rules->date_format != NULL && apply_format(rules->date_format, field, out));
    /* Digits alone are a number, even if SQL would take them for a date. */
    if (!has_format && (take_digits(&(Text){field.bytes, field.length}).length == field.length ||
                        !reorder_date(order, field, out)))
        return false;
    out->traits = CSV_HAS_VALUE | time_traits(out->text);
    int64_t instant;
    if (out->traits == CSV_HAS_VALUE && parse_date(out->text, &(int32_t){0}))
        return true;
    out->traits |= CSV_HAS_TIME;
    return parse_timestamp(out->text, &instant);
}

bool csv_is_time_of_day(Text field)
{
    Text rest = field;
    const size_t hour_digits = take_digits(&rest).length;
    /* 1:30 is as likely a score or a ratio. */
    return hour_digits > 0 && field.length > strlen("1:30") && rest.length > 0 &&
           rest.bytes[0] == ':' && clock_traits(rest) == CSV_HAS_TIME &&
           parse_time(field, &(int64_t){0});
}

bool csv_is_truth(Text field)
{
    return scan_is_word(field, "true") || scan_is_word(field, "false");
}

bool csv_is_missing_marker(Text field)
{
    static const char *const markers[] = {"NA",   "N/A", "#N/A", "<NA>",
                                          "NULL", "\\N", "None", "NaT"};
    if (field.length == 0 || field.length > strlen("NULL") || scan_is_digit(field.bytes[0]))
        return false;
    for (size_t index = 0; index < COUNT_OF(markers); index++) {
        if (scan_is_word(field, markers[index]))
            return true;
    }
    return false;
}

bool csv_looks_typed(const CsvRules *rules, Text field)
{
    CsvSpelling spelling;
    return csv_respell_number(rules, CSV_MARK_POINT, field, &spelling) ||
           csv_respell_number(rules, CSV_MARK_COMMA, field, &spelling) ||
           csv_respell_moment(rules, CSV_DAY_FIRST, field, &spelling) ||
           csv_respell_moment(rules, CSV_MONTH_FIRST, field, &spelling) ||
           csv_is_time_of_day(field) || csv_is_truth(field);
}
