#include "coordinator/bind/catalog/json_object.h"

static const Expr *literal(Binder *binder, const char *text)
{
    return expr_text(binder->arena, text_of(text));
}

static const Expr *join(Binder *binder, const Expr *left, const Expr *right)
{
    return expr_call(binder->arena, "||", left, right);
}

static Status escape(Binder *binder, char character, const char *spelling, const Expr **text)
{
    const Expr *arguments[] = {*text, expr_text(binder->arena, (Text){&character, 1}),
                               literal(binder, spelling)};
    return build_call(binder->arena, "replace",
                      &(ExprList){.items = arguments, .count = COUNT_OF(arguments)}, 0, text,
                      binder->err);
}

static Status build_json_value(Binder *binder, const Expr *value, bool is_key, const Expr **out)
{
    if (value->type.id == TYPE_ARRAY)
        return bind_refuse(binder, 0, "an array in json_build_object");
    TRY(build_cast(binder->arena, value, type_of(TYPE_TEXT), CAST_EXPLICIT, 0, out, binder->err));
    if (!is_key && (type_is_number(value->type) || value->type.id == TYPE_BOOLEAN))
        return STATUS_OK;
    TRY(escape(binder, '\\', "\\\\", out));
    TRY(escape(binder, '"', "\\\"", out));
    for (int control = 1; control < ' '; control++)
        TRY(escape(binder, (char)control, arena_format(binder->arena, "\\u%04x", control), out));
    *out = join(binder, join(binder, literal(binder, "\""), *out), literal(binder, "\""));
    return STATUS_OK;
}

Status build_json_object(Binder *binder, const ExprList *arguments, const Expr **out)
{
    if (arguments->count % 2 != 0)
        return bind_error(binder, 0, INVALID_PARAMETER_VALUE,
                          "json_build_object takes pairs of a key and a value");
    *out = literal(binder, "{");
    for (size_t index = 0; index < arguments->count; index += 2) {
        const Expr *key;
        const Expr *value;
        TRY(build_json_value(binder, arguments->items[index], true, &key));
        TRY(build_json_value(binder, arguments->items[index + 1], false, &value));
        value = expr_coalesce(binder->arena, value, literal(binder, "null"));
        if (index > 0)
            *out = join(binder, *out, literal(binder, ", "));
        *out = join(binder, *out, join(binder, join(binder, key, literal(binder, " : ")), value));
    }
    *out = join(binder, *out, literal(binder, "}"));
    return STATUS_OK;
}
