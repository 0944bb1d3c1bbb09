#include "storage/parquet/footer.h"

#include "storage/files/memo.h"

enum {
    TRAILER_BYTES = sizeof(uint32_t) + PARQUET_MAGIC_BYTES,
    FIRST_READ_BYTES = 4096,
    /* Far more than the longest runs give. */
    MOST_ROWS_PER_BYTE = 1 << 20
};

typedef struct Parsing {
    ParquetSource *source;
    Error *err;
    Arena arena;
    Buffer tail;
    Text bytes; /* of the metadata */
    uint64_t data_end;
    ParquetFileMetadata metadata;
    ParquetColumnList columns;
    size_t leaf_count;
} Parsing;

static Status read_tail(Parsing *parsing, size_t length)
{
    parsing->tail.length = 0;
    return parquet_source_read(parsing->source, parsing->source->bytes - length, length,
                               &parsing->tail, parsing->err);
}

static Status refuse_ending(const Parsing *parsing)
{
    error_fill(parsing->err, 0, SQLSTATE_DATA_CORRUPTED, "file \"%s\" is not a Parquet file",
               parsing->source->name);
    return error_detail(parsing->err,
                        "It does not end as one does, so it may have been cut short.");
}

static Status find_metadata(Parsing *parsing)
{
    const ParquetSource *source = parsing->source;
    const Buffer *tail = &parsing->tail;
    if (source->bytes < PARQUET_MAGIC_BYTES + TRAILER_BYTES)
        return refuse_ending(parsing);
    TRY(read_tail(parsing, MIN(source->bytes, (uint64_t)FIRST_READ_BYTES)));
    const char *magic = tail->bytes + tail->length - PARQUET_MAGIC_BYTES;
    if (memcmp(magic, PARQUET_ENCRYPTED_MAGIC, PARQUET_MAGIC_BYTES) == 0)
        return error_set(parsing->err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "Parquet file \"%s\" is encrypted, which is not supported", source->name);
    if (memcmp(magic, PARQUET_MAGIC, PARQUET_MAGIC_BYTES) != 0)
        return refuse_ending(parsing);
    uint32_t length;
    memcpy(&length, magic - sizeof length, sizeof length);
    if (length > source->bytes - PARQUET_MAGIC_BYTES - TRAILER_BYTES)
        return parquet_damage(source, parsing->err, "Its footer is longer than the file.");
    const size_t needed = (size_t)length + TRAILER_BYTES;
    if (needed > tail->length)
        TRY(read_tail(parsing, needed));
    parsing->bytes = (Text){tail->bytes + tail->length - needed, length};
    parsing->data_end = source->bytes - needed;
    return STATUS_OK;
}

static Status parse_metadata(Parsing *parsing)
{
    Text rest = parsing->bytes;
    if (!thrift_read(&parsing->arena, &parquet_file_metadata_type, &rest, &parsing->metadata)) {
        TRY(parquet_admit(parsing->source, arena_bytes(&parsing->arena), parsing->err));
        return parquet_damage(parsing->source, parsing->err, "Its footer is malformed.");
    }
    if (!parquet_schema_columns(&parsing->arena, &parsing->metadata, &parsing->columns,
                                &parsing->leaf_count))
        return parquet_damage(parsing->source, parsing->err, "Its schema is malformed.");
    UInt128 row_count = 0;
    FOR_EACH (group, &parsing->metadata.row_groups) {
        row_count += (uint64_t)group->row_count;
        if (group->row_count != 0 && group->columns.count != parsing->leaf_count)
            return parquet_damage(parsing->source, parsing->err,
                                  "A row group does not have the schema's columns.");
    }
    if (row_count > (UInt128)parsing->source->bytes * MOST_ROWS_PER_BYTE)
        return parquet_damage(parsing->source, parsing->err,
                              "It claims more rows than it can hold.");
    return STATUS_OK;
}

/* Whether comparing the stored values as signed, as old writers did, gives the column's order. */
static bool has_signed_order(const ParquetColumn *column)
{
    return column->physical <= PARQUET_DOUBLE && column->form != STORED_UNSIGNED;
}

static bool trusts_new_bounds(const Parsing *parsing, const ParquetColumn *column)
{
    const ParquetFileMetadata *metadata = &parsing->metadata;
    if (column->leaf >= metadata->column_orders.count)
        return has_signed_order(column);
    /* Until it took Arrow's name, this writer compared the bytes of decimals as signed. */
    if (column->form == STORED_BIG_ENDIAN && metadata->has_created_by &&
        text_starts_with(metadata->created_by, text_of("parquet-cpp version")))
        return false;
    const ParquetColumnOrder order = metadata->column_orders.items[column->leaf];
    return order == PARQUET_TYPE_ORDER || order == PARQUET_IEEE_754_TOTAL_ORDER;
}

/* A float's bound of zero may have either sign. */
static bool are_bounds_values(const ParquetColumn *column, const ParquetStatistics *statistics)
{
    if (!statistics->has_is_min_exact && !statistics->has_is_max_exact)
        return column->physical <= PARQUET_INT64;
    return column->form != STORED_FLOAT && statistics->is_min_exact && statistics->is_max_exact;
}

static void take_statistics(const Parsing *parsing, const ParquetColumn *column,
                            const ParquetStatistics *statistics, ParquetChunk *chunk)
{
    const bool has_new =
        statistics->has_min && statistics->has_max && trusts_new_bounds(parsing, column);
    const bool has_legacy =
        statistics->has_legacy_min && statistics->has_legacy_max && has_signed_order(column);
    chunk->min = has_new ? statistics->min : statistics->legacy_min;
    chunk->max = has_new ? statistics->max : statistics->legacy_max;
    chunk->has_bounds = column->has_order && (has_new || has_legacy) &&
                        (column->width == 0 || (chunk->min.length == column->width &&
                                                chunk->max.length == column->width));
    chunk->are_bounds_values = are_bounds_values(column, statistics);
    chunk->may_have_nan = !statistics->has_nan_count || statistics->nan_count != 0;
    chunk->null_count = statistics->has_null_count ? MAX(statistics->null_count, -1) : -1;
    if (!column->is_optional)
        chunk->null_count = 0;
    chunk->distinct_count = MAX(statistics->distinct_count, 0);
}

static ChunkState state_of(const ParquetColumnChunk *stored, Codec *codec)
{
    if (stored->has_encryption)
        return CHUNK_ENCRYPTED;
    if (stored->has_file_path && stored->file_path.length > 0)
        return CHUNK_ELSEWHERE;
    return codec_from_parquet(stored->metadata.codec, codec) ? CHUNK_READABLE : CHUNK_UNKNOWN_CODEC;
}

static Status describe_chunk(const Parsing *parsing, const ParquetRowGroup *group,
                             const ParquetColumn *column, ParquetChunk *chunk)
{
    *chunk = (ParquetChunk){.state = CHUNK_NESTED, .null_count = -1};
    if (column->form == STORED_NESTED)
        return STATUS_OK;
    const ParquetColumnChunk *stored = &group->columns.items[column->leaf];
    const ParquetColumnMetadata *metadata = &stored->metadata;
    chunk->state = state_of(stored, &chunk->codec);
    if (chunk->state != CHUNK_READABLE)
        return STATUS_OK;
    /* Writers have given 0 for the offset of a dictionary that is absent, or left it out and
     * pointed the data's offset at the dictionary. */
    const int64_t dictionary = metadata->dictionary_page_offset;
    const bool starts_with_dictionary = dictionary > 0 && dictionary < metadata->data_page_offset;
    chunk->offset = (uint64_t)(starts_with_dictionary ? dictionary : metadata->data_page_offset);
    chunk->stored_bytes = (uint64_t)metadata->compressed_bytes;
    chunk->plain_bytes = MIN((uint64_t)metadata->uncompressed_bytes,
                             decompressed_limit(chunk->codec, chunk->stored_bytes));
    if (!stored->has_metadata || metadata->type != column->physical ||
        metadata->value_count != group->row_count || chunk->offset >= parsing->data_end ||
        chunk->stored_bytes > parsing->data_end)
        return parquet_damage(parsing->source, parsing->err,
                              "Its footer gives column \"%.*s\" an impossible size, place or type.",
                              (int)column->name.length, column->name.bytes);
    take_statistics(parsing, column, &metadata->statistics, chunk);
    if (column->form == STORED_NOTHING)
        chunk->null_count = group->row_count;
    return STATUS_OK;
}

static size_t text_bytes_needed(const Parsing *parsing, const ParquetChunk *chunks, size_t count)
{
    size_t bytes = 0;
    FOR_EACH (column, &parsing->columns)
        bytes += column->name.length;
    for (size_t index = 0; index < count; index++)
        bytes += chunks[index].has_bounds ? chunks[index].min.length + chunks[index].max.length : 0;
    return bytes;
}

static void *place(char **next, const void *source, size_t bytes)
{
    *next += bytes;
    return bytes > 0 ? memcpy(*next - bytes, source, bytes) : *next;
}

static void place_text(char **next, Text *text)
{
    text->bytes = place(next, text->bytes, text->length);
}

/* Copies all that the footer refers to into one block. */
static const ParquetFooter *make_memo(const Parsing *parsing, const ParquetGroup *groups,
                                      size_t group_count, const ParquetChunk *chunks)
{
    const size_t column_count = parsing->columns.count;
    const size_t chunk_count = group_count * column_count;
    ParquetFooter *footer = memo_create(
        sizeof *footer + column_count * sizeof(ParquetColumn) + group_count * sizeof *groups +
        chunk_count * sizeof *chunks + text_bytes_needed(parsing, chunks, chunk_count));
    char *next = (char *)(footer + 1);
    ParquetColumn *columns = place(&next, parsing->columns.items, column_count * sizeof *columns);
    ParquetGroup *own_groups = place(&next, groups, group_count * sizeof *groups);
    ParquetChunk *own_chunks = place(&next, chunks, chunk_count * sizeof *chunks);
    for (size_t index = 0; index < column_count; index++)
        place_text(&next, &columns[index].name);
    for (size_t index = 0; index < group_count; index++)
        own_groups[index].chunks = own_chunks + index * column_count;
    for (ParquetChunk *chunk = own_chunks; chunk < own_chunks + chunk_count; chunk++) {
        if (chunk->has_bounds) {
            place_text(&next, &chunk->min);
            place_text(&next, &chunk->max);
        }
    }
    *footer = (ParquetFooter){parsing->data_end, column_count, group_count, columns, own_groups};
    return footer;
}

static Status parse_footer(Parsing *parsing, const ParquetFooter **out)
{
    TRY(find_metadata(parsing));
    TRY(parse_metadata(parsing));
    const size_t most_groups = parsing->metadata.row_groups.count;
    const size_t chunk_bytes = most_groups * parsing->columns.count * sizeof(ParquetChunk);
    TRY(parquet_admit(parsing->source, 2 * chunk_bytes, parsing->err));
    ParquetGroup *groups = ARENA_ARRAY(&parsing->arena, ParquetGroup, most_groups);
    ParquetChunk *chunks = arena_allocate(&parsing->arena, chunk_bytes);
    ParquetChunk *next = chunks;
    size_t group_count = 0;
    FOR_EACH (group, &parsing->metadata.row_groups) {
        if (group->row_count == 0)
            continue;
        groups[group_count++] = (ParquetGroup){.row_count = (uint64_t)group->row_count};
        FOR_EACH (column, &parsing->columns)
            TRY(describe_chunk(parsing, group, column, next++));
    }
    *out = make_memo(parsing, groups, group_count, chunks);
    return STATUS_OK;
}

Status parquet_footer_read(ParquetSource *source, const ParquetFooter **out, Error *err)
{
    Parsing parsing = {.source = source, .err = err};
    *out = NULL;
    const Status status = parse_footer(&parsing, out);
    arena_destroy(&parsing.arena);
    buffer_destroy(&parsing.tail);
    return status;
}

Status parquet_footer_recall(ParquetSource *source, uint64_t version, const ParquetFooter **out,
                             Error *err)
{
    *out = memo_find(version);
    if (*out != NULL)
        return STATUS_OK;
    TRY(parquet_footer_read(source, out, err));
    memo_keep(version, *out);
    return STATUS_OK;
}
