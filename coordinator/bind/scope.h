/* scope.h: the names that an expression or a FROM clause can see. */
#pragma once
#include "coordinator/bind/binding.h"

typedef struct Grouping Grouping;
typedef struct Scope Scope;

/* A query of a WITH clause. Each reference gets its own copy of `relation`. */
typedef struct CommonTable {
    const char *name;
    Relation relation;
} CommonTable;

struct Scope {
    Scope *parent;
    NamedColumnList columns;
    LIST(CommonTable) common_tables;
    /* A name that no column has may be the alias of one of these. May be NULL. */
    const AstSelectItemList *aliases;
    /* Set above a GROUP BY, where columns must be keys and aggregates are allowed. */
    Grouping *grouping;
    const char *clause; /* names the place for errors, such as "WHERE" */
    bool may_aggregate; /* the place allows aggregates, even if the query is not grouped */
    Rows *rows;
    Rows *other_rows; /* in an outer join's ON, the other side */
};

/* An unquoted name matches in any case. */
bool name_matches(const AstName *name, const char *text);

/* Where a name leads. A name that is spelled exactly goes before one that differs in case. */
typedef struct Lookup {
    const NamedColumn *column; /* the first match, or NULL */
    size_t match_count;
} Lookup;

Lookup columns_find(const NamedColumnList *columns, const AstName *qualifier, const AstName *name);
bool columns_have_table(const NamedColumnList *columns, const AstName *table);

/* The innermost scope that has the column or its qualifier, or NULL. */
Scope *scope_find_column(Scope *scope, const AstExpr *reference, Lookup *out);
const AstExpr *scope_find_alias(const Scope *scope, const AstExpr *reference);
const CommonTable *scope_find_common_table(const Scope *scope, const AstName *name);

/* Whether both are written alike, but for how they name the same columns. */
bool trees_equal(Scope *scope, const AstExpr *left, const AstExpr *right);

/* Renames the relation and its first columns. Hides the columns that USING has merged. */
MUST_CHECK Status apply_alias(Binder *binder, const AstAlias *alias, Relation *relation);
