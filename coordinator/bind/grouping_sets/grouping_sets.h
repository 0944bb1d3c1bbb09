/* grouping_sets.h: ROLLUP, CUBE and GROUPING SETS.
 *
 * While its query is bound, one aggregate step stands for all the sets: it has every key, and then
 * one more for the number of a row's set. Once it has all its aggregates it is written out as plain
 * steps that give the same columns. */
#pragma once
#include "coordinator/bind/scope.h"

enum { MAX_GROUPING_SETS = 4096 };

/* Positions among the step's keys, none twice. */
typedef LIST(uint32_t) KeyPositions;

typedef struct GroupingSets {
    KeyPositions *items;
    size_t count, capacity;
} GroupingSets;

static inline bool grouping_set_has(const KeyPositions *set, size_t position)
{
    FOR_EACH (member, set)
        if (*member == position)
            return true;
    return false;
}

/* Makes the tree one of the step's keys, if it is not yet, and gives that key's column. */
typedef struct KeyBinder {
    Status (*bind)(void *context, const AstExpr *tree, ColumnId *key);
    void *context;
} KeyBinder;

/* Gives the step the keys of a GROUP BY and, if there is more than one, its sets. */
MUST_CHECK Status bind_grouping_sets(Binder *binder, KeyBinder keys, const AstExprList *items,
                                     PlanNode *node);

/* GROUPING and GROUPING_ID. */
bool is_grouping_call(const AstExpr *tree);
MUST_CHECK Status bind_grouping_call(Binder *binder, Scope *scope, const AstExpr *tree,
                                     const Expr **out);

/* In expansion.c. Replaces *node if it is an aggregate step with sets. */
void expand_grouping_sets(Binder *binder, PlanNode *node);
