/* time_limit.h: ends a process that stays in a call which cannot be interrupted. MPI's start and
 * end are such calls: they wait for ever for a rank that has died. It uses SIGALRM. */
#pragma once

/* `last_words` go to standard error, and must last until the limit is cleared. */
void time_limit_set(unsigned seconds, const char *last_words, int exit_status);
void time_limit_clear(void);
