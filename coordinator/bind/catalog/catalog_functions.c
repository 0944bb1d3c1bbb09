#include "coordinator/bind/catalog/catalog_functions.h"

#include "config.h"
#include "coordinator/bind/catalog/catalog_lookup.h"
#include "coordinator/bind/catalog/json_object.h"
#include "coordinator/bind/catalog/object_references.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/functions/function_list.h"
#include "coordinator/bind/plan_build.h"

typedef struct CatalogFunction {
    const char *name;
    size_t min_arguments, max_arguments;
    /* It may call lookup(view, key column, value column, key). NULL for one that gives no rows. */
    const char *body;
    /* Applies to the result. May be NULL. */
    Status (*check)(Binder *binder, const ExprList *arguments, const Expr *result);
    Status (*build)(Binder *binder, const ExprList *arguments, const Expr **out); /* or a body */
} CatalogFunction;

static Status check_setting(Binder *binder, const ExprList *arguments, const Expr *result)
{
    const Expr *name = arguments->items[0];
    const Expr *last = arguments->items[arguments->count - 1];
    const bool may_be_missing = last != name && (last->kind != EXPR_CONSTANT || last->value.exact);
    if (may_be_missing || name->kind != EXPR_CONSTANT || name->value.is_null ||
        result->kind != EXPR_CONSTANT || !result->value.is_null)
        return STATUS_OK;
    return bind_error(binder, 0, UNDEFINED_OBJECT, "there is no parameter \"%.*s\"",
                      (int)name->value.text.length, name->value.text.bytes);
}

static Status check_task(Binder *binder, const ExprList *arguments, const Expr *result)
{
    const Expr *name = arguments->items[0];
    if (name->kind != EXPR_CONSTANT || name->value.is_null || name->type.id != TYPE_TEXT ||
        result->kind != EXPR_CONSTANT || !result->value.is_null)
        return STATUS_OK;
    return bind_error(binder, 0, UNDEFINED_OBJECT, "task \"%.*s\" does not exist",
                      (int)name->value.text.length, name->value.text.bytes);
}

#define OF_SESSION(column) "lookup('$session', 'key', '" column "', 1)"
#define OF_RELATION(column) "lookup('$relations', 'oid', '" column "', $1::regclass)"
#define OF_TYPE(column) "lookup('$types', 'oid', '" column "', $1::regtype)"
/* For comments, sequences, triggers and extended statistics, of which there are none. */
#define NO_SUCH_OBJECT "NULL::text"

static const char format_type[] = "CASE WHEN $1 IS NOT NULL THEN coalesce(" OF_TYPE(
    "element") " || CASE "
               "WHEN $2 >= 4 AND $1::regtype IN (1042, 1043, 1014, 1015) THEN '(' || ($2 - 4) || "
               "')' "
               "WHEN $2 >= 4 AND $1::regtype IN (1700, 1231) THEN "
               "'(' || floor(($2 - 4) / 65536)::int || ',' || ($2 - 4) % 65536 || ')' "
               "ELSE '' END || " OF_TYPE("brackets") ", '??\?') END";

static const char size_pretty[] =
    "CASE WHEN abs($1) < 10240 THEN $1 || ' bytes' "
    "WHEN abs($1) < 10239.5 * 1024 THEN round($1 / 1024.0)::bigint || ' kB' "
    "WHEN abs($1) < 10239.5 * 1048576 THEN round($1 / 1048576.0)::bigint || ' MB' "
    "WHEN abs($1) < 10239.5 * 1073741824 THEN round($1 / 1073741824.0)::bigint || ' GB' "
    "ELSE round($1 / 1099511627776.0)::bigint || ' TB' END";

static const char task_status[] =
    "CASE lookup('user_parallel_execute_tasks', 'task_name', 'status', $1) "
    "WHEN 'CREATED' THEN 1 WHEN 'CHUNKING' THEN 2 WHEN 'CHUNKING_FAILED' THEN 3 "
    "WHEN 'CHUNKED' THEN 4 WHEN 'PROCESSING' THEN 5 WHEN 'FINISHED' THEN 6 "
    "WHEN 'FINISHED_WITH_ERROR' THEN 7 WHEN 'CRASHED' THEN 8 END";

static const CatalogFunction functions[] = {
    {"col_description", 2, 2, .body = NO_SUCH_OBJECT},
    {"current_catalog", 0, 0, .body = OF_SESSION("database")},
    {"current_database", 0, 0, .body = OF_SESSION("database")},
    {"current_schema", 0, 0, .body = OF_SESSION("schema")},
    {"current_schemas", 1, 1,
     .body = "CASE WHEN $1 THEN " OF_SESSION("whole_path") " WHEN NOT $1 THEN " OF_SESSION(
         "path") " END"},
    {"current_setting", 1, 2, .body = "lookup('pg_settings', 'name', 'setting', lower($1))",
     .check = check_setting},
    {"current_user", 0, 0, .body = OF_SESSION("user")},
    {"dbms_parallel_execute.task_status", 1, 1, task_status, .check = check_task},
    {"format_type", 2, 2, .body = format_type},
    {"json_build_object", 0, 100, .build = build_json_object},
    {"obj_description", 1, 2, .body = NO_SUCH_OBJECT},
    {"pg_backend_pid", 0, 0, .body = OF_SESSION("id")},
    {"pg_collation_is_visible", 1, 1,
     .body =
         "CASE WHEN lookup('pg_collation', 'oid', 'collname', $1::oid) IS NOT NULL THEN true END"},
    {"pg_encoding_to_char", 1, 1, .body = "CASE WHEN $1 = 6 THEN 'UTF8' WHEN $1 <> 6 THEN '' END"},
    {"pg_get_constraintdef", 1, 2, .body = "lookup('$constraints', 'oid', 'definition', $1::oid)"},
    {"pg_get_expr", 2, 3, .body = "$1::text"},
    {"pg_get_indexdef", 1, 3,
     .body =
         "lookup('$indexes', 'key', 'definition', $1::regclass::oid || ' ' || coalesce($2, 0))"},
    {"pg_get_serial_sequence", 2, 2, .body = NO_SUCH_OBJECT},
    {"pg_get_statisticsobjdef_columns", 1, 1, .body = NO_SUCH_OBJECT},
    {"pg_get_triggerdef", 1, 2, .body = NO_SUCH_OBJECT},
    {"pg_get_userbyid", 1, 1,
     .body = "coalesce(lookup('pg_roles', 'oid', 'rolname', $1::oid), "
             "'unknown (OID=' || $1::oid || ')')"},
    {"pg_get_viewdef", 1, 2, .body = OF_RELATION("query")},
    {"pg_partition_ancestors", 1, 1, .body = NULL},
    {"pg_relation_is_publishable", 1, 1,
     .body = "CASE WHEN " OF_RELATION("is_visible") " IS NOT NULL THEN false END"},
    {"pg_relation_size", 1, 1, .body = OF_RELATION("bytes")},
    {"pg_size_pretty", 1, 1, .body = size_pretty},
    {"pg_table_is_visible", 1, 1, .body = OF_RELATION("is_visible")},
    {"pg_table_size", 1, 1, .body = OF_RELATION("bytes")},
    {"pg_total_relation_size", 1, 1, .body = OF_RELATION("bytes")},
    {"pg_type_is_visible", 1, 1, .body = "lookup('pg_type', 'oid', 'typisdefined', $1::regtype)"},
    {"session_user", 0, 0, .body = OF_SESSION("user")},
    {"shobj_description", 2, 2, .body = NO_SUCH_OBJECT},
    {"version", 0, 0,
     .body = "'PostgreSQL ' || current_setting('server_version') || ' (" PACKAGE_STRING ")'"},
};

static const CatalogFunction *find_function(const char *name)
{
    for (size_t index = 0; index < COUNT_OF(functions); index++)
        if (strcmp(functions[index].name, name) == 0)
            return &functions[index];
    return NULL;
}

void list_catalog_functions(Arena *arena, FunctionEntryList *out)
{
    for (const CatalogFunction *row = functions; row < functions + COUNT_OF(functions); row++)
        if (strchr(row->name, '.') == NULL) /* a package has a page of its own */
            LIST_APPEND(arena, out,
                        (FunctionEntry){"Sessions and the catalog", row->name,
                                        row->max_arguments > 0 ? "(...)" : "()",
                                        "As in PostgreSQL."});
}

bool is_catalog_call(const Binder *binder, const AstExpr *tree)
{
    return find_function(tree->name.text) != NULL ||
           (binder->catalog_arguments != NULL && strcmp(tree->name.text, "lookup") == 0);
}

static Status bind_lookup(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    AstExpr *const *words = tree->arguments.items;
    const CatalogLookup lookup = {words[0]->literal.bytes, words[1]->literal.bytes,
                                  words[2]->literal.bytes};
    const Expr *key;
    TRY(bind_operand(binder, scope, words[3], &key));
    return catalog_lookup(binder, lookup, key, tree->position, out);
}

static Status bind_body(Binder *binder, const CatalogFunction *function, const ExprList *arguments,
                        const Expr **out)
{
    AstStatement *tree;
    const char *query = arena_format(binder->arena, "SELECT %s", function->body);
    TRY(parse_statement(binder->arena, text_of(query), &tree, binder->err));
    const ExprList *outer_arguments = binder->catalog_arguments;
    binder->catalog_arguments = arguments;
    const Status status =
        bind_expr(binder, &(Scope){0}, tree->query->select.items.items->expr, out);
    binder->catalog_arguments = outer_arguments;
    TRY(status);
    return function->check != NULL ? function->check(binder, arguments, *out) : STATUS_OK;
}

static Status bind_empty_set(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    if (strcmp(scope->clause, "SELECT") != 0)
        return bind_error(binder, tree->position, FEATURE_NOT_SUPPORTED,
                          "%s is not supported in %s", tree->name.text, scope->clause);
    scope->rows->node = make_filter(binder, scope->rows->node, expr_boolean(binder->arena, false));
    *out = expr_null(binder->arena, type_of(TYPE_NULL));
    return STATUS_OK;
}

Status bind_catalog_call(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    const CatalogFunction *function = find_function(tree->name.text);
    if (function == NULL)
        return bind_lookup(binder, scope, tree, out);
    const size_t count = tree->arguments.count;
    if (count < function->min_arguments || count > function->max_arguments)
        return bind_error(binder, tree->position, UNDEFINED_FUNCTION,
                          "function %s does not take %zu arguments", function->name, count);
    ExprList arguments = {0};
    TRY(bind_operands(binder, scope, &tree->arguments, &arguments));
    if (function->build != NULL)
        return function->build(binder, &arguments, out);
    if (function->body == NULL)
        return bind_empty_set(binder, scope, tree, out);
    if (bind_body(binder, function, &arguments, out) == STATUS_OK)
        return STATUS_OK;
    binder->err->position = tree->position; /* one in the body would mean nothing to the user */
    return STATUS_FAILED;
}

Status bind_catalog_argument(Binder *binder, const AstExpr *tree, const Expr **out)
{
    const ExprList *arguments = binder->catalog_arguments;
    *out = tree->number <= arguments->count ? arguments->items[tree->number - 1]
                                            : expr_null(binder->arena, type_of(TYPE_NULL));
    return charge_expr(binder, *out, 1, tree->position);
}
