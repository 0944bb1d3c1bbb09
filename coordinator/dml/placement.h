/* placement.h: on which workers a parallel UPDATE, DELETE or MERGE changes its rows. */
#pragma once
#include "coordinator/px/fragment.h"

/* Takes the input of a PLAN_LOAD that has a `change`, and adds any table queue that it needs. */
Fragment change_place_input(Plan *plan, ChangeNode *change, Fragment input);
/* Sets is_in_scan_order, once the plan is final. */
void change_note_order(const PlanNode *load);
