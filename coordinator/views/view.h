/* view.h: for the files that define system views. Each has a family of rows, which views.c lists.
 * A view's rows are made when a statement that reads it is bound, on the session's thread. */
#pragma once
#include "coordinator/session/session_state.h"

typedef struct ViewColumn {
    const char *name;
    TypeId type;
} ViewColumn;

/* From this value on, rows belong to that instance. */
typedef struct InstanceMark {
    size_t first_value;
    uint32_t inst_id;
} InstanceMark;

/* Takes a view's values, row by row and in the order of its columns. */
typedef struct RowWriter {
    Arena *arena;
    LIST(Value) values;
    bool shows_instances; /* the view is read under its GV$ name */
    LIST(InstanceMark) marks;
} RowWriter;

typedef struct SystemView {
    const char *name; /* in lower case */
    const ViewColumn *columns;
    size_t column_count;
    Status (*scan)(Session *session, RowWriter *writer, Error *err);
    const char *summary; /* for DICTIONARY, and so the manual */
} SystemView;

typedef struct ViewFamily {
    const SystemView *rows;
    size_t count;
} ViewFamily;

void put_null(RowWriter *writer);
/* For every exact class: integers, BOOLEAN, DATE and TIMESTAMP. */
void put_exact(RowWriter *writer, Int128 exact);
void put_real(RowWriter *writer, double real);
void put_text(RowWriter *writer, const char *text);                /* NULL gives NULL */
void put_exact_if(RowWriter *writer, bool is_known, Int128 exact); /* else NULL */
/* Without its schema. A name that needed quotes for its capitals is left as it is. NULL gives NULL.
 */
void put_name(RowWriter *writer, const char *name);
/* Fills the rest of the row. */
void put_nulls_to_end(RowWriter *writer, size_t column_count);

/* Between rows: sets the INST_ID of those that follow. It starts as the coordinator's. */
void rows_belong_to(RowWriter *writer, uint32_t inst_id);
