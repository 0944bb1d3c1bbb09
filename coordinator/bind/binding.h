/* binding.h: what the parts of the binder share while they bind one statement. */
#pragma once
#include "common/expressions/build.h"
#include "common/expressions/walk.h"
#include "common/list_index.h"
#include "coordinator/bind/binder.h"
#include "coordinator/sql/parser.h"

enum {
    BIND_MAX_COLUMNS = 4096, /* of a table or a query; a query's aggregates too */
    BIND_MAX_JOINED_COLUMNS = 65536,
    BIND_MAX_JOINS = 2000, /* a subquery counts as one */
    /* Of expressions and of the plan, once aliases and WITH queries are written out. */
    BIND_MAX_DEPTH = 2 * SQL_MAX_DEPTH,
    /* Of expression nodes and columns that rewrites repeat, which can grow exponentially. */
    BIND_MAX_REPEATS = 4000000
};

typedef struct OpenView OpenView;
typedef struct OpenFunction OpenFunction;

/* A call of random() or its like, and the column that holds its values. */
typedef struct Draw {
    const AstExpr *tree;
    ColumnId column;
} Draw;

/* The table that an UPDATE, DELETE or MERGE changes, and how its scan identifies the rows. */
typedef struct ChangedRows {
    const AstTable *tree;
    const Expr *id, *address;
} ChangedRows;

/* Of the aggregate step that was last searched. */
typedef struct StepIndex {
    const PlanNode *node;
    ListIndex keys, aggregates;
} StepIndex;

typedef struct Binder {
    Arena *arena;
    Error *err;
    const BindCatalog *catalog;
    Plan *plan;
    OpenView *view;      /* the innermost whose query is being bound, or NULL */
    HintList view_hints; /* of the views bound so far */
    PlanNodeList scans;  /* those that may still be given a ROWID */
    ChangedRows changed;
    StepIndex step_index;
    const OpenFunction *function; /* the innermost user function being written out, or NULL */
    LIST(Draw) draws;
    Arguments arguments;
    /* A query whose binding has failed because an aggregate in a subquery makes it grouped. */
    const AstSelect *grouped_late;
    const ExprList *catalog_arguments; /* of the catalog function being written out, or NULL */
    bool is_in_quantified;             /* within the subquery of an IN, ANY or ALL */
    Expr *placeholders;                /* per argument while types are inferred, else NULL */
    const Type *result_types;          /* that the result was described with, or NULL */
    int64_t start_time;                /* a TIMESTAMP */
    size_t join_count, repeat_count, expression_depth;
} Binder;

/* With an empty plan. */
Binder new_binder(Arena *arena, const BindCatalog *catalog, Arguments arguments, Error *err);

typedef struct NamedColumn {
    const char *table; /* NULL if no qualifier reaches it */
    const char *name;
    ColumnId column;
    bool needs_qualifier; /* USING has merged it with another */
    bool is_hidden;       /* it is found only by a name that no other column has */
} NamedColumn;
typedef LIST(NamedColumn) NamedColumnList;

/* A bound table or query. Its node may give more columns than have names. */
typedef struct Relation {
    PlanNode *node;
    NamedColumnList columns;
} Relation;

/* The rows that expressions are computed on. Binding a subquery adds a join on top of `node`. */
typedef struct Rows {
    PlanNode *node;
    /* Below those joins: it has every value that a subquery can refer to. */
    PlanNode *base;
    bool is_base_open; /* an aggregate step that may still gain aggregates */
} Rows;

static inline Rows rows_of(PlanNode *node)
{
    return (Rows){.node = node, .base = node};
}

#define bind_error(binder, position, sqlstate, ...) \
    error_at((binder)->err, position, SQLSTATE_##sqlstate, __VA_ARGS__)
#define bind_refuse(binder, position, feature) \
    bind_error(binder, position, FEATURE_NOT_SUPPORTED, "%s is not supported", feature)

/* Gives an error from a part that knows nothing of the statement its place there. */
static inline Status bind_fail_at(Binder *binder, int32_t position)
{
    binder->err->position = position;
    return STATUS_FAILED;
}

/* These keep the statement within the limits above. */
MUST_CHECK Status limit_columns(Binder *binder, size_t count, int32_t position);
MUST_CHECK Status limit_joined_columns(Binder *binder, size_t count, int32_t position);
MUST_CHECK Status limit_depth(Binder *binder, size_t depth, int32_t position);
MUST_CHECK Status charge_join(Binder *binder, int32_t position);
MUST_CHECK Status charge_repeats(Binder *binder, size_t count, int32_t position);
MUST_CHECK Status charge_expr(Binder *binder, const Expr *expr, size_t times, int32_t position);
