#include "storage/csv/csv_header.h"

#include "common/types/parse.h"
#include "storage/csv/csv_spelling.h"

enum { ROWS_FOR_TYPES = 24, LEAST_YEAR = 1800, MOST_YEAR = 2200 };

typedef struct Search {
    const CsvRequest *request;
    CsvNames *targets;
    const CsvGridRow *first, *end;
    size_t width;
} Search;

const CsvGridRow *csv_first_row(const CsvGrid *grid)
{
    FOR_EACH (row, &grid->rows) {
        if (row->filled_count > 0)
            return row;
    }
    return NULL;
}

size_t csv_typed_count(const CsvRules *rules, const CsvGridRow *row)
{
    size_t count = 0;
    for (size_t index = 0; index < row->used_count; index++)
        count += csv_looks_typed(rules, row->cells[index]);
    return count;
}

static bool says_nothing(const CsvRules *rules, Text cell)
{
    return cell.length == 0 || csv_is_missing_marker(cell) || csv_is_null_text(rules, cell);
}

static bool is_typed_below(const Search *search, const CsvGridRow *row, size_t column)
{
    const CsvRules *rules = &search->request->rules;
    size_t typed_count = 0;
    size_t count = 0;
    for (row++; row < search->end && count < ROWS_FOR_TYPES; row++) {
        if (!csv_row_fits(row, search->width) || says_nothing(rules, row->cells[column]))
            continue;
        typed_count += csv_looks_typed(rules, row->cells[column]);
        count++;
    }
    return count > 0 && 2 * typed_count >= count;
}

/* How many words it has at the heads of columns of numbers or the like. */
static size_t words_above_values(const Search *search, const CsvGridRow *row)
{
    const CsvRules *rules = &search->request->rules;
    size_t count = 0;
    for (size_t column = 0; column < MIN(row->used_count, search->width); column++)
        count += !says_nothing(rules, row->cells[column]) &&
                 !csv_looks_typed(rules, row->cells[column]) && is_typed_below(search, row, column);
    return count;
}

/* A header may leave its first column unnamed, as one of row numbers, but no other of values. */
static bool has_gap_above_values(const Search *search, const CsvGridRow *row)
{
    for (size_t column = 1; column < MIN(row->cell_count, search->width); column++)
        if (row->cells[column].length == 0 && is_typed_below(search, row, column))
            return true;
    return false;
}

/* As in "country,2022,2023,2024". */
static bool names_years(const Search *search, const CsvGridRow *row)
{
    size_t count = 0;
    int64_t last = 0;
    for (size_t column = 1; column < row->used_count; column++) {
        int64_t year = 0;
        if (!parse_int64(row->cells[column], &year))
            continue;
        if (year < LEAST_YEAR || year > MOST_YEAR || (count++ > 0 && year != last + 1))
            return false;
        last = year;
    }
    return count > 1 && count == csv_typed_count(&search->request->rules, row);
}

static bool is_dense(const Search *search, const CsvGridRow *row)
{
    return csv_row_fits(row, search->width) && 2 * row->filled_count > search->width &&
           (search->width == 1 || row->filled_count > 1);
}

static bool is_all_words(const Search *search, const CsvGridRow *row)
{
    return csv_typed_count(&search->request->rules, row) == 0;
}

/* Whether the row could be a title or a note, given that a header follows. */
static bool may_be_title(const Search *search, const CsvGridRow *row)
{
    if (row->filled_count == 0 || !csv_row_fits(row, search->width))
        return true;
    const CsvGridRow *next = row + 1;
    if (search->width == 1 || next == search->end)
        return false;
    if (row->text.bytes[0] == '#' && row->filled_count == 1)
        return true;
    /* The names of groups of columns, or a title that a spreadsheet has padded. */
    return is_all_words(search, row) &&
           (!is_dense(search, row) || (next->filled_count > row->filled_count &&
                                       row->cells[0].length > 0 && is_all_words(search, next)));
}

/* Without the evidence of types, only what cannot be a header is taken for a title. */
static bool is_surely_title(const Search *search, const CsvGridRow *row)
{
    if (row->filled_count == 0)
        return true;
    if (search->width == 1 || row + 1 == search->end)
        return false;
    if (!csv_row_fits(row, search->width))
        return row->filled_count == 1 || row->text.bytes[0] == '#' || row[1].filled_count == 0;
    return row->used_count == 1 &&
           (row[1].filled_count == 0 || (search->width > 2 && is_all_words(search, row + 1)));
}

static bool names_targets(const Search *search, const CsvGridRow *row)
{
    size_t count = 0;
    for (size_t column = 0; column < row->used_count; column++)
        count +=
            row->cells[column].length > 0 &&
            csv_names_find(search->targets, row->cells[column], CSV_NAME_AS_WORDS) != CSV_NO_COLUMN;
    const size_t target_count = search->request->targets.count;
    const bool is_stated = search->request->header == CSV_HEADER_PRESENT;
    return count >= target_count ||
           (2 * count > row->filled_count && count > 1 && (is_stated || is_all_words(search, row)));
}

static bool heads_values(const Search *search, const CsvGridRow *row)
{
    return is_dense(search, row) &&
           ((is_all_words(search, row) && words_above_values(search, row) > 0) ||
            names_years(search, row));
}

typedef bool RowTest(const Search *search, const CsvGridRow *row);

/* A block of notes that an empty row ends may look like anything. */
static const CsvGridRow *find_below_titles(const Search *search, RowTest *is_header)
{
    enum { MOST_NOTE_ROWS = 12 };
    bool is_past_titles = false;
    for (const CsvGridRow *row = search->first; row < search->end; row++) {
        const bool follows_notes = row > search->first && row[-1].filled_count == 0 &&
                                   row - search->first <= MOST_NOTE_ROWS;
        if (row->filled_count == 0 || (is_past_titles && !follows_notes))
            continue;
        const bool is_title = may_be_title(search, row);
        if (is_header(search, row) &&
            !(is_title && row + 1 < search->end && is_header(search, row + 1)))
            return row;
        is_past_titles |= !is_title;
    }
    return NULL;
}

static const CsvGridRow *pass_sure_titles(const Search *search)
{
    const CsvGridRow *row = search->first;
    while (row + 1 < search->end && is_surely_title(search, row) &&
           (row->text.bytes[0] == '#' || is_all_words(search, row)))
        row++;
    return row;
}

static const CsvGridRow *find_by_contents(const Search *search)
{
    const CsvGridRow *row = find_below_titles(search, heads_values);
    if (row != NULL)
        return row;
    row = pass_sure_titles(search);
    const size_t typed_count = csv_typed_count(&search->request->rules, row);
    const size_t word_count = words_above_values(search, row);
    const bool is_stated = search->request->header == CSV_HEADER_PRESENT;
    if (!is_stated && word_count == 0 && has_gap_above_values(search, row))
        return NULL;
    /* One stray word among numbers is a row of data. */
    if (row->filled_count > 0 && word_count >= typed_count)
        return row;
    return is_stated ? search->first : NULL;
}

static Search search_of(const CsvRequest *request, CsvNames *targets, const CsvGrid *grid)
{
    return (Search){request, targets, csv_first_row(grid), grid->rows.items + grid->rows.count,
                    csv_usual_width(grid)};
}

size_t csv_count_titles(const CsvRequest *request, const CsvGrid *grid)
{
    if (request->header != CSV_HEADER_UNSTATED || request->targets.count > 0 ||
        csv_first_row(grid) == NULL)
        return 0;
    const Search search = search_of(request, NULL, grid);
    return (size_t)(pass_sure_titles(&search) - grid->rows.items);
}

bool csv_header_is_guess(const CsvRequest *request, const CsvGrid *grid, const CsvGridRow *header)
{
    if (request->header != CSV_HEADER_UNSTATED || request->targets.count > 0)
        return false;
    const Search search = search_of(request, NULL, grid);
    return words_above_values(&search, header) == 0;
}

const CsvGridRow *csv_find_header(const CsvRequest *request, CsvNames *targets, const CsvGrid *grid)
{
    if (request->header == CSV_HEADER_ABSENT || grid->rows.count == 0)
        return NULL;
    const Search search = search_of(request, targets, grid);
    /* A header may be of empty names, which is how one is written for a column without a name. */
    if (request->rules.is_strict || search.first == NULL) {
        FOR_EACH (row, &grid->rows) {
            if (row->text.length > 0 && request->header == CSV_HEADER_PRESENT)
                return row;
        }
        return NULL;
    }
    if (request->targets.count == 0)
        return find_by_contents(&search);
    /* COPY drops a row only for a reason that leaves no doubt. */
    const CsvGridRow *named = find_below_titles(&search, names_targets);
    return named != NULL || request->header != CSV_HEADER_PRESENT ? named
                                                                  : find_by_contents(&search);
}
