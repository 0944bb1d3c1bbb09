/* plan_nodes.h: a plan's nodes as a flat list, for passes that do not care about the tree. */
#pragma once
#include "proto/plan.h"

/* Shared subplans first; parents before their inputs, and those in the order that they run. */
PlanNodeList plan_nodes(const Plan *plan);

/* Whether hints know the table that the node scans or loads by `name`: its alias, if it has one. */
bool plan_node_is_named(const PlanNode *node, const char *name);

/* Whether the subtree scans that table, with no join on the way. */
bool plan_leads_to_table(const PlanNode *node, const char *name);

/* The first step of that kind on the way down from the root, by first inputs. There must be one. */
RETURNS_NONNULL const PlanNode *plan_find_step(const Plan *plan, PlanKind kind);
