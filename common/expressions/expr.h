/* expr.h: typed scalar expressions. They live in an arena and are never changed once built, so
 * trees may share nodes. */
#pragma once
#include "common/list.h"
#include "common/types/type.h"

/* Names a column anywhere in one statement's plan. */
typedef uint32_t ColumnId;
typedef LIST(ColumnId) ColumnList;

typedef struct Function Function;
typedef struct Expr Expr;
typedef LIST(const Expr *) ExprList;

typedef enum {
    EXPR_CONSTANT,
    EXPR_COLUMN,
    EXPR_CAST,    /* of its one argument to `type` */
    EXPR_COMPARE, /* two arguments of one class and scale */
    EXPR_AND,     /* two or more arguments */
    EXPR_OR,      /* two or more arguments */
    EXPR_NOT,
    EXPR_IS_NULL,
    EXPR_CASE, /* condition, result, ..., and always an ELSE result */
    EXPR_COALESCE,
    EXPR_IN_LIST, /* a value, then ascending constants of its class and scale, none NULL */
    EXPR_CALL     /* a row of the function registry: arithmetic and LIKE too */
} ExprKind;

typedef enum {
    COMPARE_EQUAL,
    COMPARE_NOT_EQUAL,
    COMPARE_LESS,
    COMPARE_LESS_EQUAL,
    COMPARE_GREATER,
    COMPARE_GREATER_EQUAL,
    COMPARE_NOT_DISTINCT,
    COMPARE_DISTINCT
} Comparison;

struct Expr {
    ExprKind kind;
    Type type;
    ExprList arguments;
    union {
        Value value;              /* EXPR_CONSTANT */
        ColumnId column;          /* EXPR_COLUMN */
        Comparison comparison;    /* EXPR_COMPARE */
        const Function *function; /* EXPR_CALL */
        /* EXPR_CAST: storing refuses text that is too long, where CAST cuts it. */
        bool is_assignment;
    };
};

/* Where `column` stands in the list, or SIZE_MAX. */
static inline size_t column_position(const ColumnList *columns, ColumnId column)
{
    for (size_t position = 0; position < columns->count; position++)
        if (columns->items[position] == column)
            return position;
    return SIZE_MAX;
}

/* Any of the places that it has, or SIZE_MAX. A wide table's columns mostly stand in a list in the
 * order of their numbers, and are then found at once. */
static inline size_t column_any_position(const ColumnList *columns, ColumnId column)
{
    const size_t guess = columns->count > 0 ? column - columns->items[0] : 0;
    return guess < columns->count && columns->items[guess] == column
               ? guess
               : column_position(columns, column);
}
