/* aggregate_call.h: SQL's aggregate functions, each of which is written out in the executor's few
 * kinds, as common/aggregates/README.md describes. */
#pragma once
#include "coordinator/bind/scope.h"

typedef struct AggregateFunction AggregateFunction;

/* A call whose parts are bound. */
typedef struct AggregateCall {
    Binder *binder;
    const AggregateFunction *function;
    const AstExpr *tree;
    PlanNode *node; /* the aggregate step that computes it */
    ExprList arguments;
    ExprList keys;      /* of its order, in threes: a value, is_descending and nulls_first */
    const Expr *filter; /* TRUE if there is none */
} AggregateCall;

typedef Status AggregateExpansion(AggregateCall *call, const Expr **out);

typedef enum {
    ORDER_NONE,
    ORDER_OPTIONAL,            /* ORDER BY in the arguments, or WITHIN GROUP */
    ORDER_INHERITED,           /* the same, or else that of a sorted subquery */
    ORDER_INHERITED_OR_STORED, /* or else that of the one table's ROWID */
    ORDER_REQUIRED
} OrderUse;

struct AggregateFunction {
    const char *name;
    const char *parameters; /* for people */
    uint8_t min_arguments, max_arguments;
    AggregateExpansion *expand;
    unsigned variant; /* tells apart the rows that share an expansion */
    OrderUse order;
    const char *summary;
};

/* NULL past the end, and for an unknown name. */
const AggregateFunction *aggregate_function_at(size_t index);
const AggregateFunction *aggregate_function_find(const char *name);

/* Binds the call over the rows of `input`, and adds what it needs to the aggregate step `node`. */
MUST_CHECK Status bind_aggregate_call(Binder *binder, Scope *input, PlanNode *node,
                                      const AstExpr *tree, const Expr **out);

/* For expansions. */

/* The fold of the value, over the rows that the call's FILTER and DISTINCT leave. */
const Expr *aggregate_fold(const AggregateCall *call, AggregateKind kind, const Expr *value);
/* Narrows the filter. */
void aggregate_skip_nulls(AggregateCall *call, const Expr *value);
void add_order_key(Binder *binder, ExprList *keys, const Expr *key, bool is_descending,
                   bool nulls_first);
/* Adds the keys of the sort that gives these rows their order, if one does. */
void add_row_order(Binder *binder, PlanNode *rows, ExprList *keys);
/* Fails by saying that the function does not take these types. */
MUST_CHECK Status aggregate_refuse_types(const AggregateCall *call);

/* In lists.c. The variant of the first says whether the delimiter is a comma by default, and that
 * of the others is a set of these. */
enum { PICKS_LAST = 1, KEEPS_NULLS = 2 };
AggregateExpansion expand_string_list, expand_array_list, expand_extreme_row, expand_end_row;

/* In quantiles.c. */
enum { QUANTILE_DISCRETE, QUANTILE_CONTINUOUS };
AggregateExpansion expand_quantile, expand_median, expand_mode;
