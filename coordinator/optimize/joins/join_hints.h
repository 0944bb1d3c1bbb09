/* join_hints.h: the hints about join order, method and filters. Each marks the hints it follows. */
#pragma once
#include "coordinator/optimize/joins/join_tree.h"

/* Joins the relations that LEADING or ORDERED puts first, each onto the result so far, which is the
 * build side where the kind of join allows. Their trees are replaced by that one and NULLs. */
void join_hints_lead(const JoinGraph *graph, const JoinTree **trees);

/* USE_HASH, USE_MERGE and USE_NL, once the joins have their keys. */
PlanNode *join_hints_choose_methods(Optimizer *optimizer, PlanNode *node);

/* Whether a hint of this name is about the table that the node reads, through steps with one
 * input. */
bool join_hints_ask(const Optimizer *optimizer, const char *hint_name, const PlanNode *node);
