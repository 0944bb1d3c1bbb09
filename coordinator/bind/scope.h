/* scope.h: the names that an expression or a FROM clause can see. */
#pragma once
#include "coordinator/bind/binding.h"

typedef struct Grouping Grouping;
typedef struct Scope Scope;
typedef struct WorkingTable WorkingTable;
typedef struct Windows Windows;

/* A query of a WITH clause. Each reference gets its own copy of `relation`. */
typedef struct CommonTable {
    const char *name;
    Relation relation;
    WorkingTable *working; /* set within the step of a recursive one */
} CommonTable;

/* Within a CASE, what a row has passed to get here. */
typedef struct Branch {
    const ExprList *parts; /* the conditions and results before this place */
    const struct Branch *outer;
} Branch;

struct Scope {
    Scope *parent;
    NamedColumnList columns;
    LIST(const NamedColumn *) by_name; /* may order the first columns, for a quicker search */
    LIST(CommonTable) common_tables;
    /* A name that no column has may be the alias of one of these. May be NULL. */
    const AstSelectItemList *aliases;
    const Expr **alias_values; /* by item, once bound; good wherever `windows` is set */
    bool are_aliases_last;     /* even an outer query's column goes before them */
    const Branch *branch;      /* may be NULL */
    /* Set above a GROUP BY, where columns must be keys and aggregates are allowed. */
    Grouping *grouping;
    struct Lockstep *series; /* set where an expression is computed after series repeat the rows */
    Windows *windows;        /* set where window functions are allowed */
    const char *clause;      /* names the place for errors, such as "WHERE" */
    /* Set where the place allows aggregates, even if this query is not known to be grouped. */
    const AstSelect *aggregable;
    Rows *rows;
    Rows *other_rows; /* in an outer join's ON, the other side */
};

/* An unquoted name matches in any case. */
bool name_matches(const AstName *name, const char *text);
/* `table` is an alias or a stored name. A qualifier without a schema matches in any. */
bool qualifier_matches(const AstName *qualifier, const char *table);

/* Where a name leads. A name that is spelled exactly goes before one that differs in case. */
typedef struct Lookup {
    const NamedColumn *column; /* the first match, or NULL */
    size_t match_count;
} Lookup;

Lookup columns_find(const NamedColumnList *columns, const AstName *qualifier, const AstName *name);
bool columns_have_table(const NamedColumnList *columns, const AstName *table);

/* Worth calling before many lookups. Columns may be appended afterwards. */
void scope_index_columns(Arena *arena, Scope *scope);
/* As columns_find, among the scope's own columns. */
Lookup scope_find_own(const Scope *scope, const AstName *qualifier, const AstName *name);

/* The innermost scope that has the column or its qualifier, or NULL. */
Scope *scope_find_column(Scope *scope, const AstExpr *reference, Lookup *out);
const AstSelectItem *scope_find_alias(const Scope *scope, const AstExpr *reference);
const CommonTable *scope_find_common_table(const Scope *scope, const AstName *name);

/* Whether both are written alike, but for how they name the same columns. */
bool trees_equal(Scope *scope, const AstExpr *left, const AstExpr *right);

/* Renames the relation and its first columns. Hides the columns that USING has merged. */
MUST_CHECK Status apply_alias(Binder *binder, const AstAlias *alias, Relation *relation);
