/* select_list.h: a query's result columns, and the ways in which other clauses refer to them. */
#pragma once
#include "coordinator/bind/scope.h"

#define UNNAMED_COLUMN "?column?"

/* Has a tree or, if it comes from a *, a column. */
typedef struct SelectItem {
    const char *name;
    int32_t position;
    const AstExpr *tree;
    const NamedColumn *column;
    AstSelectItemList earlier; /* the items whose aliases its tree may use */
} SelectItem;
typedef LIST(SelectItem) SelectList;

/* Expands each * and names each item. */
MUST_CHECK Status select_list_expand(Binder *binder, const Scope *scope,
                                     const AstSelectItemList *items, SelectList *out);

MUST_CHECK Status select_item_bind(Binder *binder, Scope *scope, const SelectItem *item,
                                   const Expr **out);

/* The item that the tree stands for by its number or its bare name, or NULL. */
MUST_CHECK Status select_list_find(Binder *binder, Scope *scope, const SelectList *list,
                                   const AstExpr *tree, const SelectItem **out);
