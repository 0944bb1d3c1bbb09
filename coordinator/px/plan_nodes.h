/* plan_nodes.h: a plan's nodes as a flat list, for passes that do not care about the tree. */
#pragma once
#include "proto/plan.h"

/* Shared subplans first; parents before their inputs, and those in the order that they run. */
PlanNodeList plan_nodes(const Plan *plan);

/* Whether hints know the table that the node scans or loads by `name`: its alias, if it has one. */
bool plan_node_is_named(const PlanNode *node, const char *name);
