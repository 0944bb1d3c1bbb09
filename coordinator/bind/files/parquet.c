#include "coordinator/bind/files/parquet.h"

#include "common/hash.h"
#include "coordinator/bind/files/parquet_columns.h"
#include "coordinator/bind/files/parquet_digests.h"
#include "coordinator/bind/queries/query.h"
#include "proto/external_scan.h"

/* A larger row group is cut into extents, which bounds a server's memory and lets several help. */
enum { MOST_EXTENT_ROWS = 1 << 17, MOST_EXTENT_BYTES = 32 << 20 };

typedef struct FileTable {
    Arena *arena;
    Table *table;
    ExternalScan *external;
} FileTable;

static uint64_t divide_rounding_up(uint64_t dividend, uint64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

/* `next` is the file's next extent, but for its rows. */
static Status add_group(const FileTable *files, GroupPlace place, GroupDigest group,
                        ExtentRef *next, Error *err)
{
    Table *table = files->table;
    const uint64_t count = MAX(divide_rounding_up(group.row_count, MOST_EXTENT_ROWS),
                               divide_rounding_up(group.plain_bytes, MOST_EXTENT_BYTES));
    const uint64_t step = divide_rounding_up(group.row_count, count);
    const ParquetSource source = parquet_source_of(&files->external->files.items[place.file]);
    TRY(parquet_admit(&source, 4 * MIN(count, group.row_count) * sizeof *next, err));
    place.first_id = (RowId)table->row_count;
    for (uint64_t first = 0; first < group.row_count; first += step, next->index++) {
        next->number = (uint32_t)table->extents.count;
        next->row_count = (uint32_t)MIN(step, group.row_count - first);
        next->least_id = place.first_id + (RowId)first;
        next->most_id = next->least_id + next->row_count - 1;
        LIST_APPEND(files->arena, &table->extents, *next);
        LIST_APPEND(files->arena, &files->external->places, place);
    }
    table->row_count += group.row_count;
    return STATUS_OK;
}

static Status add_file(const FileTable *files, uint32_t file, const ParquetDigest *digest,
                       uint32_t layout, Error *err)
{
    const char *path = files->external->files.items[file].path;
    ExtentRef next = {.file_id = EXTERNAL_FILE_BIT | (uint32_t)hash_bytes(path, strlen(path)),
                      .layout = layout};
    if (digest->is_unreadable)
        return add_group(files, (GroupPlace){.file = file, .group = UNREADABLE_GROUP},
                         (GroupDigest){.row_count = 1}, &next, err);
    for (uint32_t group = 0; group < digest->group_count; group++)
        TRY(add_group(files, (GroupPlace){.file = file, .group = group},
                      digest_groups(digest)[group], &next, err));
    return STATUS_OK;
}

/* Unreadable files go first, so that a statement fails before it has given rows. */
static Status add_files(Binder *binder, const FileTable *files, const ParquetDigest *const *digests,
                        const uint32_t *layouts)
{
    const size_t count = files->external->files.count;
    for (uint32_t file = 0; file < count; file++)
        if (digests[file]->is_unreadable)
            TRY(add_file(files, file, digests[file], layouts[file], binder->err));
    if (files->table->extents.count == count) {
        *binder->err = *digest_error(digests[0]);
        return STATUS_FAILED;
    }
    for (uint32_t file = 0; file < count; file++)
        if (!digests[file]->is_unreadable)
            TRY(add_file(files, file, digests[file], layouts[file], binder->err));
    return STATUS_OK;
}

static void add_columns(const FileTable *files, const MatchedColumns *matched, bool is_binary_text)
{
    Table *table = files->table;
    table->columns = matched->columns;
    table->store = (RowStore){.column_count = matched->columns.count,
                              .layouts = matched->layouts,
                              .missing_values = text_of("")};
    const ColumnStatistics names = {
        .bounds = {.min.is_null = true, .max.is_null = true, .has_values = true},
        .distinct_count = (double)files->external->files.count};
    LIST_APPEND(files->arena, &table->columns,
                (TableColumn){"filename", type_of(TYPE_TEXT), true, .statistics = names});
    FOR_EACH (column, &table->columns) {
        if (is_binary_text && column->type.id == TYPE_BINARY)
            column->type = type_of(TYPE_TEXT);
        LIST_APPEND(files->arena, &files->external->types, column->type);
    }
    files->external->clues = matched->clues;
}

static Status describe_files(Binder *binder, Arena *scratch, const FileRead *read,
                             const FileTable *files)
{
    bool is_binary_text = false;
    bool is_by_name = true;
    TRY(file_option_boolean(read->options, "binary_as_string", &is_binary_text));
    TRY(file_option_boolean(read->options, "union_by_name", &is_by_name));
    if (!is_by_name)
        return bind_refuse(binder, read->position, "matching Parquet columns by position");
    const ParquetDigest **digests;
    MatchedColumns matched;
    TRY(gather_digests(binder, scratch, &read->files, &digests));
    TRY(match_parquet_columns(binder, digests, read->files.count, read->position, &matched));
    add_columns(files, &matched, is_binary_text);
    return add_files(binder, files, digests, matched.file_layouts);
}

static bool some_file_lacks(const Table *table, size_t ordinal)
{
    FOR_EACH (layout, &table->store.layouts)
        if (layout->places[ordinal] == NO_SOURCE)
            return true;
    return false;
}

Status bind_parquet_read(Binder *binder, const FileRead *read, FileRows *out)
{
    const FileTable files = {binder->arena, ARENA_NEW(binder->arena, Table),
                             ARENA_NEW(binder->arena, ExternalScan)};
    *files.table = (Table){.name = read->alias, .degree = 1};
    files.external->files = read->files;
    Arena scratch = {0};
    const Status status = describe_files(binder, &scratch, read, &files);
    arena_destroy(&scratch);
    if (status != STATUS_OK)
        return bind_fail_at(binder, read->position);
    out->relation = scan_table(binder, files.table, read->alias);
    out->relation.node->scan.external = files.external;
    out->file_name = out->relation.columns.items[--out->relation.columns.count].column;
    const NamedColumnList *columns = &out->relation.columns;
    for (size_t ordinal = 0; ordinal < columns->count; ordinal++)
        if (some_file_lacks(files.table, ordinal))
            LIST_APPEND(binder->arena, &out->partial_columns, columns->items[ordinal].column);
    return STATUS_OK;
}
