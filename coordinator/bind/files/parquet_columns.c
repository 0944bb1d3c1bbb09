#include "coordinator/bind/files/parquet_columns.h"

#include "common/text_set.h"
#include "common/types/utf8.h"
#include "storage/parquet/widening.h"

#include <math.h>

/* Files that have the same names in the same order. */
typedef struct Schema {
    uint32_t *ordinals; /* of each of its columns */
    size_t column_count;
} Schema;

typedef struct MergedColumn {
    Text name;
    size_t last_schema; /* the number of the last schema that has it, plus one */
    bool has_values;
    uint64_t row_count; /* of the files that have it */
    ColumnDigest digest;
} MergedColumn;

typedef struct Matcher {
    Arena scratch;
    TextSet hashes; /* numbers the schemas */
    TextSet keys;   /* numbers the columns */
    LIST(Schema) schemas;
    LIST(MergedColumn) columns;
} Matcher;

/* Names match in any case. Where one file has a name twice, its second matches another's second. */
static uint32_t find_or_add_column(Matcher *matcher, Text name)
{
    const Text lower = utf8_lower(&matcher->scratch, name);
    const size_t schema = matcher->schemas.count + 1;
    char *key = arena_allocate(&matcher->scratch, lower.length + sizeof(uint32_t));
    memcpy(key, lower.bytes, lower.length);
    for (uint32_t repeat = 0;; repeat++) {
        memcpy(key + lower.length, &repeat, sizeof repeat);
        const uint32_t ordinal =
            text_set_add(&matcher->keys, (Text){key, lower.length + sizeof repeat});
        if (ordinal == matcher->columns.count)
            LIST_APPEND(&matcher->scratch, &matcher->columns, (MergedColumn){.name = name});
        if (matcher->columns.items[ordinal].last_schema != schema) {
            matcher->columns.items[ordinal].last_schema = schema;
            return ordinal;
        }
    }
}

static uint32_t find_or_add_schema(Matcher *matcher, const ParquetDigest *digest)
{
    const uint64_t key[] = {digest->schema_hash, digest->column_count};
    const uint32_t number = text_set_add(&matcher->hashes, (Text){(const char *)key, sizeof key});
    if (number < matcher->schemas.count)
        return number;
    uint32_t *ordinals = ARENA_ARRAY(&matcher->scratch, uint32_t, digest->column_count);
    for (size_t index = 0; index < digest->column_count; index++)
        ordinals[index] =
            find_or_add_column(matcher, digest_column_name(digest, &digest->columns[index]));
    LIST_APPEND(&matcher->scratch, &matcher->schemas, (Schema){ordinals, digest->column_count});
    return number;
}

/* Writers give any type to a column that is all NULL, so such a type yields to another. */
static void merge_type(MergedColumn *merged, const ColumnDigest *column)
{
    Type common;
    if (widen_types(merged->digest.type, column->type, &common))
        merged->digest.type = common;
    else if (!merged->has_values && column->bounds.has_values)
        merged->digest.type = column->type;
    merged->has_values |= column->bounds.has_values;
}

static uint64_t add_statistics(Matcher *matcher, const Schema *schema, const ParquetDigest *digest)
{
    uint64_t row_count = 0;
    for (size_t group = 0; group < digest->group_count; group++)
        row_count += digest_groups(digest)[group].row_count;
    for (size_t index = 0; index < digest->column_count; index++) {
        MergedColumn *merged = &matcher->columns.items[schema->ordinals[index]];
        ColumnDigest column = digest->columns[index];
        column.bounds = widen_bounds(column.type, merged->digest.type, column.bounds);
        column_digest_add(&merged->digest, &column);
        merged->row_count += row_count;
    }
    return row_count;
}

static double cached_row_bytes(Type type, const ValueBounds *bounds, double plain_row_bytes)
{
    if (type_class(type) == CLASS_TEXT)
        return fmax(plain_row_bytes, 1);
    if (bounds->min.is_null || bounds->max.is_null)
        return sizeof(int64_t);
    return width_for_range(0, bounds->max.exact / 2 - bounds->min.exact / 2);
}

static ColumnClues clues_of(const ColumnDigest *digest, uint64_t row_count)
{
    const double rows = fmax((double)row_count, 1);
    ColumnClues clues = {.overlap = 1,

                         .plain_row_bytes = (double)digest->plain_bytes / rows};
    if (digest->spanned_rows > 0)
        clues.overlap =
            digest->span_sum / digest->spanned_rows / (digest->span.high - digest->span.low + 1);
    if (2 * digest->counted_rows > row_count) {
        clues.group_rows = (double)digest->counted_rows / (double)digest->counted_groups;
        clues.group_distinct = (double)digest->distinct_count / (double)digest->counted_groups;
    }
    return clues;
}

static TableColumn describe_column(Arena *arena, const MergedColumn *merged, uint64_t row_count,
                                   const ColumnClues *clues)
{
    const ColumnDigest *digest = &merged->digest;
    ColumnStatistics statistics = {.bounds = digest->bounds,
                                   .null_count = digest->null_count + row_count - merged->row_count,
                                   .distinct_count = (double)row_count};
    const Type type = digest->type.id == TYPE_NULL ? type_of(TYPE_TEXT) : digest->type;
    statistics.bounds.has_nulls |= statistics.null_count > 0;
    statistics.null_count = MAX(statistics.null_count, (uint64_t)statistics.bounds.has_nulls);
    if (type_class(type) != CLASS_EXACT || !statistics.bounds.has_values)
        statistics.bounds.min = statistics.bounds.max = (Value){.is_null = true};
    statistics.stored_bytes = cached_row_bytes(type, &statistics.bounds, clues->plain_row_bytes);
    return (TableColumn){.name = arena_string(arena, merged->name.bytes, merged->name.length),
                         .type = type,
                         .statistics = statistics};
}

static Layout layout_of(Arena *arena, const Schema *schema, size_t column_count)
{
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, column_count);
    for (size_t ordinal = 0; ordinal < column_count; ordinal++)
        places[ordinal] = NO_SOURCE;
    for (uint32_t index = 0; index < schema->column_count; index++)
        places[schema->ordinals[index]] = index;
    return (Layout){.places = places, .id_place = NO_SOURCE};
}

static Status match(Binder *binder, Matcher *matcher, const ParquetDigest *const *digests,
                    size_t file_count, int32_t position, MatchedColumns *out)
{
    Arena *arena = binder->arena;
    for (size_t file = 0; file < file_count; file++) {
        TRY(limit_columns(binder, digests[file]->column_count, position));
        out->file_layouts[file] = find_or_add_schema(matcher, digests[file]);
        TRY(limit_columns(binder, matcher->columns.count, position));
        const Schema *schema = &matcher->schemas.items[out->file_layouts[file]];
        for (size_t index = 0; index < schema->column_count; index++)
            merge_type(&matcher->columns.items[schema->ordinals[index]],
                       &digests[file]->columns[index]);
    }
    uint64_t row_count = 0;
    for (size_t file = 0; file < file_count; file++)
        row_count += add_statistics(matcher, &matcher->schemas.items[out->file_layouts[file]],
                                    digests[file]);
    out->clues = ARENA_ZEROED(arena, ColumnClues, matcher->columns.count + 1);
    FOR_EACH (merged, &matcher->columns) {
        ColumnClues *clues = &out->clues[out->columns.count];
        *clues = clues_of(&merged->digest, merged->row_count);
        LIST_APPEND(arena, &out->columns, describe_column(arena, merged, row_count, clues));
    }
    FOR_EACH (schema, &matcher->schemas)
        LIST_APPEND(arena, &out->layouts, layout_of(arena, schema, matcher->columns.count));
    return STATUS_OK;
}

Status match_parquet_columns(Binder *binder, const ParquetDigest *const *digests, size_t file_count,
                             int32_t position, MatchedColumns *out)
{
    Matcher matcher = {0};
    *out = (MatchedColumns){.file_layouts = ARENA_ARRAY(binder->arena, uint32_t, file_count)};
    const Status status = match(binder, &matcher, digests, file_count, position, out);
    text_set_destroy(&matcher.hashes);
    text_set_destroy(&matcher.keys);
    arena_destroy(&matcher.scratch);
    return status;
}
