/* dfo.h: the last step of planning, once the DFOs are known. */
#pragma once
#include "proto/plan.h"

/* Gives each DFO a team, numbers the table queues and the nodes, and removes the uses of filters
 * that would not reach them. A plan without workers runs on the coordinator. */
void dfo_finish_plan(Plan *plan);
