#include "coordinator/bind/files/file_options.h"

#include "common/name_list.h"
#include "common/spelling.h"
#include "common/types/array.h"
#include "common/types/parse.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"

#include <inttypes.h>

/* Without brackets, a format's name stands alone. */
static AstOption spell_out(AstOption option)
{
    if (option.value != NULL || !spellings_have("csv|binary", option.name.text))
        return option;
    option.value = option.name.text;
    option.name.text = "format";
    return option;
}

FileOptions file_options_of_copy(Binder *binder, const AstOptionList *options)
{
    FileOptions result = {.binder = binder};
    FOR_EACH (option, options)
        LIST_APPEND(binder->arena, &result.left, spell_out(*option));
    return result;
}

static const char *terminated(Binder *binder, Text text)
{
    return arena_string(binder->arena, text.bytes, text.length);
}

static Status refuse_argument(Binder *binder, const AstExpr *tree)
{
    return bind_error(binder, tree->position, INVALID_PARAMETER_VALUE,
                      "a file's name or option must be a constant, and not NULL");
}

/* A bare word stands for itself, as in `compression => zstd`. */
static Status bind_constant(Binder *binder, const AstExpr *tree, Text *out, bool *is_array)
{
    *is_array = false;
    if (tree->kind == AST_COLUMN && tree->qualifier.text == NULL) {
        *out = text_of(tree->name.text);
        return STATUS_OK;
    }
    Rows rows = rows_of(make_single_row(binder));
    Scope scope = {.clause = "a file's name or option", .rows = &rows};
    const Expr *expr;
    TRY(bind_expr(binder, &scope, tree, &expr));
    *is_array = expr->type.id == TYPE_ARRAY;
    TRY(cast_eagerly(binder, expr, type_of(TYPE_TEXT), CAST_EXPLICIT, tree->position, &expr));
    if (expr->kind != EXPR_CONSTANT || expr->value.is_null)
        return refuse_argument(binder, tree);
    *out = expr->value.text;
    return STATUS_OK;
}

static Status append_constant(Binder *binder, const AstExpr *tree, NameList *out)
{
    Text text;
    bool is_array;
    TRY(bind_constant(binder, tree, &text, &is_array));
    LIST_APPEND(binder->arena, out, terminated(binder, text));
    return STATUS_OK;
}

Status bind_option_value(Binder *binder, const AstExpr *tree, AstOption *out)
{
    if (ast_is_map(tree)) {
        for (size_t index = 0; index < tree->arguments.count; index++)
            TRY(append_constant(binder, tree->arguments.items[index],
                                index % 2 == 0 ? &out->keys : &out->items));
        return STATUS_OK;
    }
    Text text;
    bool is_array;
    TRY(bind_constant(binder, tree, &text, &is_array));
    if (!is_array) {
        out->value = terminated(binder, text);
        return STATUS_OK;
    }
    ElementList elements = {0};
    TRY(array_split(binder->arena, text, &elements, binder->err));
    FOR_EACH (element, &elements) {
        if (element->is_null)
            return refuse_argument(binder, tree);
        LIST_APPEND(binder->arena, &out->items, terminated(binder, element->text));
    }
    if (elements.count == 0)
        return bind_error(binder, tree->position, INVALID_PARAMETER_VALUE,
                          "a list of files or options cannot be empty");
    return STATUS_OK;
}

static bool names_an_option(const AstExpr *tree)
{
    const bool is_equality = tree->kind == AST_COMPARE && tree->comparison == COMPARE_EQUAL;
    return (is_equality || ast_is_named_argument(tree)) && tree->arguments.count == 2 &&
           tree->arguments.items[0]->kind == AST_COLUMN;
}

Status file_options_of_arguments(Binder *binder, const AstExpr *const *arguments, size_t count,
                                 FileOptions *out)
{
    *out = (FileOptions){.binder = binder};
    for (size_t index = 0; index < count; index++) {
        const AstExpr *tree = arguments[index];
        if (!names_an_option(tree)) {
            error_fill(binder->err, tree->position, SQLSTATE_SYNTAX_ERROR,
                       "an option is written as name => value");
            return error_hint(binder->err, "Several files go in one list: ['a.csv', 'b.csv'].");
        }
        AstOption option = {.name = tree->arguments.items[0]->name};
        TRY(bind_option_value(binder, tree->arguments.items[1], &option));
        LIST_APPEND(binder->arena, &out->left, option);
    }
    return STATUS_OK;
}

Status file_option_take(FileOptions *options, const char *names, const AstOption **out)
{
    Binder *binder = options->binder;
    name_list_add_once(binder->arena, &options->known,
                       arena_string(binder->arena, names, strcspn(names, "|")));
    *out = NULL;
    size_t kept = 0;
    FOR_EACH (option, &options->left) {
        if (!spellings_have(names, option->name.text))
            options->left.items[kept++] = *option;
        else if (*out == NULL)
            *out = arena_copy(binder->arena, option, sizeof *option);
        else
            return bind_error(binder, option->name.position, SYNTAX_ERROR,
                              "option \"%s\" is given more than once", option->name.text);
    }
    options->left.count = kept;
    return STATUS_OK;
}

static Status require_one_value(Binder *binder, const AstOption *option)
{
    if (option->value != NULL)
        return STATUS_OK;
    return bind_error(binder, option->name.position, SYNTAX_ERROR, "option \"%s\" needs %s",
                      option->name.text, option->items.count > 0 ? "a single value" : "a value");
}

Status file_option_text(FileOptions *options, const char *names, const char **out)
{
    const AstOption *option;
    TRY(file_option_take(options, names, &option));
    if (option == NULL)
        return STATUS_OK;
    *out = option->value;
    return require_one_value(options->binder, option);
}

Status file_option_boolean(FileOptions *options, const char *names, bool *out)
{
    const AstOption *option;
    TRY(file_option_take(options, names, &option));
    if (option == NULL || (option->items.count == 0 &&
                           parse_boolean(text_of(option->value ? option->value : "true"), out)))
        return STATUS_OK;
    return bind_error(options->binder, option->name.position, INVALID_PARAMETER_VALUE,
                      "option \"%s\" must be true or false", option->name.text);
}

Status file_option_integer(FileOptions *options, const char *names, int64_t least, int64_t most,
                           int64_t *out)
{
    const AstOption *option;
    TRY(file_option_take(options, names, &option));
    if (option == NULL)
        return STATUS_OK;
    TRY(require_one_value(options->binder, option));
    if (parse_int64(text_of(option->value), out) && *out >= least && *out <= most)
        return STATUS_OK;
    return bind_error(options->binder, option->name.position, INVALID_PARAMETER_VALUE,
                      "option \"%s\" must be a whole number from %" PRId64 " to %" PRId64,
                      option->name.text, least, most);
}

Status file_option_list(FileOptions *options, const char *names, NameList *out)
{
    const AstOption *option;
    TRY(file_option_take(options, names, &option));
    if (option == NULL)
        return STATUS_OK;
    if (option->keys.count > 0)
        return bind_error(options->binder, option->name.position, SYNTAX_ERROR,
                          "option \"%s\" needs a list without keys", option->name.text);
    *out = option->items;
    if (out->count > 0)
        return STATUS_OK;
    LIST_APPEND(options->binder->arena, out, option->value);
    return require_one_value(options->binder, option);
}

Status file_options_finish(const FileOptions *options, const char *format)
{
    if (options->left.count == 0)
        return STATUS_OK;
    Binder *binder = options->binder;
    const AstName *name = &options->left.items[0].name;
    error_fill(binder->err, name->position, SQLSTATE_FEATURE_NOT_SUPPORTED,
               "option \"%s\" is not supported for %s", name->text, format);
    Suggestion suggestion = {.written = name->text};
    const char *all = NULL;
    FOR_EACH (known, &options->known) {
        suggestion_offer(&suggestion, *known);
        all = all == NULL ? *known : arena_format(binder->arena, "%s, %s", all, *known);
    }
    if (suggestion.best != NULL || all == NULL)
        return suggestion_hint(&suggestion, binder->err);
    return error_hint(binder->err, "The options are %s.", all);
}
