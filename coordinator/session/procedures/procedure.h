/* procedure.h: statements without a plan, as rows of a registry. The grammar turns each into a name
 * and arguments: `CALL dbms_stats.gather_table_stats(NULL, 't')` plainly, and
 * `ALTER SYSTEM DRAIN NODE 2` into "drain node" with the argument "2". */
#pragma once
#include "coordinator/session/session_state.h"

enum { PROCEDURE_MAX_PARAMETERS = 12 };

typedef struct ProcedureCall {
    Session *session;
    Arena *arena; /* the statement's */
    /* By parameter, as text; NULL for one that is absent or NULL. A list is joined by commas. */
    const char *arguments[PROCEDURE_MAX_PARAMETERS];
    bool is_given[PROCEDURE_MAX_PARAMETERS]; /* even as NULL */
    const ResultSink *sink;
    CommandTag *tag; /* already the procedure's */
} ProcedureCall;

typedef struct Procedure {
    const char *name; /* in lower case */
    const char *tag;
    Status (*run)(ProcedureCall *call, Error *err);
    const char *parameters[PROCEDURE_MAX_PARAMETERS]; /* their names, for `name => value` */
    size_t required_count;
    bool controls_transaction; /* runs in a failed one too, and may find none begun */
    ResultColumns columns;     /* of the rows that it gives the sink, if any */
} Procedure;

typedef struct ProcedureFamily {
    const Procedure *rows;
    size_t count;
} ProcedureFamily;

/* Finds the procedure that the statement names, and puts its arguments in their places. */
MUST_CHECK Status procedure_resolve(const AstStatement *tree, const Procedure **out,
                                    ProcedureCall *call, Error *err);

/* An argument that may not be NULL. */
MUST_CHECK Status procedure_argument(const ProcedureCall *call, size_t place, const char **out,
                                     Error *err);

/* A BOOLEAN one. NULL is false. */
MUST_CHECK Status procedure_flag(const ProcedureCall *call, size_t place, bool *out, Error *err);
/* The table that two arguments name, as owned_table_name reads them. */
MUST_CHECK Status procedure_find_table(const ProcedureCall *call, const char *owner,
                                       const char *name, const Table **out, Error *err);

/* The second half of procedure_resolve. An argument that is not given keeps what the call has for
 * it. */
MUST_CHECK Status procedure_place_arguments(const Procedure *procedure, const AstStatement *tree,
                                            ProcedureCall *call, Error *err);

/* Gives the sink a whole result of one text column. */
MUST_CHECK Status result_give_texts(const ResultSink *sink, Arena *arena, ResultColumns columns,
                                    const NameList *texts, Error *err);
