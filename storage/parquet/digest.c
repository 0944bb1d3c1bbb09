#include "storage/parquet/digest.h"

#include "common/hash.h"
#include "storage/files/memo.h"
#include "storage/parquet/conversion.h"

static void add_bounds(ValueBounds *sum, const ValueBounds *other)
{
    const bool has_nulls = sum->has_nulls || other->has_nulls;
    if (!sum->has_values) {
        *sum = *other;
    } else if (other->has_values) {
        sum->min.is_null |= other->min.is_null;
        sum->max.is_null |= other->max.is_null;
        sum->min.exact = MIN(sum->min.exact, other->min.exact);
        sum->max.exact = MAX(sum->max.exact, other->max.exact);
    }
    sum->has_nulls = has_nulls;
}

void column_digest_add(ColumnDigest *sum, const ColumnDigest *other)
{
    add_bounds(&sum->bounds, &other->bounds);
    sum->null_count += other->null_count;
    sum->stored_bytes += other->stored_bytes;
    sum->plain_bytes += other->plain_bytes;
    sum->counted_groups += other->counted_groups;
    sum->counted_rows += other->counted_rows;
    sum->distinct_count += other->distinct_count;
    if (sum->spanned_rows == 0)
        sum->span = other->span;
    else if (other->spanned_rows > 0)
        sum->span =
            (ValueSpan){MIN(sum->span.low, other->span.low), MAX(sum->span.high, other->span.high)};
    sum->spanned_rows += other->spanned_rows;
    sum->span_sum += other->span_sum;
}

static double place_on_line(TypeClass class, Value value)
{
    return class == CLASS_TEXT ? (double)text_ordered_prefix(value.text) : (double)value.exact;
}

static ColumnDigest digest_chunk(Arena *scratch, const ParquetColumn *column,
                                 const ParquetChunk *chunk, uint64_t row_count)
{
    ColumnDigest digest = {.bounds = parquet_chunk_bounds(scratch, column, chunk, row_count),
                           .null_count = MIN((uint64_t)MAX(chunk->null_count, 0), row_count),
                           .stored_bytes = chunk->stored_bytes,
                           .plain_bytes = chunk->plain_bytes};
    if (chunk->distinct_count > 0) {
        digest.counted_groups = 1;
        digest.counted_rows = row_count;
        digest.distinct_count = MIN((uint64_t)chunk->distinct_count, row_count);
    }
    const TypeClass class = type_class(column->type);
    if (class != CLASS_REAL && !digest.bounds.max.is_null) {
        digest.span = (ValueSpan){place_on_line(class, digest.bounds.min),
                                  place_on_line(class, digest.bounds.max)};
        digest.spanned_rows = (double)row_count;
        digest.span_sum = (digest.span.high - digest.span.low + 1) * (double)row_count;
    }
    if (class != CLASS_EXACT)
        digest.bounds.min = digest.bounds.max = (Value){.is_null = true};
    return digest;
}

static void digest_groups_of(const ParquetFooter *footer, ParquetDigest *digest)
{
    GroupDigest *groups = (GroupDigest *)digest_groups(digest);
    Arena scratch = {0};
    for (size_t index = 0; index < footer->group_count; index++) {
        const ParquetGroup *group = &footer->groups[index];
        groups[index].row_count = group->row_count;
        arena_reset(&scratch);
        for (size_t column = 0; column < footer->column_count; column++) {
            const ColumnDigest chunk = digest_chunk(&scratch, &footer->columns[column],
                                                    &group->chunks[column], group->row_count);
            column_digest_add(&digest->columns[column], &chunk);
            groups[index].plain_bytes += chunk.plain_bytes;
        }
    }
    arena_destroy(&scratch);
}

static const ParquetDigest *digest_footer(Arena *arena, const ParquetFooter *footer)
{
    const size_t names_offset = sizeof(ParquetDigest) + footer->group_count * sizeof(GroupDigest) +
                                footer->column_count * sizeof(ColumnDigest);
    size_t bytes = names_offset;
    for (size_t column = 0; column < footer->column_count; column++)
        bytes += footer->columns[column].name.length;
    ParquetDigest *digest = arena_allocate_zeroed(arena, bytes);
    digest->column_count = footer->column_count;
    digest->group_count = footer->group_count;
    digest->bytes = bytes;
    Text names = {(char *)digest + names_offset, 0};
    for (size_t index = 0; index < footer->column_count; index++) {
        const Text name = footer->columns[index].name;
        digest->columns[index].type = footer->columns[index].type;
        digest->columns[index].name_offset = (uint32_t)names.length;
        digest->columns[index].name_length = (uint32_t)name.length;
        digest->schema_hash =
            hash_combine(digest->schema_hash, hash_bytes(name.bytes, name.length));
        text_extend(&names, name);
    }
    digest_groups_of(footer, digest);
    return digest;
}

static const ParquetDigest *digest_failure(Arena *arena, const Error *cause)
{
    const size_t bytes = sizeof(ParquetDigest) + sizeof *cause;
    ParquetDigest *digest = arena_allocate_zeroed(arena, bytes);
    digest->is_unreadable = true;
    digest->bytes = bytes;
    memcpy(digest->columns, cause, sizeof *cause);
    return digest;
}

const ParquetDigest *parquet_digest(Arena *arena, const SourceFile *file)
{
    ParquetSource source = parquet_source_of(file);
    const ParquetFooter *footer;
    Error cause;
    const ParquetDigest *digest =
        parquet_footer_recall(&source, file->version, &footer, &cause) == STATUS_OK
            ? digest_footer(arena, footer)
            : digest_failure(arena, &cause);
    memo_release(footer);
    parquet_source_close(&source);
    return digest;
}
