/* limits.c: refuses statements that would take unbounded stack, time or memory to plan. */
#include "coordinator/bind/binding.h"

Status limit_columns(Binder *binder, size_t count, int32_t position)
{
    if (count <= BIND_MAX_COLUMNS)
        return STATUS_OK;
    return bind_error(binder, position, PROGRAM_LIMIT_EXCEEDED,
                      "a table or query can have at most %d columns", BIND_MAX_COLUMNS);
}

Status limit_joined_columns(Binder *binder, size_t count, int32_t position)
{
    if (count <= BIND_MAX_JOINED_COLUMNS)
        return STATUS_OK;
    return bind_error(binder, position, PROGRAM_LIMIT_EXCEEDED,
                      "joined tables can have at most %d columns in all", BIND_MAX_JOINED_COLUMNS);
}

Status limit_depth(Binder *binder, size_t depth, int32_t position)
{
    if (depth <= BIND_MAX_DEPTH)
        return STATUS_OK;
    return bind_error(binder, position, STATEMENT_TOO_COMPLEX,
                      "statement is more than %d levels deep when written out", BIND_MAX_DEPTH);
}

Status charge_join(Binder *binder, int32_t position)
{
    if (++binder->join_count <= BIND_MAX_JOINS)
        return STATUS_OK;
    return bind_error(binder, position, STATEMENT_TOO_COMPLEX,
                      "statement has more than %d joins and subqueries", BIND_MAX_JOINS);
}

Status charge_repeats(Binder *binder, size_t count, int32_t position)
{
    binder->repeat_count += count;
    if (binder->repeat_count <= BIND_MAX_REPEATS)
        return STATUS_OK;
    return bind_error(binder, position, STATEMENT_TOO_COMPLEX,
                      "statement repeats more than %d terms when written out", BIND_MAX_REPEATS);
}

static Status charge_tree(Binder *binder, const Expr *expr, size_t times, size_t depth,
                          int32_t position)
{
    TRY(limit_depth(binder, depth, position));
    TRY(charge_repeats(binder, times, position));
    FOR_EACH (argument, &expr->arguments)
        TRY(charge_tree(binder, *argument, times, depth + 1, position));
    return STATUS_OK;
}

Status charge_expr(Binder *binder, const Expr *expr, size_t times, int32_t position)
{
    if (times == 0 || expr->arguments.count == 0)
        return STATUS_OK;
    return charge_tree(binder, expr, times, 1, position);
}
