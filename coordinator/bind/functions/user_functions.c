#include "coordinator/bind/functions/user_functions.h"

#include "coordinator/bind/catalog/names.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/functions/function_list.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/grouping.h"
#include "coordinator/sql/user_function.h"

struct OpenFunction {
    const OpenFunction *outer;
    const char *name; /* stored */
    const AstFunction *tree;
    ExprList arguments; /* one for each parameter; NULL while it has none */
};

static const char *find_definition(const Binder *binder, const char *name)
{
    const BindCatalog *catalog = binder->catalog;
    return catalog->find_function != NULL ? catalog->find_function(catalog->context, name) : NULL;
}

static const char *called_name(const Binder *binder, const AstExpr *call)
{
    return resolve_name(binder->arena, binder->catalog, NAMES_OF_FUNCTIONS, call->name).text;
}

Status bind_function_parameter(Binder *binder, const AstExpr *tree, const Expr **out)
{
    const ExprList *arguments = &binder->function->arguments;
    if (tree->number > arguments->count || arguments->items[tree->number - 1] == NULL)
        return bind_error(binder, tree->position, UNDEFINED_PARAMETER, "there is no parameter $%u",
                          tree->number);
    *out = arguments->items[tree->number - 1];
    return charge_expr(binder, *out, 1, tree->position);
}

static Status open_function(Binder *binder, const char *name, OpenFunction *out)
{
    const char *definition = find_definition(binder, name);
    AstStatement *statement;
    TRY(charge_repeats(binder, strlen(definition), 0));
    TRY(parse_statement(binder->arena, text_of(definition), &statement, binder->err));
    const AstFunction *function = statement->function;
    if (function == NULL || function->body == NULL)
        return bind_error(binder, 0, DATA_CORRUPTED, "a stored function has no body");
    for (const OpenFunction *outer = binder->function; outer != NULL; outer = outer->outer)
        if (strcmp(outer->name, name) == 0)
            return bind_error(binder, 0, INVALID_FUNCTION_DEFINITION,
                              "function \"%s\" would call itself", function->name.text);
    const size_t count = function->parameters.count;
    *out = (OpenFunction){binder->function,
                          name,
                          function,
                          {ARENA_ZEROED(binder->arena, const Expr *, count), count, count}};
    return STATUS_OK;
}

static size_t place_of(const AstFunction *function, const AstExpr *name)
{
    size_t place = 0;
    while (place < function->parameters.count &&
           (function->parameters.items[place].name.text == NULL ||
            !name_matches(&name->name, function->parameters.items[place].name.text)))
        place++;
    return place;
}

static Status place_arguments(Binder *binder, Scope *scope, const AstExpr *call, OpenFunction *open)
{
    for (size_t index = 0; index < call->arguments.count; index++) {
        const AstExpr *argument = call->arguments.items[index];
        size_t place = index;
        if (ast_is_named_argument(argument)) {
            place = place_of(open->tree, argument->arguments.items[0]);
            argument = argument->arguments.items[1];
        }
        if (place >= open->arguments.count || open->arguments.items[place] != NULL)
            return bind_error(binder, argument->position, UNDEFINED_FUNCTION,
                              "function %s has no parameter for this argument", call->name.text);
        TRY(bind_expr(binder, scope, argument, &open->arguments.items[place]));
    }
    for (size_t place = 0; place < open->arguments.count; place++)
        if (open->arguments.items[place] == NULL && !open->tree->parameters.items[place].initial)
            return bind_error(binder, call->position, UNDEFINED_FUNCTION,
                              "function %s needs argument %zu", call->name.text, place + 1);
    return STATUS_OK;
}

static Status convert_to(Binder *binder, const AstType *tree, const Expr **value)
{
    Type type;
    if (tree->name.text == NULL)
        return STATUS_OK;
    TRY(bind_type(binder, tree, &type));
    return cast_eagerly(binder, *value, type, CAST_ASSIGNMENT, 0, value);
}

static bool has_aggregate(const AstExpr *tree)
{
    FOR_EACH (argument, &tree->arguments)
        if (has_aggregate(*argument))
            return true;
    return is_aggregate_call(tree) || (tree->kind == AST_FUNCTION && tree->call.window != NULL);
}

static Status bind_scalar(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    if (has_aggregate(tree))
        return bind_refuse(binder, 0, "an aggregate or a window in a function");
    return bind_expr(binder, scope, tree, out);
}

/* The body has the caller's rows, but none of its names. */
static Status bind_body(Binder *binder, const Scope *caller, OpenFunction *open, const Expr **out)
{
    Arena *arena = binder->arena;
    Scope scope = {
        .clause = caller->clause, .rows = caller->rows, .other_rows = caller->other_rows};
    const Expr *has_null = expr_boolean(arena, false);
    const Expr **argument = open->arguments.items;
    FOR_EACH (parameter, &open->tree->parameters) {
        if (*argument == NULL)
            TRY(bind_scalar(binder, &scope, parameter->initial, argument));
        TRY(convert_to(binder, &parameter->type, argument));
        if (open->tree->is_strict) {
            TRY(charge_expr(binder, *argument, 1, 0));
            has_null = expr_or(arena, has_null, expr_is_null(arena, *argument));
        }
        argument++;
    }
    TRY(bind_scalar(binder, &scope, open->tree->body, out));
    TRY(convert_to(binder, &open->tree->result, out));
    if (open->tree->is_strict)
        *out = expr_if(arena, has_null, expr_null(arena, (*out)->type), *out);
    return STATUS_OK;
}

static BindCatalog body_catalog(const Binder *binder, const OpenFunction *open)
{
    return catalog_within(binder->arena, binder->catalog, object_schema(binder->arena, open->name));
}

static Status bind_inside(Binder *binder, const Scope *caller, OpenFunction *open, const Expr **out)
{
    const BindCatalog *outer = binder->catalog;
    const BindCatalog inner = body_catalog(binder, open);
    binder->catalog = &inner;
    binder->function = open;
    const Status status = bind_body(binder, caller, open, out);
    binder->function = open->outer;
    binder->catalog = outer;
    if (status != STATUS_OK && binder->err->detail[0] == '\0')
        error_fill_detail(binder->err, "The error is in function \"%s\".", open->tree->name.text);
    return status;
}

Status bind_user_call(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    TRY(check_written_schema(binder->catalog, &tree->name, binder->err));
    const char *name = called_name(binder, tree);
    if (find_definition(binder, name) == NULL)
        return refuse_unknown_function(binder, tree);
    OpenFunction open;
    if (open_function(binder, name, &open) != STATUS_OK)
        return bind_fail_at(binder, tree->position);
    TRY(place_arguments(binder, scope, tree, &open));
    if (bind_inside(binder, scope, &open, out) != STATUS_OK)
        return bind_fail_at(binder, tree->position);
    return STATUS_OK;
}

/* What can be known of a body whose parameters have no types. */
static Status check_names(Binder *binder, const AstExpr *tree)
{
    if (ast_is_named_argument(tree))
        return check_names(binder, tree->arguments.items[1]);
    FOR_EACH (argument, &tree->arguments)
        TRY(check_names(binder, *argument));
    if (tree->kind != AST_FUNCTION || is_built_in_function(binder->arena, tree->name.text) ||
        find_definition(binder, called_name(binder, tree)) != NULL)
        return STATUS_OK;
    return refuse_unknown_function(binder, tree);
}

static bool may_be_about_types(SqlState sqlstate)
{
    return sqlstate == SQLSTATE_DATATYPE_MISMATCH || sqlstate == SQLSTATE_UNDEFINED_FUNCTION ||
           sqlstate == SQLSTATE_INVALID_PARAMETER_VALUE;
}

Status check_user_function(Arena *arena, const BindCatalog *catalog, const char *name, Error *err)
{
    Binder binder = {
        .arena = arena, .err = err, .catalog = catalog, .plan = ARENA_NEW(arena, Plan)};
    binder.plan->arena = arena;
    OpenFunction open;
    TRY(open_function(&binder, name, &open));
    const BindCatalog inner = body_catalog(&binder, &open);
    binder.catalog = &inner;
    const AstFunction *function = open.tree;
    if (is_built_in_function(arena, object_own_name(name)))
        return bind_error(&binder, function->name.position, DUPLICATE_FUNCTION,
                          "function \"%s\" is built in", function->name.text);
    bool has_types = true;
    for (size_t place = 0; place < open.arguments.count; place++) {
        has_types &= function->parameters.items[place].type.name.text != NULL;
        open.arguments.items[place] = expr_null(arena, type_of(TYPE_NULL));
    }
    Rows rows = rows_of(make_single_row(&binder));
    const Expr *result;
    if (bind_inside(&binder, &(Scope){.clause = "SELECT", .rows = &rows}, &open, &result) !=
        STATUS_OK)
        return !has_types && may_be_about_types(err->sqlstate)
                   ? check_names(&binder, function->body)
                   : bind_fail_at(&binder, 0);
    if (function->is_deterministic && binder.draws.count > 0)
        return bind_error(&binder, function->name.position, INVALID_FUNCTION_DEFINITION,
                          "function \"%s\" draws random values, so it is not deterministic",
                          function->name.text);
    return STATUS_OK;
}
