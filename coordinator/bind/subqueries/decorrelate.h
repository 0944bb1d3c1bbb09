/* decorrelate.h: frees a subquery's plan of its references to the rows outside it.
 *
 * Subqueries are freed from the inside out, one level at a time. References to levels further out
 * stay in the plan, like constants, until their own level's turn. */
#pragma once
#include "coordinator/bind/binding.h"

/* For each outer row, the rows of `node` that meet `conditions` are the subquery's rows. */
typedef struct Decorrelated {
    PlanNode *node;
    ExprList conditions;
} Decorrelated;

typedef struct Correlation {
    Binder *binder;
    const Rows *outer;
    ColumnList columns; /* of `outer`, that the subquery refers to */
    int32_t position;
    /* An aggregate without keys that need give no row where its input has none, or NULL. */
    const PlanNode *sparse_aggregate;
} Correlation;

Correlation correlation_of(Binder *binder, const Rows *outer, const PlanNode *subquery,
                           int32_t position);

/* Takes the subquery's plan. The columns that it gave keep their ids. */
MUST_CHECK Status decorrelate(const Correlation *correlation, PlanNode *subquery,
                              Decorrelated *out);

/* The rest serves the two methods. */

/* Whether the node's own work, or anything in the subtree, refers to the outer rows. */
bool node_is_correlated(const Correlation *correlation, const PlanNode *node);
bool subtree_is_correlated(const Correlation *correlation, const PlanNode *node);

/* Rewrites each correlated LIMIT as a bound on a row number. Neither method takes one. */
void number_limited_rows(const Correlation *correlation, PlanNode *node);

/* The cheap method: moves the correlated conditions to the top. Where that would change the result
 * it returns false. It never changes the nodes given. */
bool pull_up_conditions(const Correlation *correlation, PlanNode *subquery, Decorrelated *out);

/* The general method: joins the distinct outer values, their domain, into the subquery. */
MUST_CHECK Status push_down_domain(const Correlation *correlation, PlanNode *subquery,
                                   Decorrelated *out);
