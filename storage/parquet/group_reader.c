#include "storage/parquet/group_reader.h"

#include "common/hash.h"
#include "common/memory.h"
#include "common/types/type_rules.h"
#include "storage/files/memo.h"
#include "storage/parquet/column_reader.h"
#include "storage/parquet/conversion.h"
#include "storage/parquet/digest.h"
#include "storage/parquet/widening.h"

struct GroupReader {
    const ExternalScan *scan;
    const RowStore *store;
    const SourceFile *file;
    ParquetInput input; /* its footer is read when first needed */
    ExtentRef extent;
    bool are_bounds_values;
    Arena arena;             /* for the extent */
    Buffer used;             /* ColumnReader *, for each of the next that is not NULL */
    ColumnReader *columns[]; /* by ordinal */
};

static size_t reader_bytes(const RowStore *store)
{
    return sizeof(GroupReader) + store->column_count * sizeof(ColumnReader *);
}

GroupReader *group_reader_create(const ExternalScan *scan, const RowStore *store)
{
    GroupReader *reader = memory_allocate_zeroed(reader_bytes(store));
    reader->scan = scan;
    reader->store = store;
    return reader;
}

static void leave_file(GroupReader *reader)
{
    for (size_t index = 0; index < reader->used.length / sizeof(ColumnReader *); index++)
        column_reader_forget(((ColumnReader **)reader->used.bytes)[index]);
    memo_release(reader->input.footer);
    reader->input.footer = NULL;
    parquet_source_close(&reader->input.source);
}

void group_reader_destroy(GroupReader *reader)
{
    if (reader == NULL)
        return;
    leave_file(reader);
    for (size_t ordinal = 0; ordinal < reader->store->column_count; ordinal++)
        column_reader_destroy(reader->columns[ordinal]);
    codec_state_destroy(&reader->input.codecs);
    buffer_destroy(&reader->used);
    arena_destroy(&reader->arena);
    memory_free(reader, reader_bytes(reader->store));
}

static const GroupPlace *place_of(const ExternalScan *scan, const ExtentRef *extent)
{
    return &scan->places.items[extent->number];
}

/* NO_SOURCE for the file's name too. */
static uint32_t file_column(const RowStore *store, const ExtentRef *extent, uint32_t ordinal)
{
    return ordinal < store->column_count ? store->layouts.items[extent->layout].places[ordinal]
                                         : NO_SOURCE;
}

uint64_t external_column_key(const ExternalScan *scan, const RowStore *store,
                             const ExtentRef *extent, uint32_t ordinal)
{
    const GroupPlace *place = place_of(scan, extent);
    const SourceFile *file = &scan->files.items[place->file];
    if (ordinal == store->column_count)
        return hash_combine(hash_bytes(file->name, strlen(file->name)), extent->row_count);
    const Type type = scan->types.items[ordinal];
    const uint64_t parts[] = {file->version,
                              place->group,
                              (uint64_t)(extent->least_id - place->first_id),
                              extent->row_count,
                              file_column(store, extent, ordinal),
                              type.id,
                              type.scale};
    return hash_bytes(parts, sizeof parts);
}

/* The plan came from the footer, so they disagree only if the file has been replaced. */
static Status find_rows(GroupReader *reader, uint32_t column, ChunkRows *out, Error *err)
{
    ParquetInput *input = &reader->input;
    if (input->footer == NULL)
        TRY(parquet_footer_recall(&input->source, reader->file->version, &input->footer, err));
    const GroupPlace *place = place_of(reader->scan, &reader->extent);
    *out = (ChunkRows){place->group, column, (uint64_t)(reader->extent.least_id - place->first_id),
                       reader->extent.row_count};
    if (out->group >= input->footer->group_count || column >= input->footer->column_count ||
        out->first + out->count > input->footer->groups[out->group].row_count)
        return parquet_refuse_change(&input->source, err);
    return STATUS_OK;
}

Status group_reader_seek(GroupReader *reader, const ExtentRef *extent, Error *err)
{
    arena_reset(&reader->arena);
    reader->extent = *extent;
    reader->are_bounds_values = true;
    if (reader->scan->gives_digests)
        return STATUS_OK;
    const GroupPlace *place = place_of(reader->scan, extent);
    if (reader->file != &reader->scan->files.items[place->file]) {
        leave_file(reader);
        reader->file = &reader->scan->files.items[place->file];
        reader->input.source = parquet_source_of(reader->file);
    }
    ChunkRows rows;
    return place->group == UNREADABLE_GROUP ? find_rows(reader, 0, &rows, err) : STATUS_OK;
}

static Value value_without_source(GroupReader *reader, uint32_t ordinal)
{
    if (ordinal < reader->store->column_count)
        return (Value){.is_null = true};
    return (Value){.text = text_copy(&reader->arena, text_of(reader->file->name))};
}

Status group_reader_bounds(GroupReader *reader, uint32_t ordinal, ValueBounds *out, Error *err)
{
    *out = (ValueBounds){.min.is_null = true, .max.is_null = true, .has_values = true};
    if (reader->scan->gives_digests)
        return STATUS_OK;
    const uint32_t column = file_column(reader->store, &reader->extent, ordinal);
    if (column == NO_SOURCE) {
        const Value value = value_without_source(reader, ordinal);
        *out = (ValueBounds){value, value, value.is_null, !value.is_null};
        return STATUS_OK;
    }
    ChunkRows rows;
    TRY(find_rows(reader, column, &rows, err));
    const ParquetColumn *stored = &reader->input.footer->columns[column];
    const ParquetGroup *group = &reader->input.footer->groups[rows.group];
    const Type type = reader->scan->types.items[ordinal];
    reader->are_bounds_values &= group->chunks[column].are_bounds_values &&
                                 (stored->type.id != TYPE_BINARY || type.id == TYPE_BINARY);
    *out = widen_bounds(
        stored->type, type,
        parquet_chunk_bounds(&reader->arena, stored, &group->chunks[column], group->row_count));
    return STATUS_OK;
}

bool group_reader_bounds_are_values(const GroupReader *reader)
{
    return reader->are_bounds_values;
}

static Vector read_digests(GroupReader *reader)
{
    Text *digests = ARENA_ARRAY(&reader->arena, Text, reader->extent.row_count);
    const SourceFile *files = reader->scan->files.items + reader->extent.least_id;
    for (size_t row = 0; row < reader->extent.row_count; row++) {
        const ParquetDigest *digest = parquet_digest(&reader->arena, &files[row]);
        digests[row] = (Text){(const char *)digest, digest->bytes};
    }
    return vector_of_texts(digests);
}

static Status refuse_type(const GroupReader *reader, const ParquetColumn *column, Type type,
                          Error *err)
{
    error_fill(err, 0, SQLSTATE_DATATYPE_MISMATCH,
               "column \"%.*s\" of Parquet file \"%s\" cannot be read as %s",
               (int)column->name.length, column->name.bytes, reader->file->name,
               type_name(type).text);
    return error_detail(err, "It is stored as %s there.", type_name(column->type).text);
}

static ColumnReader *reader_for(GroupReader *reader, uint32_t ordinal)
{
    ColumnReader **slot = &reader->columns[ordinal];
    if (*slot == NULL) {
        *slot = column_reader_create();
        buffer_append(&reader->used, (const void *)slot, sizeof(ColumnReader *));
    }
    return *slot;
}

static bool is_all_null(const ParquetFooter *footer, ChunkRows rows)
{
    const ParquetGroup *group = &footer->groups[rows.group];
    return group->chunks[rows.column].null_count == (int64_t)group->row_count;
}

Status group_reader_column(GroupReader *reader, uint32_t ordinal, Vector *out, Error *err)
{
    if (reader->scan->gives_digests) {
        *out = read_digests(reader);
        return STATUS_OK;
    }
    const Type type = reader->scan->types.items[ordinal];
    const uint32_t place = file_column(reader->store, &reader->extent, ordinal);
    ChunkRows rows;
    if (place != NO_SOURCE)
        TRY(find_rows(reader, place, &rows, err));
    if (place == NO_SOURCE || is_all_null(reader->input.footer, rows)) {
        *out = vector_constant(&reader->arena, type_class(type),
                               value_without_source(reader, ordinal));
        return STATUS_OK;
    }
    const ParquetColumn *column = &reader->input.footer->columns[place];
    TRY(column_reader_read(reader_for(reader, ordinal), &reader->input, rows, out, err));
    if (!can_widen(column->type, type) ||
        !widen_vector(&reader->arena, column->type, type, rows.count, out))
        return refuse_type(reader, column, type, err);
    return STATUS_OK;
}
