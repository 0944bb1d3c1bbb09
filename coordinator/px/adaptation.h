/* adaptation.h: lets the hash sends of a join depart from hashing at run time, as far as the kind
 * of join allows. Until a later step relies on where its rows are: see hashing_rely_on. */
#pragma once
#include "coordinator/px/directives.h"
#include "proto/plan.h"

/* Whether each worker may have a copy of that input's rows. Otherwise each would give its own copy
 * of a row that is emitted unmatched, or only once. */
bool join_may_copy_input(const JoinNode *join, size_t side);

typedef struct AdaptationRequest {
    PlanNode *sends[2];      /* by input; NULL for one that is already hashed */
    uint64_t broadcast_rows; /* up to which a broadcast is cheaper, or 0 to forbid it */
    bool is_hinted;
    const DirectiveList *directives;
} AdaptationRequest;

void adapt_join_sends(const Plan *plan, const JoinNode *join, const AdaptationRequest *request);
