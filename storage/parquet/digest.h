/* digest.h: what planning needs to know of a file, in one block without pointers, so that a worker
 * can send it. Unlike a footer, it does not grow with the columns times the row groups. */
#pragma once
#include "storage/parquet/footer.h"

/* Where values lie on a line, for judging whether row groups overlap. */
typedef struct ValueSpan {
    double low, high;
} ValueSpan;

typedef struct ColumnDigest {
    ValueBounds bounds; /* min and max only for an exact class */
    Type type;
    uint32_t name_offset, name_length; /* among the names */
    uint64_t null_count;               /* of the row groups that give one */
    uint64_t stored_bytes, plain_bytes;
    /* Sums over the row groups that give a distinct count. */
    uint64_t counted_groups, counted_rows, distinct_count;
    /* Over those that have bounds: all their values, their rows, and each one's rows times span. */
    ValueSpan span;
    double spanned_rows, span_sum;
} ColumnDigest;

typedef struct GroupDigest {
    uint64_t row_count, plain_bytes;
} GroupDigest;

/* The columns are followed by the groups and the names, or else by an Error. */
typedef struct ParquetDigest {
    bool is_unreadable;
    uint64_t schema_hash; /* of the names alone */
    size_t column_count, group_count, bytes;
    ColumnDigest columns[];
} ParquetDigest;

/* Does not fail, but may be of an unreadable file. */
RETURNS_NONNULL const ParquetDigest *parquet_digest(Arena *arena, const SourceFile *file);

static inline const GroupDigest *digest_groups(const ParquetDigest *digest)
{
    return (const GroupDigest *)(digest->columns + digest->column_count);
}

static inline Text digest_column_name(const ParquetDigest *digest, const ColumnDigest *column)
{
    const char *names = (const char *)(digest_groups(digest) + digest->group_count);
    return (Text){names + column->name_offset, column->name_length};
}

static inline const Error *digest_error(const ParquetDigest *digest)
{
    return (const Error *)digest->columns;
}

/* Adds another's rows, whose bounds are of the same type. A zeroed digest has no rows. */
void column_digest_add(ColumnDigest *sum, const ColumnDigest *other);
