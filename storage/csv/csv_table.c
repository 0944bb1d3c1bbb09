#include "storage/csv/csv_table.h"

#include "common/types/type_rules.h"
#include "storage/csv/csv_diagnosis.h"
#include "storage/csv/csv_lines.h"
#include "storage/csv/csv_matching.h"
#include "storage/csv/csv_sample.h"

typedef struct Opening {
    Arena *arena;
    Arena scratch;
    CsvTable *table;
    CsvMatching matching;
    /* Of the last file that had a layout of its own. Its prelude has been copied. */
    CsvShape model;
    bool has_header;
    size_t title_rows;
    const char *unasked_header_file;
    const char *guessed_header_file;
} Opening;

static Status place_at_header(const CsvRules *rules, const CsvFile *file, uint64_t offset,
                              uint32_t field, Error *err)
{
    CsvLines lines = {0};
    uint64_t line = 0;
    if (csv_lines_find(&lines, rules, file, offset, &line, err) == STATUS_OK)
        csv_place_error(rules, &file->source, line, field, NULL, err);
    csv_lines_destroy(&lines);
    return STATUS_FAILED;
}

/* All the files of a query have a header or none. Files without one are taken to be alike. */
static CsvRequest request_for_next_file(const Opening *opening)
{
    CsvRequest request = *opening->matching.request;
    if (opening->table->input.layouts.count == 0)
        return request;
    if (!opening->has_header)
        request.syntax = opening->model.syntax;
    if (request.targets.count == 0)
        request.header = opening->has_header ? CSV_HEADER_PRESENT : CSV_HEADER_ABSENT;
    return request;
}

static Status follows_model(const Opening *opening, CsvHead *head, bool *out, Error *err)
{
    const Text prelude = opening->model.prelude;
    *out = false;
    if (opening->table->input.layouts.count == 0)
        return STATUS_OK;
    if (!opening->has_header) {
        *out = request_for_next_file(opening).header == CSV_HEADER_ABSENT;
        return STATUS_OK;
    }
    TRY(csv_head_extend(head, prelude.length, err));
    *out =
        prelude.bytes[prelude.length - 1] == '\n' && text_starts_with(csv_head_text(head), prelude);
    return STATUS_OK;
}

static Status add_layout(Opening *opening, const CsvShape *shape, const CsvHead *head,
                         const CsvFile *file, Error *err)
{
    CsvInput *input = &opening->table->input;
    const CsvRequest *request = opening->matching.request;
    const bool has_header = shape->header != NULL;
    if (has_header || opening->has_header || input->layouts.count == 0) {
        CsvLayout layout;
        uint32_t field = CSV_NO_FIELD;
        const char *place = has_header ? shape->header->text.bytes : shape->prelude.bytes;
        if (csv_match_fields(&opening->matching, shape, &layout, &field, err) != STATUS_OK)
            return place_at_header(&input->rules, file, csv_head_offset(head, place), field, err);
        LIST_APPEND(opening->arena, &input->layouts, layout);
    }
    if (has_header && request->targets.count > 0 && request->header == CSV_HEADER_UNSTATED &&
        opening->unasked_header_file == NULL)
        opening->unasked_header_file = file->source.name;
    if (shape->is_header_guessed)
        opening->guessed_header_file = file->source.name;
    opening->has_header = has_header;
    opening->model = *shape;
    opening->model.prelude = text_copy(opening->arena, shape->prelude);
    return STATUS_OK;
}

static Status add_file(Opening *opening, const SourceFile *source, CsvHead *head, Error *err)
{
    CsvInput *input = &opening->table->input;
    TRY(csv_head_open(head, opening->matching.request, source, err));
    CsvFile file = {*source, .is_streamed = input->rules.encoding != NULL ||
                                            text_stream_codec(head->stream) != CODEC_NONE};
    bool is_alike;
    TRY(follows_model(opening, head, &is_alike, err));
    if (!is_alike) {
        const CsvRequest request = request_for_next_file(opening);
        CsvShape shape;
        arena_reset(&opening->scratch);
        TRY(csv_find_shape(&opening->scratch, &request, &opening->matching.names, head, &shape,
                           err));
        if (shape.is_empty)
            return STATUS_OK;
        TRY(add_layout(opening, &shape, head, &file, err));
    }
    file.layout = (uint32_t)input->layouts.count - 1;
    file.data_start =
        csv_head_offset(head, csv_head_text(head).bytes) + opening->model.prelude.length;
    opening->title_rows += opening->model.title_rows;
    if (!opening->has_header)
        opening->model = (CsvShape){.syntax = opening->model.syntax};
    LIST_APPEND(opening->arena, &input->files, file);
    return STATUS_OK;
}

/* Files that are all empty have the columns that the statement names. */
static Status lay_out_nothing(Opening *opening, const SourceFileList *files, Error *err)
{
    const CsvRequest *request = opening->matching.request;
    const size_t count = MAX(request->targets.count, request->names.count);
    if (count == 0) {
        error_fill(err, 0, SQLSTATE_BAD_COPY_FILE_FORMAT,
                   "file \"%s\" is empty, so its columns are not known", files->items[0].name);
        return error_hint(err, "Name them with the option COLUMNS.");
    }
    CsvLayout layout;
    TRY(csv_match_fields(&opening->matching, &(CsvShape){.field_count = (uint32_t)count}, &layout,
                         &(uint32_t){0}, err));
    LIST_APPEND(opening->arena, &opening->table->input.layouts, layout);
    return STATUS_OK;
}

bool csv_table_has_column(const CsvTable *table, size_t ordinal)
{
    FOR_EACH (layout, &table->input.layouts) {
        if (layout->fields.items[ordinal] != CSV_NO_FIELD)
            return true;
    }
    return false;
}

static Status check_targets(const Opening *opening, Error *err)
{
    const CsvRequest *request = opening->matching.request;
    for (size_t ordinal = 0; ordinal < request->targets.count; ordinal++) {
        if (request->is_union_by_name || csv_table_has_column(opening->table, ordinal))
            continue;
        error_fill(
            err, 0, SQLSTATE_BAD_COPY_FILE_FORMAT, "the header of file \"%s\" has no column \"%s\"",
            opening->table->input.files.items[0].source.name, request->targets.items[ordinal].name);
        return error_hint(err,
                          "List the columns that it has, as in COPY t (a, b) FROM ..., or give "
                          "UNION_BY_NAME to leave the others their defaults.");
    }
    return STATUS_OK;
}

static Status apply_stated_types(Opening *opening, Error *err)
{
    const CsvRequest *request = opening->matching.request;
    const CsvColumnList *columns = &opening->table->input.columns;
    for (size_t ordinal = 0; request->is_all_text && ordinal < columns->count; ordinal++)
        columns->items[ordinal].origin = CSV_TYPE_GIVEN;
    if (request->types.count > columns->count)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "%zu types are given, but there are %zu columns", request->types.count,
                         columns->count);
    FOR_EACH (stated, &request->types) {
        const uint32_t ordinal = stated->name != NULL
                                     ? csv_names_find(&opening->matching.names,
                                                      text_of(stated->name), CSV_NAME_IN_ANY_CASE)
                                     : (uint32_t)(stated - request->types.items);
        if (ordinal == CSV_NO_COLUMN)
            return error_set(err, SQLSTATE_UNDEFINED_COLUMN,
                             "a type is given for column \"%s\", which no file has", stated->name);
        columns->items[ordinal].type = stated->type;
        columns->items[ordinal].origin = CSV_TYPE_GIVEN;
    }
    return STATUS_OK;
}

static void add_notices(const Opening *opening)
{
    Arena *arena = opening->arena;
    NameList *notices = &opening->table->notices;
    if (opening->title_rows > 0)
        LIST_APPEND(arena, notices,
                    arena_format(arena, "skipped %zu row%s above the table", opening->title_rows,
                                 opening->title_rows == 1 ? "" : "s"));
    if (opening->unasked_header_file != NULL)
        LIST_APPEND(arena, notices,
                    arena_format(arena, "file \"%s\" has a header, which was not loaded as a row",
                                 opening->unasked_header_file));
    if (opening->guessed_header_file != NULL)
        LIST_APPEND(arena, notices,
                    arena_format(arena,
                                 "file \"%s\" is taken to start with a header; if that row is "
                                 "data, give read_csv header => false",
                                 opening->guessed_header_file));
    FOR_EACH (name, &opening->matching.unused)
        LIST_APPEND(
            arena, notices,
            arena_format(arena, "field \"%s\" matches no column, and was not loaded", *name));
}

static Status lay_out_files(Opening *opening, const SourceFileList *files, Error *err)
{
    CsvInput *input = &opening->table->input;
    FOR_EACH (target, &opening->matching.request->targets) {
        csv_names_add(&opening->matching.names, text_of(target->name),
                      (uint32_t)input->columns.count);
        LIST_APPEND(opening->arena, &input->columns, *target);
    }
    FOR_EACH (source, files) {
        CsvHead head = {0};
        const Status status = add_file(opening, source, &head, err);
        csv_head_close(&head);
        TRY(status);
    }
    if (input->layouts.count == 0)
        TRY(lay_out_nothing(opening, files, err));
    FOR_EACH (layout, &input->layouts) {
        while (layout->fields.count < input->columns.count)
            LIST_APPEND(opening->arena, &layout->fields, CSV_NO_FIELD);
    }
    TRY(check_targets(opening, err));
    add_notices(opening);
    return apply_stated_types(opening, err);
}

Status csv_table_open(Arena *arena, const CsvRequest *request, const SourceFileList *files,
                      CsvTable *out, Error *err)
{
    *out = (CsvTable){.input.rules = request->rules, .conventions = request->conventions};
    if (out->input.rules.null_texts.count == 0)
        LIST_APPEND(arena, &out->input.rules.null_texts, "");
    Opening opening = {.arena = arena, .table = out, .matching = {arena, request, &out->input}};
    const Status status = lay_out_files(&opening, files, err);
    csv_names_destroy(&opening.matching.names);
    arena_destroy(&opening.scratch);
    TRY(status);
    return csv_sample_table(arena, request, out, err);
}

static bool are_read_alike(const CsvColumn *left, const CsvColumn *right)
{
    return type_equal(left->type, right->type) && left->origin == right->origin &&
           left->mark == right->mark && left->order == right->order;
}

bool csv_table_settle(CsvTable *table, const CsvFacts *facts)
{
    const CsvColumnList *columns = &table->input.columns;
    Arena scratch = {0};
    const CsvColumn *guesses =
        arena_copy(&scratch, columns->items, columns->count * sizeof *guesses);
    memmove(table->facts, facts, columns->count * sizeof *facts);
    csv_facts_decide(table->facts, table->conventions, &table->input);
    table->is_settled = true;
    bool has_changed = false;
    for (size_t ordinal = 0; ordinal < columns->count; ordinal++) {
        CsvColumn *column = &columns->items[ordinal];
        if (column->origin == CSV_TYPE_UNSEEN)
            column->origin = CSV_TYPE_INFERRED;
        table->seems_typed[ordinal] |= guesses[ordinal].type.id != TYPE_TEXT;
        if (!type_equal(column->type, guesses[ordinal].type) && table->input.estimates != NULL)
            table->input.estimates[ordinal].has_range = false;
        has_changed |= !are_read_alike(column, &guesses[ordinal]);
    }
    arena_destroy(&scratch);
    return has_changed;
}

bool csv_table_doubts(const CsvTable *table, size_t ordinal)
{
    const CsvColumn *column = &table->input.columns.items[ordinal];
    return !table->is_settled && csv_facts_are_open(&table->facts[ordinal], column) &&
           (column->type.id != TYPE_TEXT || column->origin == CSV_TYPE_UNSEEN);
}
