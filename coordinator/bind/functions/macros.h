/* macros.h: the built-in functions that stand for other expressions. */
#pragma once
#include "coordinator/bind/binder.h"

typedef Status Expansion(Binder *binder, const ExprList *arguments, int32_t position,
                         const Expr **out);

typedef struct Macro {
    const char *name;
    size_t min_arguments, max_arguments;
    Expansion *expand;
    const char *family, *parameters, *summary; /* absent if only the grammar calls it */
} Macro;

/* Whether the user has spelt a name that starts with $. Such functions trust their arguments. */
bool quotes_internal_name(const AstExpr *call);
/* The macro that takes this call, or NULL. */
const Macro *find_macro(const AstExpr *call);
/* Whether an argument is computed only for rows in which those before it are NULL. */
bool macro_is_lazy(const Macro *macro);
