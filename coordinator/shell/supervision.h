/* supervision.h: the connection between rank 0 and its supervisor (supervisor.h).
 *
 * It is a Unix socket without a file, named in the environment, and each end requires the other to
 * have its own user id. The supervisor sends its standard streams, so that no launcher relays them.
 * Rank 0 sends its exit status, and hangs up by ending. */
#pragma once
#include "coordinator/shell/options.h"

#include <sys/types.h>

typedef struct JobEnd {
    ExitStatus status;
    bool is_forced; /* the launcher has ended the job */
} JobEnd;

/* Also names the socket in the environment. */
MUST_CHECK Status supervision_listen(int *listener, Error *err);
/* Gives the connection, or -1 for a caller that is turned away. A terminal's input is left to the
 * launcher unless `lends_terminal`, which makes rank 0 the terminal's foreground process group. */
int supervision_accept(int listener, bool lends_terminal, pid_t *coordinator);
/* False when the coordinator has ended. */
bool supervision_read_end(int connection, JobEnd *out);

/* For rank 0. Without a supervisor they do nothing. */
MUST_CHECK Status supervision_join(Error *err);
/* Returns the status that the process should exit with. Once the supervisor has the true one, that
 * is 0 under mpirun, which would add its own account of a failed statement. */
ExitStatus supervision_report(ExitStatus status);
/* Whether standard input is the launcher's pipe from the supervisor's terminal. */
bool supervision_relays_terminal(void);
/* The supervisor's, by which its user's shell knows the job; 0 if there is none. */
pid_t supervision_process_group(void);
