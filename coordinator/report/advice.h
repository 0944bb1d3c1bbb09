/* advice.h: what held a statement back, in plain words. Each kind is a row of advice_rules.c. */
#pragma once
#include "coordinator/report/profile.h"

#define WHOLE_STATEMENT SIZE_MAX

typedef struct Advice {
    const char *title;
    size_t line_id;               /* in the profile's table, or WHOLE_STATEMENT */
    const char *finding, *remedy; /* sentences */
} Advice;
typedef LIST(Advice) AdviceList;

/* In the profile's arena. It is empty for a healthy statement. */
AdviceList advice_for(const Profile *profile);
/* Appends a section with its heading, unless there is no advice. */
void advice_format(const Profile *profile, NameList *out);

/* That section for EXPLAIN ANALYZE, whose plan the session has just run. In the plan's arena. */
NameList advice_for_explain(const Session *session, const ExplainRequest *request);
