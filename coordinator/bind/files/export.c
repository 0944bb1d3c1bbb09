#include "coordinator/bind/files/export.h"

#include "common/descriptors.h"
#include "common/expressions/build.h"
#include "common/spelling.h"
#include "common/text_set.h"
#include "coordinator/bind/copy_options.h"
#include "coordinator/bind/files/formats.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/query.h"
#include "storage/csv/csv_source.h"
#include "storage/files/listing.h"
#include "storage/parquet/write/schema.h"

#include <strings.h>

enum { USUAL_GROUP_ROWS = 1 << 17, MOST_GROUP_ROWS = 1 << 24 };

typedef struct CodecChoice {
    const char *names;
    const char *ending; /* of a text file that it compresses; NULL if it is for Parquet alone */
    Codec codec;
    int most_level; /* 0 if it has no levels */
} CodecChoice;

static const CodecChoice codecs[] = {
    {"none|uncompressed", "", CODEC_NONE, 0}, {"gzip|gz", ".gz", CODEC_GZIP, 9},
    {"zstd|zst", ".zst", CODEC_ZSTD, 22},     {"snappy", NULL, CODEC_SNAPPY, 0},
    {"lz4|lz4_raw", NULL, CODEC_LZ4_RAW, 0},  {"brotli", NULL, CODEC_BROTLI, 11},
};

static Status take_level(FileOptions *options, const CodecChoice *choice, ExportNode *node)
{
    int64_t level = CODEC_DEFAULT_LEVEL;
    if (choice->most_level > 0)
        TRY(file_option_integer(options, "compression_level", 1, choice->most_level, &level));
    node->codec = choice->codec;
    node->compression_level = (int32_t)level;
    if (node->format != EXPORT_PARQUET)
        node->extension =
            arena_format(options->binder->arena, "%s%s", node->extension, choice->ending);
    return STATUS_OK;
}

static Status take_compression(FileOptions *options, const char *name, ExportNode *node)
{
    TRY(file_option_text(options, "compression|codec", &name));
    const bool is_text = node->format != EXPORT_PARQUET;
    for (const CodecChoice *choice = codecs; choice < codecs + COUNT_OF(codecs); choice++)
        if (spellings_have(choice->names, name) && (!is_text || choice->ending != NULL))
            return take_level(options, choice, node);
    Error *err = options->binder->err;
    error_fill(err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED, "compression \"%s\" is not supported for %s",
               name, is_text ? "text files" : "Parquet");
    return error_hint(err, "The choices are %sgzip, zstd and none.",
                      is_text ? "" : "snappy, lz4, brotli, ");
}

static Status take_text_compression(FileOptions *options, ExportNode *node)
{
    const char *dot = strrchr(node->name, '.');
    const bool is_named = dot != NULL && spellings_have("gz|zst", dot + 1);
    return take_compression(options, is_named ? dot + 1 : "none", node);
}

Status bind_csv_write(FileOptions *options, ExportNode *node)
{
    node->format = EXPORT_CSV;
    node->extension = ".csv";
    node->csv = csv_default_options();
    /* Partitions are written to be queried, and may lack columns from the middle of the rows. */
    node->csv.has_header = node->key_count > 0;
    TRY(bind_csv_dialect(options, &node->csv));
    return take_text_compression(options, node);
}

Status bind_json_write(FileOptions *options, ExportNode *node)
{
    node->format = EXPORT_JSON;
    node->extension = ".json";
    return take_text_compression(options, node);
}

Status bind_parquet_write(FileOptions *options, ExportNode *node)
{
    node->format = EXPORT_PARQUET;
    node->extension = ".parquet";
    int64_t group_rows = USUAL_GROUP_ROWS;
    TRY(file_option_integer(options, "row_group_size", 1, MOST_GROUP_ROWS, &group_rows));
    node->group_rows = (uint32_t)group_rows;
    return take_compression(options, "snappy", node);
}

static void choose_target(Arena *arena, const char *path, ExportNode *node)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    node->name = arena_string(arena, path, length);
    if (node->key_count > 0 || path[length] == '/' || path_is_folder(path))
        node->target = EXPORT_TO_FOLDER;
    else
        node->target = path_is_stream(path) ? EXPORT_TO_STREAM : EXPORT_TO_FILE;
}

typedef struct Partitioning {
    NameList keys;
    bool writes_keys;
} Partitioning;

static Status take_options(Binder *binder, const AstStatement *tree, ExportNode *node,
                           Partitioning *partitioning)
{
    FileOptions options = file_options_of_copy(binder, &tree->options);
    TRY(file_option_list(&options, "partition_by", &partitioning->keys));
    node->key_count = (uint32_t)partitioning->keys.count;
    if (node->key_count > 0)
        TRY(file_option_boolean(&options, "write_partition_columns", &partitioning->writes_keys));
    TRY(descriptor_check_path(tree->text, binder->err));
    choose_target(binder->arena, tree->text, node);
    node->overwrites = node->target != EXPORT_TO_FOLDER;
    TRY(file_option_boolean(&options, "overwrite", &node->overwrites));

    const FileFormat *format = file_format_of_path(node->name);
    const char *name = format != NULL ? format->name : "csv";
    TRY(file_option_text(&options, "format", &name));
    format = file_format_named(name);
    if (format == NULL) {
        error_fill(binder->err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED,
                   "COPY format \"%s\" is not supported", name);
        return error_hint(binder->err, "Files are written as csv, json or parquet.");
    }
    TRY(format->bind_write(&options, node));
    return file_options_finish(&options, format->name);
}

/* A name that matches exactly is preferred to one in another case. */
static Status find_key(Binder *binder, const Relation *rows, const char *key, size_t *out)
{
    Suggestion suggestion = {.written = key};
    *out = SIZE_MAX;
    for (size_t index = rows->columns.count; index-- > 0;) {
        const char *name = rows->columns.items[index].name;
        if (strcmp(name, key) == 0 || (*out == SIZE_MAX && strcasecmp(name, key) == 0))
            *out = index;
        suggestion_offer(&suggestion, name);
    }
    if (*out != SIZE_MAX)
        return STATUS_OK;
    error_fill(binder->err, 0, SQLSTATE_UNDEFINED_COLUMN,
               "column \"%s\" of PARTITION_BY is not among those that are copied", key);
    return suggestion_hint(&suggestion, binder->err);
}

static Status require_distinct_names(Binder *binder, const Relation *rows)
{
    TextSet names = {0};
    const char *repeated = NULL;
    FOR_EACH (column, &rows->columns)
        if (text_set_add(&names, text_of(column->name)) != column - rows->columns.items &&
            repeated == NULL)
            repeated = column->name;
    text_set_destroy(&names);
    if (repeated == NULL)
        return STATUS_OK;
    error_fill(binder->err, 0, SQLSTATE_DUPLICATE_COLUMN, "column \"%s\" would be written twice",
               repeated);
    return error_hint(binder->err, "Give each column a name of its own with AS.");
}

typedef LIST(size_t) PositionList;

/* Which of the query's columns each of the node's is. */
static Status choose_columns(Binder *binder, const Relation *rows, const Partitioning *partitioning,
                             PositionList *out)
{
    bool *is_key = ARENA_ZEROED(binder->arena, bool, rows->columns.count);
    PositionList keys = {0};
    FOR_EACH (key, &partitioning->keys) {
        size_t position;
        TRY(find_key(binder, rows, *key, &position));
        if (is_key[position])
            return bind_error(binder, 0, DUPLICATE_COLUMN,
                              "column \"%s\" is in PARTITION_BY more than once", *key);
        is_key[position] = true;
        LIST_APPEND(binder->arena, &keys, position);
    }
    for (size_t position = 0; position < rows->columns.count; position++)
        if (partitioning->writes_keys || !is_key[position])
            LIST_APPEND(binder->arena, out, position);
    if (out->count == 0) {
        error_fill(binder->err, 0, SQLSTATE_INVALID_PARAMETER_VALUE,
                   "PARTITION_BY leaves no column for the files");
        return error_hint(binder->err, "Add WRITE_PARTITION_COLUMNS.");
    }
    LIST_EXTEND(binder->arena, out, &keys);
    return STATUS_OK;
}

static Status bind_columns(Binder *binder, Relation *rows, const Partitioning *partitioning,
                           ExportNode *node)
{
    if (node->format != EXPORT_CSV || partitioning->keys.count > 0)
        TRY(require_distinct_names(binder, rows));
    PositionList positions = {0};
    TRY(choose_columns(binder, rows, partitioning, &positions));
    const ExprList given = relation_exprs(binder, rows);
    ExprList values = {0};
    FOR_EACH (position, &positions) {
        const Expr *value = given.items[*position];
        if (node->format == EXPORT_PARQUET && !parquet_stores_type(value->type))
            TRY(build_cast(binder->arena, value, type_of(TYPE_TEXT), CAST_EXPLICIT, 0, &value,
                           binder->err));
        LIST_APPEND(binder->arena, &values, value);
        LIST_APPEND(binder->arena, &node->names, rows->columns.items[*position].name);
    }
    node->columns = project_columns(binder, &rows->node, &values);
    return STATUS_OK;
}

Status bind_export(Binder *binder, const AstStatement *tree)
{
    ExportNode *node = ARENA_NEW(binder->arena, ExportNode);
    Partitioning partitioning = {0};
    TRY(take_options(binder, tree, node, &partitioning));
    Relation rows;
    TRY(bind_query(binder, NULL, tree->query, &rows));
    TRY(bind_columns(binder, &rows, &partitioning, node));

    Plan *plan = binder->plan;
    PlanNode *step = plan_node_new(plan, PLAN_EXPORT, rows.node, NULL);
    step->export = node;
    const ColumnId row_count = plan_add_column(plan, NULL, type_of(TYPE_BIGINT));
    LIST_APPEND(binder->arena, &step->outputs, row_count);
    plan->root = plan_node_new(plan, PLAN_RESULT, step, NULL);
    LIST_APPEND(binder->arena, &plan->root->outputs, row_count);
    return STATUS_OK;
}
