/* execution.h: the operators of one statement on one node. */
#pragma once
#include "proto/statistics.h"
#include "worker/operator.h"

RETURNS_NONNULL Execution *execution_create(Statement *statement);
/* Called once by each thread of each team on this node, with `statement`, `team`, `index` and
 * `process` set and the rest zero. The caller destroys server->arena after the execution. */
MUST_CHECK Status execution_serve(Execution *execution, Server *server, Error *err);
/* By node id, once every server has left. */
StepStatistics execution_statistics(const Execution *execution, uint32_t node_id);
/* As an entry of ServerStatistics.progress, at any time. */
StepProgress execution_progress(const Execution *execution, const Server *server, uint32_t node_id,
                                uint64_t arrived_ns);
void execution_destroy(Execution *execution);

/* For operators. */
RETURNS_NONNULL Operator *execution_shared_result(const Execution *execution, uint32_t index);
typedef struct KeyFilter KeyFilter;
RETURNS_NONNULL KeyFilter *execution_filter(const Execution *execution, uint32_t filter_id);
/* Runs new operators for the subtree of `model`, on the team's first server alone. Their rows go to
 * model's parent, and their counts to the subtree. It must have no table queue or join filter. */
MUST_CHECK Status execution_run_afresh(Operator *model, Server *server, Error *err);
/* Runs a source as a sample, on the workers of `user` and on the team's first server alone. Its
 * rows go to the `consume` of an operator with that state. The source must use no join filter. */
MUST_CHECK Status execution_run_sample(const Operator *user, const PlanNode *source,
                                       const OperatorOps *sink_ops, void *sink_state,
                                       Server *server, Error *err);
/* `method` is a literal. Any server may call it. */
void operator_note_method(Operator *op, const char *method);
