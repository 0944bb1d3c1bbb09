/* caching.h: tells the workers what they need to decide whether to cache a plan's tables. */
#pragma once
#include "coordinator/settings.h"
#include "proto/plan.h"

/* For a plan that has been parallelized. */
void caching_prepare(Plan *plan, const Settings *settings);
