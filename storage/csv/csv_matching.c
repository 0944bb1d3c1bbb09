#include "storage/csv/csv_matching.h"

#include "common/name_list.h"
#include "common/types/parse.h"
#include "storage/csv/csv_diagnosis.h"

#define BY_POSITION_HINT "To load the fields by position, give HEADER false and SKIP 1."

static void set_field(CsvMatching *matching, CsvLayout *layout, uint32_t ordinal, uint32_t field)
{
    while (layout->fields.count <= ordinal)
        LIST_APPEND(matching->arena, &layout->fields, CSV_NO_FIELD);
    layout->fields.items[ordinal] = field;
}

static bool is_taken(const CsvLayout *layout, uint32_t ordinal)
{
    return ordinal < layout->fields.count && layout->fields.items[ordinal] != CSV_NO_FIELD;
}

static uint32_t find_or_add_column(CsvMatching *matching, const char *name)
{
    CsvColumnList *columns = &matching->input->columns;
    const uint32_t ordinal = csv_names_find(&matching->names, text_of(name), CSV_NAME_IN_ANY_CASE);
    if (ordinal != CSV_NO_COLUMN)
        return ordinal;
    csv_names_add(&matching->names, text_of(name), (uint32_t)columns->count);
    LIST_APPEND(matching->arena, columns,
                (CsvColumn){arena_format(matching->arena, "%s", name), type_of(TYPE_TEXT),
                            .origin = CSV_TYPE_UNSEEN});
    return (uint32_t)columns->count - 1;
}

static const char *field_name(CsvMatching *matching, const CsvShape *shape, uint32_t field)
{
    Arena *arena = &matching->names.arena;
    if (field < matching->request->names.count)
        return matching->request->names.items[field];
    const Text cell = shape->header != NULL ? shape->header->cells[field] : text_of("");
    return cell.length > 0 ? arena_string(arena, cell.bytes, cell.length)
                           : arena_format(arena, "column%u", field);
}

/* A name that a file repeats gets a number: x, x_1, x_2. */
static void name_columns(CsvMatching *matching, const CsvShape *shape, CsvLayout *layout)
{
    Arena *scratch = &matching->names.arena;
    unsigned *repeats =
        ARENA_ZEROED(scratch, unsigned, matching->input->columns.count + shape->field_count);
    for (uint32_t field = 0; field < shape->field_count; field++) {
        const char *name = field_name(matching, shape, field);
        const uint32_t first = find_or_add_column(matching, name);
        uint32_t ordinal = first;
        while (is_taken(layout, ordinal))
            ordinal = find_or_add_column(matching,
                                         arena_format(scratch, "%s_%u", name, ++repeats[first]));
        set_field(matching, layout, ordinal, field);
    }
}

static Status match_inferred(CsvMatching *matching, const CsvShape *shape, CsvLayout *layout,
                             Error *err)
{
    const CsvRequest *request = matching->request;
    const size_t known_count = matching->input->columns.count;
    if (request->names.count > shape->field_count)
        return error_set(err, SQLSTATE_BAD_COPY_FILE_FORMAT,
                         "%zu names are given, but the file has %u columns", request->names.count,
                         shape->field_count);
    name_columns(matching, shape, layout);
    if (known_count == 0 || shape->header == NULL ||
        matching->input->columns.count < known_count + shape->field_count)
        return STATUS_OK;
    if (csv_typed_count(&request->rules, shape->header) > 0) {
        error_fill(err, 0, SQLSTATE_BAD_COPY_FILE_FORMAT,
                   "the line is not a header, though the files before it have one");
        return error_hint(err, "Read those with and without a header apart.");
    }
    if (request->is_union_by_name)
        return STATUS_OK;
    /* It is more likely a row of data, or a note that lies among the files. */
    error_fill(err, 0, SQLSTATE_BAD_COPY_FILE_FORMAT,
               "the line names no column of the files before it, such as \"%s\"",
               matching->input->columns.items[0].name);
    return error_hint(err,
                      "Choose the files with a pattern. Or give read_csv header => false if "
                      "they have no header, or union_by_name => true if they belong together.");
}

typedef struct Matches {
    size_t count;
    uint32_t first_moved, first_unknown; /* fields, or CSV_NO_FIELD */
} Matches;

static Matches match_by_name(CsvMatching *matching, const CsvShape *shape, CsvLayout *layout)
{
    Matches matches = {0, CSV_NO_FIELD, CSV_NO_FIELD};
    for (uint32_t field = 0; field < shape->field_count; field++) {
        const uint32_t ordinal =
            csv_names_find(&matching->names, shape->header->cells[field], CSV_NAME_AS_WORDS);
        if (ordinal == CSV_NO_COLUMN || is_taken(layout, ordinal)) {
            matches.first_unknown = MIN(matches.first_unknown, field);
            continue;
        }
        set_field(matching, layout, ordinal, field);
        matches.count++;
        if (ordinal != field)
            matches.first_moved = MIN(matches.first_moved, field);
    }
    return matches;
}

static void note_unused(CsvMatching *matching, const CsvShape *shape, const CsvLayout *layout)
{
    bool *is_used = ARENA_ZEROED(&matching->names.arena, bool, shape->field_count);
    FOR_EACH (field, &layout->fields) {
        if (*field != CSV_NO_FIELD)
            is_used[*field] = true;
    }
    enum { MOST_NOTED = 8 };
    for (uint32_t field = 0; field < shape->field_count; field++) {
        if (!is_used[field] && matching->unused.count < MOST_NOTED)
            name_list_add_once(matching->arena, &matching->unused,
                               field_name(matching, shape, field));
    }
}

static void match_by_position(CsvMatching *matching, CsvLayout *layout)
{
    layout->field_count = (uint32_t)matching->request->targets.count;
    for (uint32_t field = 0; field < layout->field_count; field++)
        set_field(matching, layout, field, field);
}

static Status refuse_order(const CsvShape *shape, uint32_t field, bool is_strict, Error *err)
{
    const Text name = shape->header->cells[field];
    error_fill(err, 0, SQLSTATE_BAD_COPY_FILE_FORMAT,
               "the header has %s columns in another order, with \"%.*s\" here",
               is_strict ? "the same" : "some of the", (int)name.length, name.bytes);
    return error_hint(
        err, "%s",
        is_strict ? "Fields are matched by position. List the columns in the file's "
                    "order: COPY t (b, a) FROM ..."
                  : "List the columns that it has: COPY t (b, a) FROM ... " BY_POSITION_HINT);
}

/* Names count where they account for every column or for every field. */
static Status match_header(CsvMatching *matching, const CsvShape *shape, CsvLayout *layout,
                           uint32_t *field, Error *err)
{
    const CsvRequest *request = matching->request;
    const size_t target_count = request->targets.count;
    const bool is_strict = request->rules.is_strict;
    const Matches matches = match_by_name(matching, shape, layout);
    const bool is_complete = matches.count == target_count;
    if (!is_strict && (is_complete || matches.first_unknown == CSV_NO_FIELD ||
                       (matches.count > 0 && request->is_union_by_name))) {
        note_unused(matching, shape, layout);
        return STATUS_OK;
    }
    if (!csv_row_fits(shape->header, target_count)) {
        *field = (uint32_t)MIN(shape->header->cell_count, target_count);
        csv_explain_field_count(shape->header->text, shape->header->cell_count, target_count,
                                shape->syntax.delimiter, CSV_PLACE_HEADER, err);
        return STATUS_FAILED;
    }
    if (matches.first_moved != CSV_NO_FIELD && (is_complete || !is_strict)) {
        *field = matches.first_moved;
        return refuse_order(shape, *field, is_strict, err);
    }
    match_by_position(matching, layout);
    return STATUS_OK;
}

Status csv_match_fields(CsvMatching *matching, const CsvShape *shape, CsvLayout *out,
                        uint32_t *field, Error *err)
{
    *out = (CsvLayout){.syntax = shape->syntax, .field_count = shape->field_count};
    if (shape->field_count > CSV_MOST_FIELDS)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "the line has more than %d fields",
                         CSV_MOST_FIELDS);
    for (*field = 0; shape->header != NULL && *field < shape->field_count; ++*field) {
        if (parse_value(shape->header->cells[*field], type_of(TYPE_TEXT), &(Value){0}, err) !=
            STATUS_OK)
            return error_hint(err, CSV_ENCODING_HINT);
    }
    *field = CSV_NO_FIELD;
    if (matching->request->targets.count == 0)
        return match_inferred(matching, shape, out, err);
    if (shape->header != NULL)
        return match_header(matching, shape, out, field, err);
    match_by_position(matching, out);
    return STATUS_OK;
}
