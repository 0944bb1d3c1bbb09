/* lateral.h: items of FROM that refer to those on their left. */
#pragma once
#include "coordinator/bind/scope.h"

/* As bind_table. The columns of `left` are in scope if the item is LATERAL or a function. */
MUST_CHECK Status bind_table_beside(Binder *binder, Scope *parent, const Relation *left,
                                    const AstTable *tree, Relation *out);

bool depends_on(Binder *binder, const Relation *right, const Relation *left, const AstTable *tree);

/* Pairs each row of `left` with the rows that `right` has for it. May rename right's columns. */
MUST_CHECK Status join_lateral(Binder *binder, const Relation *left, Relation *right,
                               int32_t position, PlanNode **out);

/* Frees `right` of its references: its rows for a row of `left` are those that meet *conditions. */
MUST_CHECK Status free_lateral(Binder *binder, const Relation *left, Relation *right,
                               int32_t position, ExprList *conditions);
