#include "coordinator/bind/files/sources.h"

#include "common/file.h"
#include "common/spelling.h"
#include "coordinator/bind/files/path_columns.h"
#include "coordinator/bind/files/target_matching.h"
#include "coordinator/bind/scope.h"
#include "storage/files/listing.h"

typedef struct Source {
    const FileFormat *format; /* NULL until it is stated or found */
    FileRead read;
    FileOptions options;
    bool has_folder;
    PathColumns path_columns;
} Source;

/* Only a file with a size is opened, since a pipe can be read but once. */
static Status format_by_contents(const SourceFile *source, const FileFormat **out, Error *err)
{
    char head[sizeof(uint64_t)];
    size_t length = 0;
    if (source->bytes > 0) {
        File file;
        TRY(file_open(source->path, FILE_READ, &file, err));
        const Status status = file_read_some(&file, 0, head, sizeof head, &length, err);
        file_close(&file);
        TRY(status);
    }
    const FileFormat *format = file_format_of_head((Text){head, length});
    *out = format != NULL ? format : file_format_named("csv");
    return STATUS_OK;
}

static Status find_format(Binder *binder, Source *source)
{
    const SourceFile *witness = NULL;
    FOR_EACH (file, &source->read.files) {
        const FileFormat *format = file_format_of_path(file->name);
        if (format != NULL && witness == NULL) {
            source->format = format;
            witness = file;
        } else if (format != NULL && format != source->format) {
            error_fill(binder->err, source->read.position, SQLSTATE_INVALID_PARAMETER_VALUE,
                       "files \"%s\" and \"%s\" are of different formats", witness->name,
                       file->name);
            return error_hint(binder->err, "Choose those of one format, with a pattern.");
        }
    }
    if (witness != NULL)
        return STATUS_OK;
    return format_by_contents(&source->read.files.items[0], &source->format, binder->err);
}

static Status list_files(Binder *binder, const NameList *patterns, Source *source)
{
    FOR_EACH (pattern, patterns) {
        source->has_folder |= path_is_folder(*pattern);
        if (list_source_files(binder->arena, *pattern, &source->read.files, binder->err) !=
            STATUS_OK)
            return bind_fail_at(binder, source->read.position);
    }
    if (source->format == NULL)
        TRY(find_format(binder, source));
    return path_columns_find(&source->options, &source->read.files, &source->path_columns);
}

static Status read_files(Binder *binder, Source *source, FileRows *out)
{
    const FileFormat *format = source->format;
    if (format->bind_read == NULL)
        return bind_error(binder, source->read.position, FEATURE_NOT_SUPPORTED,
                          "reading the format %s is not supported", format->name);
    source->read.options = &source->options;
    *out = (FileRows){0};
    TRY(format->bind_read(binder, &source->read, out));
    TRY(limit_columns(binder, out->relation.columns.count, source->read.position));
    return file_options_finish(&source->options, format->name);
}

bool is_file_call(const AstExpr *call)
{
    return strcmp(call->name.text, AST_FILE_CALL) == 0 ||
           file_format_of_function(call->name.text) != NULL;
}

/* A lone file's columns are qualified by its name, less the folders and extensions. */
static const char *default_alias(Binder *binder, const AstExpr *call, const NameList *patterns)
{
    if (strcmp(call->name.text, AST_FILE_CALL) != 0)
        return call->name.text;
    const char *name = basename(patterns->items[0]);
    const size_t length = strcspn(name, ".*?[{");
    return length > 0 ? arena_string(binder->arena, name, length) : "files";
}

static Status bind_patterns(Binder *binder, const AstExpr *call, NameList *out)
{
    if (call->arguments.count == 0 || ast_is_named_argument(call->arguments.items[0]) ||
        ast_is_map(call->arguments.items[0]))
        return bind_error(binder, call->position, SYNTAX_ERROR,
                          "%s needs a file's name, or a list of them", call->name.text);
    AstOption names = {0};
    TRY(bind_option_value(binder, call->arguments.items[0], &names));
    *out = names.items;
    if (names.value != NULL)
        LIST_APPEND(binder->arena, out, names.value);
    return STATUS_OK;
}

Status bind_file_call(Binder *binder, const AstTable *tree, Relation *out)
{
    const AstExpr *call = tree->function;
    if (tree->has_ordinality)
        return bind_refuse(binder, tree->position, "WITH ORDINALITY on files");
    NameList patterns = {0};
    TRY(bind_patterns(binder, call, &patterns));
    const char *alias = tree->alias.name.text != NULL ? tree->alias.name.text
                                                      : default_alias(binder, call, &patterns);
    Source source = {.format = file_format_of_function(call->name.text),
                     .read = {.alias = alias, .position = tree->position}};
    TRY(file_options_of_arguments(binder, (const AstExpr *const *)call->arguments.items + 1,
                                  call->arguments.count - 1, &source.options));
    TRY(list_files(binder, &patterns, &source));
    FileRows rows;
    TRY(read_files(binder, &source, &rows));
    TRY(path_columns_add(binder, &source.path_columns, tree->position, &rows));
    *out = rows.relation;
    FOR_EACH (column, &out->columns)
        column->table = alias;
    return STATUS_OK;
}

static Status take_copy_format(Binder *binder, const AstStatement *tree, Source *source)
{
    const bool is_for_client = tree->text == NULL;
    const char *name = is_for_client ? "text" : NULL;
    TRY(file_option_text(&source->options, "format", &name));
    if (name == NULL)
        return STATUS_OK;
    source->read.is_text_format = is_for_client && spellings_have("text", name);
    source->format = file_format_named(source->read.is_text_format ? "csv" : name);
    if (source->format == NULL || (is_for_client && source->format != file_format_named("csv")))
        return bind_error(binder, 0, FEATURE_NOT_SUPPORTED, "COPY format \"%s\" is not supported%s",
                          name, is_for_client ? " with STDIN" : "");
    if (is_for_client && tree->explain != EXPLAIN_NONE)
        return bind_refuse(binder, 0, "EXPLAIN of a COPY with STDIN or STDOUT");
    return STATUS_OK;
}

/* A file of text need not name its fields, so folders fill a column for it only where they are what
 * the statement names or asks for. */
Status bind_copied_rows(Binder *binder, const AstStatement *tree, const TableColumnList *targets,
                        CopiedRows *out)
{
    Source source = {.options = file_options_of_copy(binder, &tree->options),
                     .read.alias = tree->name.text};
    TRY(take_copy_format(binder, tree, &source));
    const char *pattern = tree->text;
    if (pattern != NULL)
        TRY(list_files(binder, &(NameList){&pattern, 1, 1}, &source));
    PathColumns *path_columns = &source.path_columns;
    keep_keys_that_are_targets(targets, path_columns);
    const bool keys_replace_fields = source.has_folder || path_columns->are_keys_asked_for;
    const TableColumnList fields = targets_left_to_fields(binder, targets, path_columns);
    source.read.targets = keys_replace_fields ? &fields : targets;
    FileRows rows;
    TRY(read_files(binder, &source, &rows));
    if (pattern != NULL)
        TRY(path_columns_add(binder, path_columns, 0, &rows));
    out->node = rows.relation.node;
    return match_targets(binder, &rows.relation, targets, tree->columns.count > 0, &out->values);
}
