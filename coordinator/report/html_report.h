/* html_report.h: the SQL monitor report as one page. The program only writes the figures, as JSON;
 * page.js draws them. */
#pragma once
#include "coordinator/report/profile.h"

/* The page of any number of executions, whose threads it adds. In the observation's arena. */
RETURNS_NONNULL char *html_report(const Observation *seen, const MonitoredList *executions);
