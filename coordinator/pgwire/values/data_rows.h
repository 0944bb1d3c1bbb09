/* data_rows.h: results as RowDescription and DataRow messages. */
#pragma once
#include "coordinator/pgwire/message.h"
#include "coordinator/pgwire/values/pg_values.h"
#include "coordinator/result.h"

/* The most that a message can count. */
enum { ROW_MAX_COLUMNS = INT16_MAX };

/* What a client is told that it will get. */
typedef struct RowShape {
    ResultColumns columns;     /* none for a statement without a result */
    const WireFormat *formats; /* by column; NULL if all are text */
    bool hides_modifiers;      /* because they depend on the values of parameters */
} RowShape;

/* RowDescription, or NoData if there are no columns. */
void data_rows_describe(Buffer *out, const RowShape *shape);

/* Fails unless columns of these types can be sent in that shape. */
MUST_CHECK Status data_rows_check(const RowShape *shape, ResultColumns actual, Error *err);
/* For columns that have passed that check. */
MUST_CHECK Status data_rows_check_names(const RowShape *shape, ResultColumns actual, Error *err);
/* Adds a DataRow for each row of the batch, whose `types` passed data_rows_check. */
MUST_CHECK Status data_rows_add(Buffer *out, const RowShape *shape, const Type *types,
                                const Batch *batch, Error *err);

/* Fails unless rows that were encoded for `actual` have the OIDs of that shape. */
MUST_CHECK Status data_rows_check_exact(const RowShape *shape, ResultColumns actual, Error *err);
bool data_rows_have_same_formats(const RowShape *first, const RowShape *second);
/* Adds the DataRow whose body is `row` in the formats of `to`. A failure adds nothing. */
MUST_CHECK Status data_rows_convert(Buffer *out, const RowShape *from, const RowShape *to, Text row,
                                    Error *err);
