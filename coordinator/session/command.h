/* command.h: a plan on its way from binding to its end. A statement is one command, and may run
 * inner ones of its own making, each as:
 *
 *     command_begin_inner, command_prepare, command_query or command_load, and always command_end
 */
#pragma once
#include "coordinator/admission/admission.h"
#include "coordinator/bind/binder.h"
#include "coordinator/explain/explain.h"
#include "coordinator/session/copy/client_copy.h"
#include "storage/transactions/transaction.h"

typedef struct Cascade Cascade;
typedef struct Command Command;

/* Fills in command->bound. Planning changes a bound plan, so it is called for each attempt. */
typedef Status CommandBinder(Command *command, Error *err);

struct Command {
    Session *session;
    Arena *arena;
    CommandBinder *bind;
    void *context; /* for `bind` */
    /* NULL for an inner command, which neither queues nor shows in the monitor. */
    const Request *request;
    BoundStatement bound;
    const ResultSink *sink; /* NULL while rows are only counted */
    AdmissionTicket ticket;
    ParallelReport parallel;
    RunStatistics statistics;
    CopyUpload upload;
    FileRange files;
    bool has_dispatched;
    uint64_t row_count;
    uint64_t started_ns;
    int64_t started_at;               /* a TIMESTAMP */
    Cascade *cascade;                 /* the statement's edits that bear on foreign keys, or NULL */
    const OrdinalList *previewed_key; /* for its BindCatalog */
};

void command_begin(Command *command, Session *session, Arena *arena, const Request *request);
void command_begin_inner(Command *command, Session *session, Arena *arena, CommandBinder *bind,
                         void *context);
/* Gives back the servers, and deletes the files that the transaction has not taken. */
void command_end(Command *command);
/* Ends a statement's command and begins it again, with the same upload and starting time. */
void command_restart(Command *command);

BindCatalog command_catalog(const Command *command);

/* Optimizes and parallelizes the bound plan, if there is one. */
void command_plan(Command *command);
/* Waits for servers, and leaves a plan that suits those granted. `title` is the plan's first line.
 */
MUST_CHECK Status command_admit(Command *command, const char *title, Error *err);
/* For an inner command: binds, plans and admits. */
MUST_CHECK Status command_prepare(Command *command, Error *err);

ExplainRequest command_explain_request(const Command *command, const char *title);
ResultColumns command_result_columns(const Command *command);

MUST_CHECK Status command_dispatch(Command *command, ResultConsumer *consume, void *context,
                                   Error *err);
/* Runs the plan, and gives its rows to command->sink. */
MUST_CHECK Status command_query(Command *command, Error *err);
/* Runs a plan that has PLAN_LOADs, and appends their reports. */
MUST_CHECK Status command_load(Command *command, TextList *reports, Error *err);
/* Stages an edit of bound.table_name, brings its indexes up to date, checks its constraints, and
 * sets row_count. */
MUST_CHECK Status command_edit(Command *command, const TableEdit *edit, Error *err);
/* For an inner command: prepares it, loads, and completes the edit with the reports. */
MUST_CHECK Status command_load_and_edit(Command *command, TableEdit edit, Error *err);

typedef struct CustomPlan {
    CustomBinder *bind;
    void *context;
} CustomPlan;

/* The CommandBinder of a command whose context is a CustomPlan. */
MUST_CHECK Status command_bind_custom(Command *command, Error *err);

/* Runs a whole inner query. Both functions get the context. */
MUST_CHECK Status command_run_inner(Session *session, Arena *arena, CustomBinder *bind,
                                    ResultConsumer *consume, void *context, Error *err);
