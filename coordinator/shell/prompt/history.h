/* history.h: what has been entered at the prompt, kept in ~/.pxq_history for its owner alone. */
#pragma once
#include <histedit.h>

/* With what earlier jobs have left. End it with history_end. */
History *history_open(void);
/* Also adds it to the file at once, so that neither a killed job nor one beside it loses any. */
void history_remember(History *own, const char *entry);
