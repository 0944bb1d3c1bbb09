/* selectivity.h: estimates for expressions and conditions, from those for their columns. */
#pragma once
#include "coordinator/optimize/context.h"

typedef struct Restriction {
    ColumnId column;
    ColumnEstimate estimate;
} Restriction;

/* Where columns are looked up: among the restrictions, then in the first of the nodes that gives
 * them, and last where they are defined. */
typedef struct Scope {
    Optimizer *optimizer;
    PlanNodeList nodes;
    LIST(Restriction) restrictions;
} Scope;

ColumnEstimate estimate_expr(const Scope *scope, const Expr *expr);

/* The fraction of rows for which the condition is true. */
double condition_selectivity(const Scope *scope, const Expr *condition);
/* The same, and from now on the scope holds only those rows. */
double scope_restrict(Scope *scope, const Expr *condition);

/* Keeps the part of the estimate's range that lies in [min, max], and returns its fraction. */
double estimate_narrow(ColumnEstimate *estimate, double min, double max);

/* The chance that rows drawn from `count` sources agree. It can be too small for a double. */
long double equality_selectivity(const ColumnEstimate *const *columns, size_t count);

typedef struct KeyEstimate {
    ColumnEstimate sides[2];
} KeyEstimate;
typedef LIST(KeyEstimate) KeyEstimateList;

/* How many times likelier two rows agree on all the keys than if the keys were independent. */
double composite_key_correction(const KeyEstimateList *keys);

/* The fraction of the probe's rows whose value the build has. */
double match_fraction(const ColumnEstimate *build, const ColumnEstimate *probe);
