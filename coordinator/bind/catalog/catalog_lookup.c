#include "coordinator/bind/catalog/catalog_lookup.h"

static size_t column_index(const ViewRows *rows, const char *name)
{
    size_t index = 0;
    while (strcmp(rows->column_names.items[index], name) != 0)
        index++;
    return index;
}

static Value cell(const ViewRows *rows, size_t row, size_t column)
{
    return rows->values[row * rows->column_names.count + column];
}

Status catalog_lookup(Binder *binder, CatalogLookup lookup, const Expr *key, int32_t position,
                      const Expr **out)
{
    Arena *arena = binder->arena;
    ViewRows rows = {0};
    TRY(binder->catalog->expand_view(binder->catalog->context, arena, lookup.view, &rows,
                                     binder->err));
    const size_t keys = column_index(&rows, lookup.key_column);
    const size_t values = column_index(&rows, lookup.value_column);
    const Type value_type = rows.column_types.items[values];

    /* Neighbouring rows with one value share a branch. */
    ExprList branches = {0};
    ExprList run = {0};
    for (size_t row = 0; row < rows.row_count; row++) {
        const Value value = cell(&rows, row, values);
        LIST_APPEND(arena, &run,
                    expr_constant(arena, rows.column_types.items[keys], cell(&rows, row, keys)));
        if (row + 1 < rows.row_count &&
            value_compare(type_class(value_type), value, cell(&rows, row + 1, values)) == 0)
            continue;
        TRY(charge_expr(binder, key, 1, position));
        TRY(build_in_list(arena, key, &run, position, out, binder->err));
        LIST_APPEND(arena, &branches, *out);
        LIST_APPEND(arena, &branches, expr_constant(arena, value_type, value));
        run.count = 0;
    }
    LIST_APPEND(arena, &branches, expr_null(arena, value_type));
    return build_case(arena, &branches, position, out, binder->err);
}
