/* A table may be replaced under a view, and `*` would then quietly stand for other columns. So a
 * definition that has a `*` ends in a comment with a hash of the names it stood for.
 * A bare name in a definition is in public: any other schema is written in as the view is made. */
#include "coordinator/bind/catalog/view.h"

#include "common/buffer.h"
#include "common/hash.h"
#include "common/text_set.h"
#include "coordinator/bind/catalog/names.h"
#include "coordinator/bind/queries/query.h"
#include "coordinator/sql/identifiers.h"

#include <inttypes.h>
#include <stdlib.h>

#define STAR_MARK_START "\n/* stars "
#define STAR_MARK_END " */"
enum { STAR_MARK_BYTES = sizeof STAR_MARK_START STAR_MARK_END - 1 + 16, MAX_VIEW_NESTING = 100 };

struct OpenView {
    OpenView *outer;
    const char *name;
    size_t nesting, depth; /* with those of the outer views */
    uint64_t star_hash;    /* 0 without a `*` */
};

void view_note_star_column(Binder *binder, const char *name)
{
    OpenView *view = binder->view;
    if (view != NULL)
        view->star_hash =
            hash_combine(hash_integer(view->star_hash), hash_bytes(name, strlen(name)));
}

static const char *star_mark(Arena *arena, uint64_t hash)
{
    return hash == 0 ? "" : arena_format(arena, STAR_MARK_START "%016" PRIx64 STAR_MARK_END, hash);
}

Text view_definition_query(const char *definition)
{
    const Text whole = text_of(definition);
    if (whole.length < STAR_MARK_BYTES)
        return whole;
    const Text mark = text_after(whole, whole.length - STAR_MARK_BYTES);
    const bool is_marked =
        text_starts_with(mark, text_of(STAR_MARK_START)) &&
        text_equal(text_after(mark, mark.length - strlen(STAR_MARK_END)), text_of(STAR_MARK_END));
    return is_marked ? (Text){whole.bytes, whole.length - STAR_MARK_BYTES} : whole;
}

const char *find_view_definition(const Binder *binder, const char *name)
{
    return binder->catalog->find_view(binder->catalog->context, name);
}

static Status check_nesting(Binder *binder, const OpenView *view)
{
    for (const OpenView *outer = view->outer; outer != NULL; outer = outer->outer)
        if (strcmp(outer->name, view->name) == 0)
            return bind_error(binder, 0, INVALID_OBJECT_DEFINITION,
                              "view \"%s\" would depend on itself", view->name);
    if (view->nesting > MAX_VIEW_NESTING)
        return bind_error(binder, 0, STATEMENT_TOO_COMPLEX, "views are nested more than %d deep",
                          MAX_VIEW_NESTING);
    return limit_depth(binder, view->depth, 0);
}

/* The query sees none of the names of the statement around it. */
static Status bind_inside(Binder *binder, const char *name, const AstQuery *query,
                          uint64_t *star_hash, Relation *out)
{
    OpenView view = {.outer = binder->view, .name = name, .nesting = 1, .depth = query->depth};
    if (view.outer != NULL) {
        view.nesting += view.outer->nesting;
        view.depth += view.outer->depth;
    }
    TRY(check_nesting(binder, &view));
    binder->view = &view;
    const Status status = bind_query(binder, NULL, query, out);
    binder->view = view.outer;
    *star_hash = view.star_hash;
    return status;
}

static Status bind_text(Binder *binder, const char *name, Text query, uint64_t *star_hash,
                        Relation *out)
{
    TRY(charge_join(binder, 0));
    TRY(charge_repeats(binder, query.length, 0));
    AstStatement *tree;
    TRY(parse_statement(binder->arena, query, &tree, binder->err));
    if (tree->kind != AST_STATEMENT_QUERY)
        return bind_error(binder, 0, DATA_CORRUPTED, "view \"%s\" has no query", name);
    LIST_EXTEND(binder->arena, &binder->view_hints, &tree->hints);
    return bind_inside(binder, name, tree->query, star_hash, out);
}

/* A position in a view's text would mean nothing to the user. The innermost view is named. */
static Status blame_view(Binder *binder, const char *name, int32_t position)
{
    binder->err->position = position;
    if (binder->err->detail[0] == '\0' && binder->err->sqlstate != SQLSTATE_STATEMENT_TOO_COMPLEX)
        error_fill_detail(binder->err, "The error is in the query of view \"%s\".", name);
    return STATUS_FAILED;
}

Status bind_view(Binder *binder, const char *name, const char *definition, int32_t position,
                 Relation *out)
{
    const Text query = view_definition_query(definition);
    uint64_t star_hash;
    const BindCatalog *outer = binder->catalog;
    const BindCatalog inner = catalog_within(binder->arena, outer, PUBLIC_SCHEMA);
    binder->catalog = &inner;
    const Status status = bind_text(binder, name, query, &star_hash, out);
    binder->catalog = outer;
    if (status != STATUS_OK)
        return blame_view(binder, name, position);
    const char *mark = definition + query.length;
    if (*mark != '\0' && strcmp(mark, star_mark(binder->arena, star_hash)) != 0) {
        error_fill(binder->err, position, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                   "the columns that * stands for in view \"%s\" have changed", name);
        return error_hint(binder->err, "Define it again with CREATE OR REPLACE VIEW.");
    }
    return apply_alias(binder, &(AstAlias){.name = {.text = name, .position = position}}, out);
}

Status refuse_view(Binder *binder, const AstName *name)
{
    if (find_view_definition(binder, name->text) == NULL)
        return STATUS_OK;
    return bind_error(binder, name->position, WRONG_OBJECT_TYPE, "\"%s\" is a view, not a table",
                      name->text);
}

static bool is_table(const Binder *binder, const char *name)
{
    return binder->catalog->find_table(binder->catalog->context, name) != NULL;
}

static Status refuse_table(Binder *binder, const AstName *name)
{
    if (!is_table(binder, name->text))
        return STATUS_OK;
    return bind_error(binder, name->position, WRONG_OBJECT_TYPE, "\"%s\" is a table, not a view",
                      name->text);
}

bool is_name_taken(const Binder *binder, const char *name)
{
    return is_table(binder, name) || find_view_definition(binder, name) != NULL;
}

Status refuse_taken_name(Binder *binder, const AstName *name)
{
    if (!is_name_taken(binder, name->text))
        return STATUS_OK;
    return bind_error(binder, name->position, DUPLICATE_TABLE, "%s \"%s\" already exists",
                      is_table(binder, name->text) ? "table" : "view", name->text);
}

/* Binds the query as the user wrote it, so that errors point into the statement. */
static Status check_query(Binder *binder, const AstStatement *tree)
{
    Relation relation;
    uint64_t star_hash;
    TRY(bind_inside(binder, tree->name.text, tree->query, &star_hash, &relation));
    TRY(apply_alias(binder, &(AstAlias){tree->name, tree->columns}, &relation));
    TextSet names = {0};
    const NamedColumn *column = relation.columns.items;
    const NamedColumn *end = column + relation.columns.count;
    while (column < end &&
           text_set_add(&names, text_of(column->name)) == column - relation.columns.items)
        column++;
    text_set_destroy(&names);
    if (column == end)
        return STATUS_OK;
    return bind_error(binder, tree->name.position, DUPLICATE_COLUMN,
                      "column \"%s\" is named more than once", column->name);
}

/* The statement's query, with its list of column names made part of it. */
static Text self_contained_query(Arena *arena, const AstStatement *tree)
{
    if (tree->columns.count == 0)
        return text_of(tree->text);
    Buffer text = {0};
    buffer_format(&text, "SELECT * FROM (%s) AS ", tree->text);
    buffer_append_string(&text, identifier_quote(arena, object_own_name(tree->name.text)));
    FOR_EACH (column, &tree->columns) {
        buffer_append_string(&text, column == tree->columns.items ? " (" : ", ");
        buffer_append_string(&text, identifier_quote(arena, column->text));
    }
    buffer_append_string(&text, ")");
    const Text query = {arena_string(arena, text.bytes, text.length), text.length};
    buffer_destroy(&text);
    return query;
}

static int compare_positions(const void *left, const void *right)
{
    return ((const FoundName *)left)->written.position -
           ((const FoundName *)right)->written.position;
}

/* The query with each name's schema before it, where that is not public. */
static const char *with_schemas(Arena *arena, Text query, FoundNameList *names)
{
    if (names->count > 1)
        qsort(names->items, names->count, sizeof *names->items, compare_positions);
    Buffer text = {0};
    size_t copied = 0;
    FOR_EACH (name, names) {
        const size_t start = (size_t)name->written.position - 1;
        if (name->written.schema != NULL || strcmp(name->schema, PUBLIC_SCHEMA) == 0 ||
            start == copied)
            continue;
        buffer_format(&text, "%.*s%s%s.", (int)(start - copied), query.bytes + copied,
                      name->written.is_quoted ? " " : "",
                      identifier_quote_if_needed(arena, name->schema));
        copied = start;
    }
    const char *whole = arena_format(arena, "%s%s", buffer_string(&text), query.bytes + copied);
    buffer_destroy(&text);
    return whole;
}

static Status check_lifetimes(Binder *binder, const AstName *view, const FoundNameList *names)
{
    FOR_EACH (name, names) {
        if (strcmp(name->schema, TEMPORARY_SCHEMA) != 0 || object_is_temporary(view->text))
            continue;
        error_fill(binder->err, view->position, SQLSTATE_INVALID_OBJECT_DEFINITION,
                   "view \"%s\" would outlast the temporary \"%s\"", view->text,
                   name->written.text);
        return error_hint(binder->err, "Say CREATE TEMPORARY VIEW.");
    }
    return STATUS_OK;
}

Status bind_create_view(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    if (tree->parameter_count > 0)
        return bind_refuse(binder, tree->query->position, "a parameter in a view");
    const Binder unused = *binder;
    out->kind = BOUND_CREATE_VIEW;
    out->table_name = tree->name.text;
    TRY(tree->replaces ? refuse_table(binder, &tree->name)
                       : refuse_taken_name(binder, &tree->name));
    TRY(check_query(binder, tree));

    /* Once more as it will be stored, with the limits counted afresh. */
    *binder = unused;
    const Text query = self_contained_query(binder->arena, tree);
    Relation relation;
    uint64_t star_hash;
    FoundNameList names = {0};
    BindCatalog watched = *binder->catalog;
    watched.found_names = &names;
    binder->catalog = &watched;
    const Status status = bind_text(binder, tree->name.text, query, &star_hash, &relation);
    binder->catalog = unused.catalog;
    if (status != STATUS_OK)
        return blame_view(binder, tree->name.text, tree->name.position);
    TRY(check_lifetimes(binder, &tree->name, &names));
    out->view_definition =
        arena_format(binder->arena, "%s%s", with_schemas(binder->arena, query, &names),
                     star_mark(binder->arena, star_hash));
    return STATUS_OK;
}

Status bind_drop_view(Binder *binder, const AstStatement *tree, BoundStatement *out)
{
    out->kind = BOUND_DROP_VIEW;
    out->cascades = tree->ddl.cascades;
    out->table_name = tree->name.text;
    TRY(refuse_table(binder, &tree->name));
    out->is_skipped = find_view_definition(binder, tree->name.text) == NULL;
    if (!out->is_skipped || tree->is_conditional)
        return STATUS_OK;
    return bind_error(binder, tree->name.position, UNDEFINED_TABLE, "view \"%s\" does not exist",
                      tree->name.text);
}
