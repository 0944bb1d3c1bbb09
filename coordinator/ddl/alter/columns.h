/* columns.h: adds, drops and converts columns. Only a conversion, or a default that differs from
 * row to row, writes any data. */
#pragma once
#include "coordinator/ddl/alter/alteration.h"

MUST_CHECK Status alter_add_column(Alteration *alteration, const AstColumnDefinition *tree);
/* The indexes and constraints that use the column go with it. */
MUST_CHECK Status alter_drop_column(Alteration *alteration, const AstName *name, bool cascades);
MUST_CHECK Status alter_column_type(Alteration *alteration, uint32_t ordinal,
                                    const AstColumnDefinition *tree);
