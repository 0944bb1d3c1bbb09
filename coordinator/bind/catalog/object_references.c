#include "coordinator/bind/catalog/object_references.h"

#include "common/types/parse.h"
#include "common/types/utf8.h"
#include "coordinator/bind/catalog/catalog_lookup.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/sql/identifiers.h"

typedef struct ObjectKind {
    const char *type, *function, *noun;
    const char *view; /* with the columns oid, name and full_name */
    SqlState missing;
    const char *(*normalize)(Arena *arena, Text written);
} ObjectKind;

/* A type's sizes do not change which type it is. */
static const char *normalize_type(Arena *arena, Text written)
{
    const Text lower = utf8_lower(arena, written);
    const char *name = arena_string(arena, lower.bytes, lower.length);
    const char *after_sizes = strchr(name, ')');
    if (after_sizes == NULL)
        return name;
    return arena_format(arena, "%.*s%s", (int)strcspn(name, "("), name, after_sizes + 1);
}

static const ObjectKind kinds[] = {
    {"regclass", "to_regclass", "table", "$relations", SQLSTATE_UNDEFINED_TABLE,
     identifier_normalize},
    {"regnamespace", "to_regnamespace", "schema", "$schemas", SQLSTATE_INVALID_SCHEMA_NAME,
     identifier_normalize},
    {"regtype", "to_regtype", "type", "$types", SQLSTATE_UNDEFINED_OBJECT, normalize_type},
};

static const ObjectKind *kind_of(const AstExpr *tree)
{
    const bool is_cast = tree->kind == AST_CAST && !tree->type.is_array;
    if (!is_cast && (tree->kind != AST_FUNCTION || tree->arguments.count != 1))
        return NULL;
    for (const ObjectKind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        if (is_cast ? strcmp(tree->type.name.text, kind->type) == 0
                    : strcmp(tree->name.text, kind->function) == 0)
            return kind;
    return NULL;
}

static bool is_function_reference(const AstExpr *tree)
{
    return tree->kind == AST_CAST && strcmp(tree->type.name.text, "regproc") == 0;
}

bool is_object_reference(const AstExpr *tree)
{
    return kind_of(tree) != NULL || is_function_reference(tree);
}

/* Functions have no OIDs: pg_type holds their names. */
static Status bind_function_name(Binder *binder, const AstExpr *tree, const Expr **out)
{
    const AstExpr *operand = tree->arguments.items[0];
    if (operand->kind != AST_STRING)
        return bind_refuse(binder, tree->position, "a cast to regproc of anything but a string");
    const Text schema = text_of("pg_catalog.");
    const Text name = text_of(identifier_normalize(binder->arena, operand->literal));
    *out = expr_text(binder->arena,
                     text_after(name, text_starts_with(name, schema) ? schema.length : 0));
    return STATUS_OK;
}

static Status find_oid(Binder *binder, const ObjectKind *kind, const Expr *name, int32_t position,
                       const Expr **out)
{
    Arena *arena = binder->arena;
    const Expr *in_catalog = expr_call(arena, "||", expr_text(arena, text_of("pg_catalog.")), name);
    const CatalogLookup by_name = {kind->view, "name", "oid"};
    const CatalogLookup by_full_name = {kind->view, "full_name", "oid"};
    const Expr *found[3];
    TRY(catalog_lookup(binder, by_name, name, position, &found[0]));
    TRY(catalog_lookup(binder, by_full_name, name, position, &found[1]));
    TRY(catalog_lookup(binder, by_full_name, in_catalog, position, &found[2]));
    return build_coalesce(arena, &(ExprList){.items = found, .count = COUNT_OF(found)}, position,
                          out, binder->err);
}

static Status bind_oid(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    const ObjectKind *kind = kind_of(tree);
    const bool is_cast = tree->kind == AST_CAST;
    const Expr *value;
    int64_t number;
    TRY(bind_operand(binder, scope, tree->arguments.items[0], &value));
    const bool is_written = value->kind == EXPR_CONSTANT && !value->value.is_null;
    if (value->type.id != TYPE_TEXT ||
        (is_cast && is_written && parse_int64(value->value.text, &number)))
        return build_cast(binder->arena, value, type_of(TYPE_BIGINT), CAST_EXPLICIT, tree->position,
                          out, binder->err);
    if (!is_written)
        return find_oid(binder, kind, value, tree->position, out);

    const Text written = value->value.text;
    const Expr *name = expr_text(binder->arena, text_of(kind->normalize(binder->arena, written)));
    TRY(find_oid(binder, kind, name, tree->position, out));
    if (is_cast && (*out)->kind == EXPR_CONSTANT && (*out)->value.is_null)
        return error_at(binder->err, tree->arguments.items[0]->position, kind->missing,
                        "%s \"%.*s\" does not exist", kind->noun, (int)written.length,
                        written.bytes);
    return STATUS_OK;
}

Status bind_object_reference(Binder *binder, Scope *scope, const AstExpr *tree, bool wants_oid,
                             const Expr **out)
{
    if (is_function_reference(tree))
        return bind_function_name(binder, tree, out);
    TRY(limit_depth(binder, ++binder->expression_depth, tree->position));
    TRY(bind_oid(binder, scope, tree, out));
    binder->expression_depth--;
    if (wants_oid)
        return STATUS_OK;
    Arena *arena = binder->arena;
    const Expr *oid = *out;
    TRY(catalog_lookup(binder, (CatalogLookup){kind_of(tree)->view, "oid", "name"}, oid,
                       tree->position, out));
    const Expr *is_zero = expr_compare(arena, COMPARE_EQUAL, oid, expr_integer(arena, 0));
    const Expr *digits = expr_cast(arena, oid, type_of(TYPE_TEXT));
    *out =
        expr_coalesce(arena, *out, expr_if(arena, is_zero, expr_text(arena, text_of("-")), digits));
    return STATUS_OK;
}

Status bind_operand(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    if (is_object_reference(tree))
        return bind_object_reference(binder, scope, tree, true, out);
    return bind_expr(binder, scope, tree, out);
}

Status bind_operands(Binder *binder, Scope *scope, const AstExprList *trees, ExprList *out)
{
    FOR_EACH (tree, trees) {
        const Expr *expr;
        TRY(bind_operand(binder, scope, *tree, &expr));
        LIST_APPEND(binder->arena, out, expr);
    }
    return STATUS_OK;
}
