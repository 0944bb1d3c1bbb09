/* target.h: the table that an UPDATE, DELETE or MERGE changes, and the step that changes it. */
#pragma once
#include "coordinator/bind/scope.h"

typedef struct Target {
    const Table *table;
    AstTable *tree;          /* names it in a FROM clause, past any WITH query of that name */
    Scope with;              /* the statement's outermost scope */
    NamedColumnList columns; /* as they are before the statement */
} Target;

/* Finds the table and binds the WITH clause. The caller then binds a FROM clause that begins with
 * target->tree, and gives the result to target_attach. */
MUST_CHECK Status target_open(Binder *binder, const AstStatement *tree, Target *target,
                              BoundStatement *out);
void target_attach(Target *target, const Relation *from);
/* In place of those two, for a change that no statement spells out. Gives all the table's rows. */
Relation target_scan(Binder *binder, const Table *table, BoundKind kind, Target *target,
                     BoundStatement *out);

/* What each row of `node` asks for. A part that the statement lacks is NULL or empty. */
typedef struct RequestedChanges {
    ChangeVerb verb;
    PlanNode *node;
    const Expr *deletes, *updates; /* conditions that never both hold; with neither, it inserts */
    bool inserts;
    /* For each column, what an update gives it, or NULL if it is kept. */
    const Expr **updated;
    /* For each column, what an insert gives it. */
    const Expr **inserted;
} RequestedChanges;

/* Sets the plan's root. */
MUST_CHECK Status target_change(Binder *binder, const Target *target, RequestedChanges changes);
