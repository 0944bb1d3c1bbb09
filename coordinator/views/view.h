/* view.h: for the files that define system views. Each has a family of rows, which views.c lists.
 * A view's rows are made when a statement that reads it is bound, on the session's thread. */
#pragma once
#include "coordinator/session/session_state.h"

typedef struct ViewColumn {
    const char *name;
    TypeId type;
} ViewColumn;

/* Takes a view's values, row by row and in the order of its columns. */
typedef struct RowWriter {
    Arena *arena;
    LIST(Value) values;
} RowWriter;

typedef struct SystemView {
    const char *name; /* in lower case */
    const ViewColumn *columns;
    size_t column_count;
    Status (*scan)(Session *session, RowWriter *writer, Error *err);
} SystemView;

typedef struct ViewFamily {
    const SystemView *rows;
    size_t count;
} ViewFamily;

void put_null(RowWriter *writer);
/* For every exact class: integers, BOOLEAN, DATE and TIMESTAMP. */
void put_exact(RowWriter *writer, Int128 exact);
void put_real(RowWriter *writer, double real);
void put_text(RowWriter *writer, const char *text); /* NULL gives NULL */
