/* text_report.h: the SQL monitor report for a terminal. */
#pragma once
#include "coordinator/report/profile.h"

/* Appends its lines, in the profile's arena. They have no control characters. */
void text_report(const Profile *profile, NameList *out);
