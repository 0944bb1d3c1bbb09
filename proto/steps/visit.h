/* visit.h: what a step's visit_columns is written in. */
#pragma once
#include "proto/steps/step.h"

typedef void ColumnVisit(void *context, ColumnId *column);

/* Gives a list items of its own, if the visitor may write to them. */
#define VISIT_UNSHARE(visitor, list)                                                        \
    do {                                                                                    \
        if ((visitor)->copies != NULL) {                                                    \
            (list)->items = visit_copy(visitor, (list)->items,                              \
                                       (list)->count * sizeof(__typeof__(*(list)->items))); \
            (list)->capacity = (list)->count;                                               \
        }                                                                                   \
    } while (0)

static inline void *visit_copy(const ColumnVisitor *visitor, const void *items, size_t bytes)
{
    return bytes > 0 ? arena_copy(visitor->copies, items, bytes) : NULL;
}

/* `role` is one of the visitor's functions. */
static inline void visit_column(const ColumnVisitor *visitor, ColumnVisit *role, ColumnId *column)
{
    if (role != NULL)
        role(visitor->context, column);
}

static inline void visit_columns(const ColumnVisitor *visitor, ColumnVisit *role,
                                 ColumnList *columns)
{
    if (role == NULL)
        return;
    VISIT_UNSHARE(visitor, columns);
    FOR_EACH (column, columns)
        role(visitor->context, column);
}

static inline void visit_expr(const ColumnVisitor *visitor, const Expr **expr)
{
    if (visitor->evaluates != NULL)
        visitor->evaluates(visitor->context, expr);
}

static inline void visit_exprs(const ColumnVisitor *visitor, ExprList *exprs)
{
    VISIT_UNSHARE(visitor, exprs);
    FOR_EACH (expr, exprs)
        visit_expr(visitor, expr);
}

static inline void visit_assignments(const ColumnVisitor *visitor, AssignmentList *assignments)
{
    VISIT_UNSHARE(visitor, assignments);
    FOR_EACH (assignment, assignments) {
        visit_column(visitor, visitor->defines, &assignment->column);
        visit_expr(visitor, &assignment->expr);
    }
}

static inline void visit_sort_keys(const ColumnVisitor *visitor, SortKeyList *keys)
{
    VISIT_UNSHARE(visitor, keys);
    FOR_EACH (key, keys)
        visit_column(visitor, visitor->uses, &key->column);
}
