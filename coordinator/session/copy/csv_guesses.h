/* csv_guesses.h: makes sure that no result rests on a wrong guess about CSV files.
 *
 * A statement is first tried with the types of a sample, and its scans refuse any value that belies
 * them. After a failure that a guess could have caused, all servers survey the whole files, and the
 * statement starts again if that changes anything. So no row may reach the client while a scan
 * could still fail: a small result is held back, and for any other the survey comes first. */
#pragma once
#include "common/vectors/row_buffer.h"
#include "coordinator/session/command.h"

/* Of one attempt at a statement. Zeroed, it is ready; it must not be moved. */
typedef struct CsvGuesses {
    bool needs_survey; /* the attempt has failed for no other reason */
    /* Stands in for the client's sink. */
    ResultSink sink;
    const ResultSink *client;
    Arena *arena;
    ResultColumns columns;
    bool rows_may_precede_failure, is_released;
    RowBuffer *held;
} CsvGuesses;

/* For a command that has been planned. It fails if the guesses cannot be tried, and otherwise may
 * replace the command's sink. One that `cannot_restart` has output that is not held back. */
MUST_CHECK Status csv_guesses_guard(CsvGuesses *guesses, Command *command, bool cannot_restart,
                                    Error *err);
/* Frees the rows that it holds. */
void csv_guesses_destroy(CsvGuesses *guesses);

/* Whether a survey might prevent the failure. */
bool csv_guesses_may_be_at_fault(const Session *session, bool needs_survey, const Error *failure);
/* Surveys all the statement's files that are in doubt. No other command of it may be running. */
MUST_CHECK Status csv_guesses_settle(Session *session, Arena *arena, bool *has_changed, Error *err);
