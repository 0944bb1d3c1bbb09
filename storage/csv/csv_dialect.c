#include "storage/csv/csv_dialect.h"

#include "storage/csv/csv_spelling.h"

/* Among equals, the one that is least likely to be mere text comes first. */
#define DELIMITERS "\t|;,"

enum { ROWS_FOR_TYPES = 16 };

typedef struct Candidate {
    CsvGrid grid;
    size_t width;
    size_t row_count; /* of those that are not empty */
    size_t fit_count;
} Candidate;

typedef struct Search {
    Arena *arena;
    const CsvRequest *request;
    Text text;
    bool is_whole;
    Error *err;
} Search;

size_t csv_usual_width(const CsvGrid *grid)
{
    size_t best = 1;
    size_t best_count = 0;
    bool is_last_used = true;
    FOR_EACH (row, &grid->rows) {
        if (row->cell_count == 1 || row->cell_count == best)
            continue;
        size_t count = 0;
        bool uses_last = false;
        FOR_EACH (other, &grid->rows) {
            count += other->cell_count == row->cell_count && other->filled_count > 0;
            uses_last |= other->used_count == row->cell_count;
        }
        if (count > best_count || (count > 0 && count == best_count && row->cell_count > best)) {
            best = row->cell_count;
            best_count = count;
            is_last_used = uses_last;
        }
    }
    return best - !is_last_used;
}

static Status try_syntax(const Search *search, CsvSyntax syntax, Candidate *out)
{
    *out = (Candidate){0};
    TRY(csv_grid_make(search->arena, syntax, search->text, search->is_whole, &out->grid,
                      search->err));
    out->width = csv_usual_width(&out->grid);
    FOR_EACH (row, &out->grid.rows) {
        out->row_count += row->filled_count > 0;
        out->fit_count +=
            row->filled_count > 0 && row->cell_count > 1 && csv_row_fits(row, out->width);
    }
    return STATUS_OK;
}

static size_t flaw_count(const Candidate *candidate)
{
    const size_t misfit_count =
        candidate->fit_count > 0 ? candidate->row_count - candidate->fit_count : 0;
    return misfit_count + candidate->grid.fault_count;
}

/* From 0 to 1, since dialects differ in how many rows they see. */
static double agreement(const Candidate *candidate)
{
    return (double)candidate->fit_count /
           (double)MAX(candidate->row_count + candidate->grid.fault_count, (size_t)1);
}

static bool has_text(const Search *search, char first, char second)
{
    return memmem(search->text.bytes, search->text.length, (char[]){first, second}, 2) != NULL;
}

static bool has_byte(const Search *search, char byte)
{
    return memchr(search->text.bytes, byte, search->text.length) != NULL;
}

/* Spaces belong to the separator if every field has one. The header may do without. */
static Status try_spaces(const Search *search, Candidate *best)
{
    CsvSyntax syntax = best->grid.syntax;
    if (syntax.delimiter == ' ' || !has_text(search, syntax.delimiter, ' '))
        return STATUS_OK;
    syntax.skips_spaces = true;
    Candidate spaced;
    TRY(try_syntax(search, syntax, &spaced));
    size_t spaced_count = 0;
    size_t unspaced_rows = 0;
    FOR_EACH (row, &spaced.grid.rows) {
        if (!csv_row_fits(row, spaced.width))
            continue;
        if (row->unspaced_count > 0 && (spaced_count > 0 || row->spaced_count > 0))
            return STATUS_OK;
        unspaced_rows += row->unspaced_count > 0;
        spaced_count += row->spaced_count;
    }
    if (spaced_count > 0 && unspaced_rows <= 1 && flaw_count(&spaced) <= flaw_count(best))
        *best = spaced;
    return STATUS_OK;
}

/* A rarer way of quoting is taken only where it mends something. */
static Status try_instead(const Search *search, char quote, char escape, Candidate *best)
{
    CsvSyntax syntax = best->grid.syntax;
    syntax.quote = quote;
    syntax.escape = escape;
    Candidate other;
    TRY(try_syntax(search, syntax, &other));
    if (flaw_count(&other) < flaw_count(best) && other.grid.fault_count == 0)
        *best = other;
    return STATUS_OK;
}

/* Every text of the data is in single quotes. COPY does not go by that, since it may be text. */
static Status try_single_quotes(const Search *search, Candidate *best)
{
    TRY(try_instead(search, '\'', '\'', best));
    if (search->request->targets.count > 0 || best->grid.syntax.quote == '\'')
        return STATUS_OK;
    size_t quoted_count = 0;
    FOR_EACH (row, &best->grid.rows) {
        for (size_t index = 0; index < row->cell_count; index++) {
            const Text cell = row->cells[index];
            if (cell.length > 1 && cell.bytes[0] == '\'' && cell.bytes[cell.length - 1] == '\'')
                quoted_count++;
            else if (cell.length > 0 && !csv_looks_typed(&search->request->rules, cell))
                return STATUS_OK;
        }
    }
    CsvSyntax syntax = best->grid.syntax;
    syntax.quote = syntax.escape = '\'';
    return quoted_count > 0 ? try_syntax(search, syntax, best) : STATUS_OK;
}

static Status try_delimiter(const Search *search, char delimiter, Candidate *out)
{
    const CsvSyntax stated = search->request->syntax;
    const char quote = (char)(stated.quote != 0 ? stated.quote : '"');
    const char escape = (char)(stated.escape != 0 ? stated.escape : quote);
    TRY(try_syntax(search, (CsvSyntax){delimiter, quote, escape, stated.skips_spaces}, out));
    if (search->request->rules.is_strict)
        return STATUS_OK;
    TRY(try_spaces(search, out));
    if (stated.escape == 0 && flaw_count(out) > 0 && has_text(search, '\\', quote))
        TRY(try_instead(search, quote, '\\', out));
    if (stated.quote != 0 || stated.escape != 0)
        return STATUS_OK;
    if (out->grid.quoted_count == 0 && has_byte(search, '\'') && has_text(search, delimiter, '\''))
        TRY(try_single_quotes(search, out));
    /* Files with tabs often have no quoting at all. */
    if (delimiter == '\t' && out->grid.fault_count > 0)
        TRY(try_instead(search, CSV_NO_CHARACTER, CSV_NO_CHARACTER, out));
    return STATUS_OK;
}

static double typed_share(const Search *search, const CsvGrid *grid)
{
    size_t typed_count = 0;
    size_t count = 1;
    for (size_t index = 0; index < MIN(grid->rows.count, (size_t)ROWS_FOR_TYPES); index++) {
        const CsvGridRow *row = &grid->rows.items[grid->rows.count - 1 - index];
        for (size_t cell = 0; cell < row->used_count; cell++, count++)
            typed_count += csv_looks_typed(&search->request->rules, row->cells[cell]);
    }
    return (double)typed_count / (double)MAX(count - 1, (size_t)1);
}

static bool fills_targets(const Search *search, const Candidate *candidate)
{
    size_t count = 0;
    FOR_EACH (row, &candidate->grid.rows)
        count += row->filled_count > 0 && csv_row_fits(row, search->request->targets.count);
    return search->request->targets.count > 0 && count == candidate->row_count;
}

static bool is_better(const Search *search, const Candidate *new, const Candidate *old)
{
    if (fills_targets(search, new) != fills_targets(search, old))
        return fills_targets(search, new);
    if (agreement(new) != agreement(old))
        return agreement(new) > agreement(old);
    const double gain = typed_share(search, &new->grid) - typed_share(search, &old->grid);
    return gain > 0 || (gain == 0 && new->width > old->width);
}

/* A name above values that happen to hold the delimiter, rather than a title above a table. */
static bool is_lone_column(const Search *search, const Candidate *candidate)
{
    const CsvGridRow *first = NULL;
    size_t last_run = 0;
    bool are_values = true;
    FOR_EACH (row, &candidate->grid.rows) {
        if (row->filled_count == 0)
            continue;
        are_values &=
            first == NULL || csv_looks_typed(&search->request->rules, csv_trim(row->text));
        first = first != NULL ? first : row;
        last_run = row->cell_count > 1 && csv_row_fits(row, candidate->width) ? last_run + 1 : 0;
    }
    const bool is_table = 2 * candidate->fit_count > candidate->row_count ||
                          (last_run > 1 && last_run == candidate->fit_count);
    return first != NULL && first->cell_count == 1 && (!is_table || are_values);
}

/* The comma is COPY's default, so it is kept wherever it fills the columns. That may be by chance,
 * as in "Ann;1,5". */
static Status keep_comma(const Search *search, const Candidate *comma, Candidate *best)
{
    const bool has_rival = fills_targets(search, best) && search->request->targets.count > 1 &&
                           typed_share(search, &best->grid) > typed_share(search, &comma->grid);
    if (!has_rival) {
        *best = *comma;
        return STATUS_OK;
    }
    const char rival = best->grid.syntax.delimiter;
    error_fill(search->err, 0, SQLSTATE_INVALID_PARAMETER_VALUE,
               "the fields could be separated by commas or by %s",
               rival == '\t'  ? "tabs"
               : rival == ';' ? "semicolons"
                              : "bars");
    return error_hint(search->err, "Give the option DELIMITER.");
}

static Status search_delimiters(const Search *search, Candidate *best)
{
    bool has_best = false;
    for (const char *delimiter = DELIMITERS; *delimiter != '\0'; delimiter++) {
        if (*delimiter == search->request->syntax.quote ||
            (!has_byte(search, *delimiter) && (*delimiter != ',' || has_best)))
            continue;
        Candidate candidate;
        TRY(try_delimiter(search, *delimiter, &candidate));
        if (*delimiter == ',' && has_best && fills_targets(search, &candidate))
            return keep_comma(search, &candidate, best);
        if (!has_best || is_better(search, &candidate, best))
            *best = candidate;
        has_best = true;
    }
    const size_t target_count = search->request->targets.count;
    if (target_count == 1 && best->grid.syntax.delimiter != ',')
        return try_delimiter(search, ',', best);
    if (target_count > 0 || !is_lone_column(search, best))
        return STATUS_OK;
    return try_delimiter(search, CSV_NO_CHARACTER, best);
}

Status csv_choose_dialect(Arena *arena, const CsvRequest *request, Text text, bool is_whole,
                          CsvGrid *out, Error *err)
{
    const Search search = {arena, request, text, is_whole, err};
    Candidate best = {0};
    if (request->syntax.delimiter != 0)
        TRY(try_delimiter(&search, request->syntax.delimiter, &best));
    else
        TRY(search_delimiters(&search, &best));
    *out = best.grid;
    return STATUS_OK;
}
