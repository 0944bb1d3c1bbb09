#include "coordinator/bind/files/path_columns.h"

#include "common/path_keys.h"
#include "common/types/parse.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/optimize/nodes.h"

#include <ctype.h>
#include <strings.h>

static TableColumn *find_key(const TableColumnList *keys, const char *name)
{
    FOR_EACH (key, keys)
        if (strcasecmp(key->name, name) == 0)
            return key;
    return NULL;
}

/* Only a spelling that the type gives back is taken for it, so "007" stays text. */
static TypeId type_of_value(Text text)
{
    const Text digits = text_starts_with(text, text_of("-")) ? text_after(text, 1) : text;
    int64_t number;
    if (digits.length > 0 && isdigit((unsigned char)digits.bytes[0]) &&
        (digits.bytes[0] != '0' || text.length == 1) && parse_int64(text, &number))
        return TYPE_BIGINT;
    int32_t days;
    if (text.length == strlen("2000-01-01") && text.bytes[strlen("2000")] == '-' &&
        parse_date(text, &days))
        return TYPE_DATE;
    return TYPE_TEXT;
}

static void note_keys(Arena *arena, Arena *scratch, Text path, TableColumnList *keys)
{
    Text written_key;
    Text written_value;
    for (Text rest = path; path_keys_next(&rest, &written_key, &written_value);) {
        const Text plain = path_key_unescape(scratch, written_key);
        const char *name = arena_string(scratch, plain.bytes, plain.length);
        if (find_key(keys, name) == NULL)
            LIST_APPEND(arena, keys,
                        (TableColumn){.name = arena_string(arena, plain.bytes, plain.length),
                                      .type = type_of(TYPE_NULL)});
        Type *type = &find_key(keys, name)->type;
        const Value value = path_key_value(scratch, path, plain);
        if (value.is_null)
            continue;
        const TypeId own = type_of_value(value.text);
        *type = type_of(type->id == TYPE_NULL || type->id == own ? own : TYPE_TEXT);
    }
}

static Status apply_stated_types(FileOptions *options, TableColumnList *keys)
{
    Binder *binder = options->binder;
    const AstOption *types;
    TRY(file_option_take(options, "hive_types", &types));
    if (types == NULL)
        return STATUS_OK;
    const int32_t position = types->name.position;
    if (types->keys.count == 0)
        return bind_error(binder, position, SYNTAX_ERROR,
                          "option \"hive_types\" is written as {'key': 'type', ...}");
    for (size_t index = 0; index < types->keys.count; index++) {
        TableColumn *key = find_key(keys, types->keys.items[index]);
        if (key == NULL)
            return bind_error(binder, position, UNDEFINED_COLUMN, "no folder has the key \"%s\"",
                              types->keys.items[index]);
        TRY(bind_type_text(binder, types->items.items[index], position, &key->type));
    }
    return STATUS_OK;
}

static Status find_keys(FileOptions *options, const SourceFileList *files, PathColumns *out)
{
    bool may_have_keys = true;
    const size_t option_count = options->left.count;
    TRY(file_option_boolean(options, "hive_partitioning", &may_have_keys));
    out->are_keys_asked_for = may_have_keys && options->left.count < option_count;
    Arena scratch = {0};
    for (size_t index = 0; may_have_keys && index < files->count; index++) {
        arena_reset(&scratch);
        note_keys(options->binder->arena, &scratch, text_of(files->items[index].name), &out->keys);
    }
    arena_destroy(&scratch);
    FOR_EACH (key, &out->keys)
        if (key->type.id == TYPE_NULL)
            key->type = type_of(TYPE_TEXT);
    return apply_stated_types(options, &out->keys);
}

Status path_columns_find(FileOptions *options, const SourceFileList *files, PathColumns *out)
{
    *out = (PathColumns){.file_name = "filename"};
    const AstOption *option;
    TRY(file_option_take(options, "filename", &option));
    bool is_wanted = option != NULL;
    const bool has_name =
        is_wanted && option->value != NULL && !parse_boolean(text_of(option->value), &is_wanted);
    out->shows_file_name = is_wanted || has_name;
    if (has_name)
        out->file_name = option->value;
    return find_keys(options, files, out);
}

static const NamedColumn *find_column(const Relation *relation, const char *name)
{
    return columns_find(&relation->columns, NULL, &(AstName){.text = name}).column;
}

static const Expr *key_value(Binder *binder, const FileRows *rows, const char *name, Type type)
{
    Arena *arena = binder->arena;
    const Expr *file_name = plan_column_expr(binder->plan, rows->file_name);
    const Expr *text = expr_call(arena, "path_key", file_name, expr_text(arena, text_of(name)));
    return expr_cast(arena, text, type);
}

static ColumnId project_key(Binder *binder, const char *name, const Expr *value, Relation *relation)
{
    const ColumnId column =
        project_columns(binder, &relation->node, &(ExprList){&value, 1, 1}).items[0];
    binder->plan->columns.items[column].name = name;
    return column;
}

/* Some writers repeat a key in the files and others do not, and a folder may have both. */
static void add_key(Binder *binder, const TableColumn *key, FileRows *rows)
{
    Relation *relation = &rows->relation;
    const NamedColumn *own = find_column(relation, key->name);
    if (own == NULL) {
        const Expr *value = key_value(binder, rows, key->name, key->type);
        const ColumnId column = project_key(binder, key->name, value, relation);
        LIST_APPEND(binder->arena, &relation->columns,
                    (NamedColumn){.name = key->name, .column = column});
    } else if (columns_contain(&rows->partial_columns, own->column)) {
        const Expr *stored = plan_column_expr(binder->plan, own->column);
        const Expr *value =
            expr_coalesce(binder->arena, stored, key_value(binder, rows, key->name, stored->type));
        relation->columns.items[own - relation->columns.items].column =
            project_key(binder, own->name, value, relation);
    }
}

Status path_columns_add(Binder *binder, const PathColumns *columns, int32_t position,
                        FileRows *rows)
{
    Relation *relation = &rows->relation;
    FOR_EACH (key, &columns->keys)
        add_key(binder, key, rows);
    if (find_column(relation, columns->file_name) == NULL) {
        LIST_APPEND(binder->arena, &relation->columns,
                    (NamedColumn){.name = columns->file_name,
                                  .column = rows->file_name,
                                  .is_hidden = !columns->shows_file_name});
    } else if (columns->shows_file_name) {
        error_fill(binder->err, position, SQLSTATE_DUPLICATE_COLUMN,
                   "the files have a column \"%s\" of their own", columns->file_name);
        return error_hint(binder->err, "Give the new one a name, as in filename => 'source'.");
    }
    return STATUS_OK;
}
