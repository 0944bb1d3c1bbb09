#include "common/patterns/time_pattern.h"

#include "common/types/scanner.h"

typedef struct Spelling {
    const char *text;
    PatternItemKind kind;
    uint8_t width, year_pivot;
} Spelling;

/* One that begins with another comes before it. */
static const Spelling sql_spellings[] = {
    {"YYYY", ITEM_YEAR, 4, 0},
    {"SYYYY", ITEM_YEAR, 4, 0},
    {"YYY", ITEM_YEAR, 3, 70},
    {"YY", ITEM_YEAR, 2, 70},
    {"Y", ITEM_YEAR, 1, 70},
    {"RRRR", ITEM_YEAR, 4, 50},
    {"RR", ITEM_YEAR, 2, 50},
    {"MONTH", ITEM_MONTH_NAME, 9, 0},
    {"MON", ITEM_MONTH_NAME, 3, 0},
    {"MM", ITEM_MONTH, 2, 0},
    {"DDD", ITEM_DAY_OF_YEAR, 3, 0},
    {"DD", ITEM_DAY, 2, 0},
    {"DAY", ITEM_DAY_NAME, 9, 0},
    {"DY", ITEM_DAY_NAME, 3, 0},
    {"D", ITEM_WEEKDAY_FROM_1, 1, 0},
    {"HH24", ITEM_HOUR, 2, 0},
    {"HH12", ITEM_HOUR_OF_12, 2, 0},
    {"HH", ITEM_HOUR_OF_12, 2, 0},
    {"MI", ITEM_MINUTE, 2, 0},
    {"SSSSS", ITEM_SECOND_OF_DAY, 1, 0},
    {"SSSS", ITEM_SECOND_OF_DAY, 1, 0},
    {"SS", ITEM_SECOND, 2, 0},
    {"MS", ITEM_FRACTION, 3, 0},
    {"US", ITEM_FRACTION, 6, 0},
    {"FF", ITEM_FRACTION, 6, 0},
    {"AM", ITEM_MERIDIEM, 2, 0},
    {"PM", ITEM_MERIDIEM, 2, 0},
    {"A.M.", ITEM_MERIDIEM, 4, 0},
    {"P.M.", ITEM_MERIDIEM, 4, 0},
    {"IYYY", ITEM_ISO_YEAR, 4, 0},
    {"IYY", ITEM_ISO_YEAR, 3, 70},
    {"IY", ITEM_ISO_YEAR, 2, 70},
    {"IW", ITEM_ISO_WEEK, 2, 0},
    {"ID", ITEM_ISO_WEEKDAY, 1, 0},
    {"I", ITEM_ISO_YEAR, 1, 70},
    {"WW", ITEM_WEEK_OF_YEAR, 2, 0},
    {"W", ITEM_WEEK_OF_MONTH, 1, 0},
    {"CC", ITEM_CENTURY, 2, 0},
    {"Q", ITEM_QUARTER, 1, 0},
    {"J", ITEM_JULIAN_DAY, 7, 0},
    {"RM", ITEM_ROMAN_MONTH, 4, 0},
    {"AD", ITEM_ERA, 2, 0},
    {"BC", ITEM_ERA, 2, 0},
    {"OF", ITEM_OFFSET, 0, 0},
    {"TZH", ITEM_OFFSET_HOUR, 2, 0},
    {"TZM", ITEM_OFFSET_MINUTE, 2, 0},
    {"TZR", ITEM_ZONE_NAME, 0, 0},
    {"TZD", ITEM_ZONE_ABBREVIATION, 0, 0},
    {"TZ", ITEM_ZONE_ABBREVIATION, 0, 0},
};

static const Spelling percent_spellings[] = {
    {"Y", ITEM_YEAR, 4, 0},           {"y", ITEM_YEAR, 2, 69},
    {"m", ITEM_MONTH, 2, 0},          {"d", ITEM_DAY, 2, 0},
    {"H", ITEM_HOUR, 2, 0},           {"I", ITEM_HOUR_OF_12, 2, 0},
    {"M", ITEM_MINUTE, 2, 0},         {"S", ITEM_SECOND, 2, 0},
    {"f", ITEM_FRACTION, 6, 0},       {"g", ITEM_FRACTION, 3, 0},
    {"n", ITEM_FRACTION, 9, 0},       {"p", ITEM_MERIDIEM, 2, 0},
    {"a", ITEM_DAY_NAME, 3, 0},       {"A", ITEM_DAY_NAME, 0, 0},
    {"b", ITEM_MONTH_NAME, 3, 0},     {"h", ITEM_MONTH_NAME, 3, 0},
    {"B", ITEM_MONTH_NAME, 0, 0},     {"j", ITEM_DAY_OF_YEAR, 3, 0},
    {"w", ITEM_WEEKDAY_FROM_0, 1, 0}, {"u", ITEM_ISO_WEEKDAY, 1, 0},
    {"G", ITEM_ISO_YEAR, 4, 0},       {"V", ITEM_ISO_WEEK, 2, 0},
    {"U", ITEM_SUNDAY_WEEK, 2, 0},    {"W", ITEM_MONDAY_WEEK, 2, 0},
    {"z", ITEM_OFFSET, 0, 0},         {"Z", ITEM_ZONE_ABBREVIATION, 0, 0},
};

static bool is_plain_number(PatternItem item)
{
    return item.kind <= ITEM_SECOND && item.kind != ITEM_HOUR_OF_12 && !item.is_unpadded &&
           !item.is_ordinal && item.width == (item.kind == ITEM_YEAR ? 4 : 2);
}

static void add_item(Arena *arena, TimePattern *pattern, PatternItem item)
{
    const PatternItemKind kind = item.kind;
    LIST_APPEND(arena, &pattern->items, item);
    pattern->max_bytes += kind == ITEM_LITERAL ? 1 : ITEM_MAX_BYTES;
    pattern->is_plain &= kind == ITEM_LITERAL || is_plain_number(item);
    pattern->plain_bytes += kind == ITEM_LITERAL ? 1 : item.width;
    pattern->has_time |= kind >= ITEM_HOUR && kind <= ITEM_FRACTION;
    pattern->has_zone |= kind >= ITEM_OFFSET;
    pattern->needs_calendar |= kind > ITEM_FRACTION && kind != ITEM_MERIDIEM;
    pattern->is_readable &=
        (kind < ITEM_CENTURY || kind > ITEM_MONDAY_WEEK) && kind != ITEM_ROMAN_MONTH;
}

static void add_literal(Arena *arena, TimePattern *pattern, Text *format)
{
    add_item(arena, pattern, (PatternItem){ITEM_LITERAL, .literal = format->bytes[0]});
    *format = text_after(*format, 1);
}

static PatternItem item_of(const Spelling *spelling)
{
    return (PatternItem){spelling->kind, spelling->width, .year_pivot = spelling->year_pivot};
}

static Status add_percent_items(Arena *arena, Text format, TimePattern *pattern, Error *err);

/* What follows a percent sign. */
static Status add_specifier(Arena *arena, Text *format, TimePattern *pattern, Error *err)
{
    static const char *const shorthands[][2] = {{"c", "%Y-%m-%d %H:%M:%S"}, {"x", "%Y-%m-%d"},
                                                {"F", "%Y-%m-%d"},          {"X", "%H:%M:%S"},
                                                {"T", "%H:%M:%S"},          {"e", "%-d"}};
    const bool is_unpadded = scan_byte(format, '-');
    for (size_t index = 0; index < COUNT_OF(shorthands); index++)
        if (scan_byte(format, *shorthands[index][0]))
            return add_percent_items(arena, text_of(shorthands[index][1]), pattern, err);
    for (size_t index = 0; index < COUNT_OF(percent_spellings); index++) {
        if (!scan_byte(format, *percent_spellings[index].text))
            continue;
        PatternItem item = item_of(&percent_spellings[index]);
        item.is_unpadded = is_unpadded;
        item.letters = item.kind == ITEM_MERIDIEM ? LETTERS_UPPER : LETTERS_CAPITALISED;
        add_item(arena, pattern, item);
        return STATUS_OK;
    }
    return error_set(err, SQLSTATE_INVALID_DATETIME_FORMAT, "\"%%%.*s\" is not a format specifier",
                     format->length > 0 && format->bytes[0] > 0, format->bytes);
}

static Status add_percent_items(Arena *arena, Text format, TimePattern *pattern, Error *err)
{
    while (format.length > 0) {
        if (!scan_byte(&format, '%') || text_starts_with(format, text_of("%")))
            add_literal(arena, pattern, &format);
        else
            TRY(add_specifier(arena, &format, pattern, err));
    }
    return STATUS_OK;
}

/* A word is written in the case of its spelling: MON, Mon or mon. */
static LetterCase case_of(const char *spelling, PatternItemKind kind)
{
    if (spelling[0] >= 'a')
        return LETTERS_LOWER;
    const bool is_name = kind == ITEM_MONTH_NAME || kind == ITEM_DAY_NAME;
    return is_name && spelling[1] >= 'a' ? LETTERS_CAPITALISED : LETTERS_UPPER;
}

static bool scan_sql_item(Text *format, PatternItem *out)
{
    const char *start = format->bytes;
    const Spelling *spelling = sql_spellings;
    while (!scan_prefix(format, spelling->text))
        if (++spelling == sql_spellings + COUNT_OF(sql_spellings))
            return false;
    *out = item_of(spelling);
    out->letters = case_of(start, out->kind);
    if (strcmp(spelling->text, "FF") == 0 && format->length > 0 && format->bytes[0] >= '1' &&
        format->bytes[0] <= '9') {
        out->width = (uint8_t)(format->bytes[0] - '0');
        *format = text_after(*format, 1);
    }
    start = format->bytes;
    out->is_ordinal = pattern_item_is_number(out) && scan_prefix(format, "TH");
    if (out->is_ordinal)
        out->letters = case_of(start, out->kind);
    return true;
}

/* Oracle's words for numbers, which would otherwise come out as a digit and stray letters. */
static bool asks_for_words(Text format, const TimePattern *pattern)
{
    const size_t count = pattern->items.count;
    const bool follows_number = count > 0 && pattern->items.items[count - 1].kind != ITEM_LITERAL &&
                                pattern_item_is_number(&pattern->items.items[count - 1]);
    return scan_prefix(&format, "YEAR") || (follows_number && scan_prefix(&format, "SP"));
}

static Status add_sql_items(Arena *arena, Text format, TimePattern *pattern, Error *err)
{
    bool is_quoted = false;
    while (format.length > 0) {
        if (scan_byte(&format, '"')) {
            is_quoted = !is_quoted;
            continue;
        }
        if (!is_quoted && scan_prefix(&format, "FX")) {
            pattern->is_readable = false; /* it means nothing in writing */
            continue;
        }
        const bool is_unpadded =
            !is_quoted && (scan_prefix(&format, "FM") || scan_prefix(&format, "TM"));
        if (!is_quoted && asks_for_words(format, pattern))
            return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                             "a format that spells out a number (YEAR or SP) is not supported");
        PatternItem item;
        if (!is_quoted && scan_sql_item(&format, &item)) {
            item.is_unpadded = is_unpadded;
            add_item(arena, pattern, item);
        } else if (format.length > 0 && !is_unpadded) {
            add_literal(arena, pattern, &format);
        }
    }
    return STATUS_OK;
}

Status time_pattern_compile(Arena *arena, PatternSyntax syntax, Text format, TimePattern *out,
                            Error *err)
{
    enum { FORMAT_MAX_LENGTH = 1000 };
    *out = (TimePattern){.syntax = syntax, .is_readable = true, .is_plain = true};
    if (format.length > FORMAT_MAX_LENGTH)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "a format is limited to %d bytes",
                         FORMAT_MAX_LENGTH);
    if (syntax == SYNTAX_PERCENT)
        return add_percent_items(arena, format, out, err);
    return add_sql_items(arena, format, out, err);
}
