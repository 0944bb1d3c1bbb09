/* evaluator.h: runs expressions over batches. An evaluator keeps what it has worked out about
 * dictionaries and patterns, so each thread has its own.
 *
 * Results live in `scratch`, or refer to the input or to the evaluator; they are valid until the
 * evaluator next runs. An error is raised only for a row that reaches the failing expression. */
#pragma once
#include "common/error.h"
#include "common/expressions/expr.h"
#include "common/vectors/vector.h"

typedef struct Evaluator Evaluator;

/* `layout` names the columns of the batches to come. The evaluator lives as long as the arena,
 * and allocates from it a bounded amount as it runs. Common subexpressions are computed once. */
RETURNS_NONNULL Evaluator *evaluator_create(Arena *arena, const ExprList *exprs,
                                            const ColumnList *layout);

/* Fills in a vector per expression. A bare column is passed on as it is, unfetched. */
MUST_CHECK Status evaluator_run(Evaluator *evaluator, const Batch *input, Arena *scratch,
                                Vector *results, Error *err);

/* Takes the expressions as conditions: marks[i] is 1 where all are true, else 0. */
MUST_CHECK Status evaluator_mark(Evaluator *evaluator, const Batch *input, Arena *scratch,
                                 uint8_t *marks, Error *err);

/* The value of an expression without columns. Text is copied to the arena. */
MUST_CHECK Status evaluate_constant(Arena *arena, const Expr *expr, Value *out, Error *err);

/* Whether some input could raise an error. */
bool expr_can_fail(const Expr *expr);

typedef enum { HOLDS_NEVER, HOLDS_SOMETIMES, HOLDS_ALWAYS } Verdict;

/* What the bounds of the layout's columns prove about a condition being true. */
Verdict condition_verdict(const Expr *condition, const ColumnList *layout,
                          const ValueBounds *bounds);
