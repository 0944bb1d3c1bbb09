#include "storage/csv/csv_facts.h"

#include "common/kernels/csv_numbers.h"
#include "common/types/type_rules.h"
#include "common/types/utf8.h"
#include "storage/csv/csv_spelling.h"

typedef enum {
    AS_TRUTH = 1 << 0,
    AS_POINT_NUMBER = 1 << 1,
    AS_COMMA_NUMBER = 1 << 2,
    AS_DAY_FIRST = 1 << 3,
    AS_MONTH_FIRST = 1 << 4,
    AS_TIME = 1 << 5,
    AS_NUMBER = AS_POINT_NUMBER | AS_COMMA_NUMBER,
    AS_MOMENT = AS_DAY_FIRST | AS_MONTH_FIRST,
    AS_ANYTHING = AS_TRUTH | AS_NUMBER | AS_MOMENT | AS_TIME
} Reading;

enum {
    NARROW_DIGITS = 18,
    SLICE_ROWS = 64, /* that are judged by the same facts */
    /* More places than this are a sign of printed doubles. */
    MOST_DECIMAL_PLACES = 9
};

static unsigned open_readings(const CsvFacts *facts, const CsvColumn *column)
{
    unsigned readings = AS_ANYTHING;
    if (column->origin == CSV_TYPE_GIVEN && type_is_number(column->type))
        readings = AS_NUMBER;
    else if (column->origin == CSV_TYPE_GIVEN)
        readings = type_is_temporal(column->type) ? AS_MOMENT : 0;
    return readings & ~facts->misfits;
}

bool csv_facts_are_open(const CsvFacts *facts, const CsvColumn *column)
{
    return open_readings(facts, column) != 0;
}

static void merge_numbers(CsvNumberFacts *facts, CsvNumberFacts other)
{
    facts->traits |= other.traits;
    facts->whole_digits = MAX(facts->whole_digits, other.whole_digits);
    facts->scale = MAX(facts->scale, other.scale);
}

void csv_facts_merge(CsvFacts *facts, const CsvFacts *other)
{
    facts->misfits |= other->misfits;
    facts->traits |= other->traits;
    merge_numbers(&facts->with_point, other->with_point);
    merge_numbers(&facts->with_comma, other->with_comma);
    if (facts->example[0] == '\0')
        memcpy(facts->example, other->example, sizeof facts->example - 1);
}

static bool observe_number(CsvNumberFacts *facts, const CsvRules *rules, CsvDecimalMark mark,
                           Text field)
{
    CsvSpelling spelling;
    if (!csv_respell_number(rules, mark, field, &spelling))
        return false;
    merge_numbers(facts, (CsvNumberFacts){spelling.traits, spelling.whole_digits, spelling.scale});
    return true;
}

static unsigned observe_numbers(CsvFacts *facts, const CsvRules *rules, unsigned open, Text field)
{
    unsigned fits = 0;
    if ((open & AS_POINT_NUMBER) != 0 &&
        observe_number(&facts->with_point, rules, CSV_MARK_POINT, field))
        fits |= AS_POINT_NUMBER;
    if ((open & AS_COMMA_NUMBER) != 0 &&
        observe_number(&facts->with_comma, rules, CSV_MARK_COMMA, field))
        fits |= AS_COMMA_NUMBER;
    if (fits != 0 && memchr(field.bytes, '.', field.length) != NULL)
        facts->traits |= CSV_HAS_POINT;
    if (fits != 0 && memchr(field.bytes, ',', field.length) != NULL)
        facts->traits |= CSV_HAS_COMMA;
    return fits;
}

static unsigned observe_moments(CsvFacts *facts, const CsvRules *rules, unsigned open, Text field)
{
    CsvSpelling first;
    CsvSpelling second;
    if ((open & AS_MOMENT) == 0)
        return 0;
    if (csv_respell_moment(rules, CSV_ORDER_UNCLEAR, field, &first)) {
        facts->traits |= first.traits;
        return AS_MOMENT;
    }
    const bool is_day_first =
        (open & AS_DAY_FIRST) != 0 && csv_respell_moment(rules, CSV_DAY_FIRST, field, &first);
    const bool is_month_first =
        (open & AS_MONTH_FIRST) != 0 && csv_respell_moment(rules, CSV_MONTH_FIRST, field, &second);
    facts->traits |= (is_day_first ? first.traits : 0) | (is_month_first ? second.traits : 0);
    return (is_day_first ? AS_DAY_FIRST : 0) | (is_month_first ? AS_MONTH_FIRST : 0);
}

static void observe_value(CsvFacts *facts, const CsvRules *rules, const CsvColumn *column,
                          Text field)
{
    const unsigned open = open_readings(facts, column);
    const bool is_inferred = column->origin != CSV_TYPE_GIVEN;
    unsigned fits =
        observe_numbers(facts, rules, open, field) | observe_moments(facts, rules, open, field);
    fits |= (open & AS_TIME) != 0 && csv_is_time_of_day(field) ? AS_TIME : 0;
    fits |= (open & AS_TRUTH) != 0 && csv_is_truth(field) ? AS_TRUTH : 0;
    facts->traits |= CSV_HAS_VALUE;
    /* Under a given type, a value that is simply wrong says nothing of the others. */
    if (is_inferred || (fits & open) != 0)
        facts->misfits |= open & ~fits;
    if (is_inferred && (fits & open) == 0) {
        const Text start = utf8_prefix_within(field, sizeof facts->example - 1);
        memcpy(facts->example, start.bytes, utf8_is_valid(start) ? start.length : 0);
    }
}

/* Lists the rows that might add to the facts, and returns how many there are. Once a column has
 * shown its kind, the kernels pass over the values that are like those before. */
static size_t find_news(const CsvFacts *facts, const CsvRules *rules, unsigned open,
                        const Text *texts, size_t count, uint32_t *rows)
{
    const CsvNumberKernels *kernels = csv_number_kernels();
    int64_t values[SLICE_ROWS];
    if ((open & ~(unsigned)AS_NUMBER) == 0) {
        const CsvNumberFacts known =
            open == AS_COMMA_NUMBER ? facts->with_comma : facts->with_point;
        const uint8_t scale = open == AS_NUMBER ? 0 : MIN(known.scale, MOST_DECIMAL_PLACES);
        const uint8_t whole_digits = open == AS_NUMBER
                                         ? MIN(known.whole_digits, facts->with_comma.whole_digits)
                                         : known.whole_digits;
        const CsvNumberForm form = {open == AS_COMMA_NUMBER ? ',' : '.', whole_digits, scale,
                                    false};
        return kernels->read_numbers(form, texts, count, values, rows);
    }
    if (open == AS_TRUTH)
        return kernels->read_truths(texts, count, values, rows);
    if ((open & ~(unsigned)AS_MOMENT) == 0 && rules->date_format == NULL &&
        rules->timestamp_format == NULL)
        return (facts->traits & CSV_HAS_TIME) == 0
                   ? kernels->read_dates(texts, count, values, rows)
                   : kernels->read_timestamps((facts->traits & CSV_HAS_ZONE) != 0, texts, count,
                                              values, rows);
    for (uint32_t row = 0; row < count; row++)
        rows[row] = row;
    return count;
}

/* Long numbers, such as printed doubles, need no respelling. */
static bool observe_plain_number(CsvFacts *facts, const CsvRules *rules, unsigned open, Text field)
{
    if (open == AS_POINT_NUMBER)
        return observe_number(&facts->with_point, rules, CSV_MARK_PLAIN, field);
    CsvNumberFacts seen = {0};
    if (open != AS_NUMBER || memchr(field.bytes, '.', field.length) != NULL ||
        !observe_number(&seen, rules, CSV_MARK_PLAIN, field))
        return false;
    merge_numbers(&facts->with_point, seen);
    merge_numbers(&facts->with_comma, seen);
    return true;
}

static void observe_field(CsvFacts *facts, const CsvRules *rules, const CsvColumn *column,
                          Text field)
{
    const unsigned open = open_readings(facts, column);
    field = csv_trim(field);
    if (open != 0 && field.length > 0 && !csv_is_missing_marker(field) &&
        !csv_is_null_text(rules, field) && !observe_plain_number(facts, rules, open, field))
        observe_value(facts, rules, column, field);
}

void csv_facts_observe(CsvFacts *facts, const CsvRules *rules, const CsvColumn *column,
                       const CsvFields *fields)
{
    uint32_t rows[SLICE_ROWS + 1];
    for (size_t first = 0; first < fields->count && csv_facts_are_open(facts, column);
         first += SLICE_ROWS) {
        const Text *texts = fields->texts + first;
        const size_t count = find_news(facts, rules, open_readings(facts, column), texts,
                                       MIN(fields->count - first, (size_t)SLICE_ROWS), rows);
        for (size_t index = 0; index < count; index++)
            observe_field(facts, rules, column, texts[rows[index]]);
    }
}

/* What the columns that leave no doubt say, for the sake of those that do. */
typedef struct Evidence {
    unsigned readings;
    bool proves_comma;
    bool has_comma_delimiter;
    bool may_mix_marks; /* files with different delimiters need not agree, so none proves one */
    unsigned excluded;  /* by what the user has stated */
} Evidence;

static Evidence gather_evidence(const CsvFacts *facts, CsvConventions stated, const CsvInput *input)
{
    Evidence evidence = {.has_comma_delimiter = input->layouts.items[0].syntax.delimiter == ','};
    if (stated.mark != CSV_MARK_PLAIN)
        evidence.excluded |= stated.mark == CSV_MARK_COMMA ? AS_POINT_NUMBER : AS_COMMA_NUMBER;
    FOR_EACH (layout, &input->layouts)
        evidence.may_mix_marks |= stated.mark == CSV_MARK_PLAIN &&
                                  (layout->syntax.delimiter == ',') != evidence.has_comma_delimiter;
    if (stated.order != CSV_ORDER_UNCLEAR)
        evidence.excluded |= stated.order == CSV_DAY_FIRST ? AS_MONTH_FIRST : AS_DAY_FIRST;
    evidence.proves_comma = stated.mark == CSV_MARK_COMMA;
    for (size_t index = 0; index < input->columns.count; index++) {
        const unsigned open = open_readings(&facts[index], &input->columns.items[index]);
        const unsigned traits = facts[index].with_comma.traits;
        /* Without a comma, 1.234.567 may be an address. */
        if (open == AS_COMMA_NUMBER && (facts[index].traits & CSV_HAS_COMMA) == 0)
            continue;
        if ((open & (open - 1)) == 0)
            evidence.readings |= open;
        evidence.proves_comma |= open == AS_COMMA_NUMBER && (traits & CSV_PROVES_MARK) != 0;
    }
    return evidence;
}

static CsvDecimalMark choose_mark(const CsvFacts *facts, unsigned open, const Evidence *evidence)
{
    const bool has_point = (facts->traits & CSV_HAS_POINT) != 0;
    const bool has_comma = (facts->traits & CSV_HAS_COMMA) != 0;
    if (evidence->may_mix_marks && has_point && has_comma)
        return CSV_MARK_UNCLEAR;
    const unsigned elsewhere = evidence->readings & AS_NUMBER;
    const bool suggests_comma =
        open == AS_NUMBER && elsewhere == AS_COMMA_NUMBER &&
        (has_comma || evidence->proves_comma || !evidence->has_comma_delimiter);
    if (open == AS_COMMA_NUMBER || suggests_comma) {
        const bool is_proved =
            evidence->proves_comma || (facts->with_comma.traits & CSV_PROVES_MARK) != 0;
        return has_point && !is_proved ? CSV_MARK_UNCLEAR : CSV_MARK_COMMA;
    }
    if (open == AS_NUMBER && has_comma && elsewhere != AS_POINT_NUMBER)
        return CSV_MARK_UNCLEAR;
    const bool is_plain = (facts->with_point.traits & CSV_IS_RESPELLED) == 0;
    return is_plain ? CSV_MARK_PLAIN : CSV_MARK_POINT;
}

static CsvDateOrder choose_order(unsigned open, const Evidence *evidence)
{
    if (open == AS_MOMENT)
        open = evidence->readings & AS_MOMENT;
    if (open == AS_DAY_FIRST)
        return CSV_DAY_FIRST;
    return open == AS_MONTH_FIRST ? CSV_MONTH_FIRST : CSV_ORDER_UNCLEAR;
}

static Type number_type(const CsvFacts *all, CsvDecimalMark mark, const Evidence *evidence)
{
    const CsvNumberFacts facts = mark == CSV_MARK_COMMA || (all->misfits & AS_POINT_NUMBER) != 0
                                     ? all->with_comma
                                     : all->with_point;
    const unsigned digits = (unsigned)facts.whole_digits + facts.scale;
    const bool may_be_address = (facts.traits & CSV_HAS_LOOSE_GROUPS) != 0 && facts.scale == 0 &&
                                !evidence->proves_comma &&
                                (evidence->readings & AS_COMMA_NUMBER) == 0;
    if ((facts.traits & CSV_IS_CODE) != 0 || may_be_address)
        return type_of(TYPE_TEXT);
    const bool fits_decimal =
        (facts.traits & CSV_NEEDS_DOUBLE) == 0 && digits <= DECIMAL_MAX_DIGITS;
    if (!fits_decimal || facts.scale > MOST_DECIMAL_PLACES) {
        if ((facts.traits & CSV_EXCEEDS_DOUBLE) == 0)
            return type_of(TYPE_DOUBLE);
        if (!fits_decimal)
            return type_of(TYPE_TEXT);
    }
    if (facts.scale == 0 && (facts.traits & CSV_EXCEEDS_BIGINT) == 0)
        return type_of(TYPE_BIGINT);
    return type_decimal(digits <= NARROW_DIGITS ? NARROW_DIGITS : DECIMAL_MAX_DIGITS, facts.scale);
}

static TypeId type_unless_number(const CsvFacts *facts, unsigned open)
{
    if ((facts->traits & CSV_HAS_VALUE) == 0 || (facts->traits & CSV_EXCEEDS_MICROSECONDS) != 0)
        return TYPE_TEXT;
    if ((open & AS_MOMENT) != 0 && (facts->traits & CSV_HAS_ZONE) != 0)
        return TYPE_TIMESTAMPTZ;
    if ((open & AS_MOMENT) != 0)
        return (facts->traits & CSV_HAS_TIME) != 0 ? TYPE_TIMESTAMP : TYPE_DATE;
    if (open == AS_TIME)
        return TYPE_TIME;
    return open == AS_TRUTH ? TYPE_BOOLEAN : TYPE_TEXT;
}

static void decide_column(const CsvFacts *facts, const Evidence *evidence, CsvColumn *column)
{
    const unsigned open = open_readings(facts, column) & ~evidence->excluded;
    column->mark = choose_mark(facts, open & AS_NUMBER, evidence);
    column->order = choose_order(open & AS_MOMENT, evidence);
    if (column->origin == CSV_TYPE_GIVEN)
        return;
    const bool has_value = (facts->traits & CSV_HAS_VALUE) != 0;
    column->origin = has_value ? CSV_TYPE_INFERRED : CSV_TYPE_UNSEEN;
    /* Digits alone are a date only by a format that the user has given. */
    if (has_value && (open & AS_NUMBER) != 0 && (open & AS_MOMENT) == 0)
        column->type = number_type(facts, column->mark, evidence);
    else
        column->type = type_of(type_unless_number(facts, open));
}

void csv_facts_decide(const CsvFacts *facts, CsvConventions stated, CsvInput *input)
{
    const Evidence evidence = gather_evidence(facts, stated, input);
    for (size_t index = 0; index < input->columns.count; index++) {
        CsvColumn *column = &input->columns.items[index];
        decide_column(&facts[index], &evidence, column);
        if (stated.mark != CSV_MARK_PLAIN)
            column->mark = stated.mark;
        if (stated.order != CSV_ORDER_UNCLEAR)
            column->order = stated.order;
    }
}
