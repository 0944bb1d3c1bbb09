/* operator.h: the run state of a plan node on one worker, shared by the servers that run it.
 *
 * Every server walks the whole plan, inputs first and build sides before probe sides, and works at
 * the nodes of its own team. Rows are pushed: a source emits a batch to its parent, which emits to
 * its own, up to a blocking step or a table queue. So operators are straight-line code:
 *
 *     produce:  operator_run_input(...)   rows arrive through `consume` meanwhile
 *               operator_barrier(...)     all this worker's servers have had their input
 *               operator_emit(...)        give what was held back
 *
 * A server that has to wait takes rows from the table queues above it in the walk. Their build
 * sides have ended, and they lead only further up, so the topmost wait always ends.
 *
 * Every server of a team must pass the same barriers and run every input, even after FLOW_DONE.
 * After a failure it just returns: the others' waits fail too. */
#pragma once
#include "common/vectors/vector.h"
#include "partitioning/granules.h"
#include "worker/server_meter.h"
#include "worker/statement.h"
#include "worker/step_clock.h"

#include <stdatomic.h>

typedef struct Execution Execution;
typedef struct Operator Operator;
typedef struct Inflow Inflow;

/* One thread's part in a statement. */
typedef struct Server {
    Statement *statement;
    TeamId team;
    size_t index;     /* within its team on this node */
    uint32_t process; /* as QueueStatistics names it */
    Arena arena;      /* lasts until the statement ends on this node */
    const Inflow *inflows;
    StepClock clock;
    ServerMeter meter;
} Server;

/* Progress, never failure: FLOW_DONE says that no more rows are wanted from anybody. */
typedef enum { FLOW_NEED_INPUT, FLOW_DONE } Flow;

/* Only `produce` is required. */
typedef struct OperatorOps {
    size_t state_bytes; /* zeroed, at op->state */
    size_t local_bytes; /* zeroed, per server, at operator_local */
    /* Once, before any server starts; only where the operator has a team. */
    void (*prepare)(Operator *op);
    /* Once per server: runs the inputs and emits that server's share of the rows. */
    Status (*produce)(Operator *op, Server *server, Error *err);
    /* Takes a batch of at least one row from the input that runs `turn`-th. The batch is valid
     * during the call. *flow comes as FLOW_NEED_INPUT. */
    Status (*consume)(Operator *op, Server *server, size_t turn, const Batch *batch, Flow *flow,
                      Error *err);
    /* Optional: takes the `count` rows of a batch that are marked, or all if `marks` is NULL, where
     * that beats being given their numbers. Such a step never answers FLOW_DONE. */
    Status (*consume_marked)(Operator *op, Server *server, const Batch *batch, const uint8_t *marks,
                             size_t count, bool *is_taken, Error *err);
    /* For the top of a DFO: whether its rows are wanted nowhere. */
    bool (*is_stopped)(const Operator *op);
    /* Once, if `prepare` was due, after all servers have left, however the statement ended. */
    void (*destroy)(Operator *op);
} OperatorOps;

typedef struct OperatorSlot OperatorSlot;

struct Operator {
    const OperatorOps *ops;
    const PlanNode *node;
    const Plan *plan;
    Execution *execution;
    Statement *statement;
    Arena *arena; /* for `prepare` */
    Operator *parent;
    size_t turn;       /* among the parent's inputs */
    Operator **inputs; /* in the order that they run */
    Placement placement;
    PlanWorker selector; /* the one worker of a single-server DFO, with that one server */
    size_t team_size;    /* servers that run it on this node; may be 0 */
    bool is_sample;      /* a source that reads only a little of its share, in one server */
    void *state;
    OperatorSlot *slots;
    atomic_size_t barrier_arrivals;
    atomic_bool is_refused; /* the parent has answered FLOW_DONE to some server */
    _Atomic(const char *) method;
    _Atomic uint64_t peak_bytes, spilled_bytes; /* of its work area, and to its spill files */
    _Atomic uint64_t empty_rows, bad_rows;      /* that a scan of CSV has left out */
};

/* The state of the team's server `index`. Another server's may be used between barriers. */
RETURNS_NONNULL void *operator_local(const Operator *op, size_t index);
/* This server's arena for the operator. It is reset before each `consume`; sources reset it. */
RETURNS_NONNULL Arena *operator_scratch(const Operator *op, const Server *server);
/* The workers that run the operator, this one among them. */
ScanReaders operator_workers(const Operator *op);

MUST_CHECK Status operator_run_input(Operator *op, Server *server, size_t turn, Error *err);
/* A `produce` that only runs every input in turn. */
MUST_CHECK Status operator_pass_through(Operator *op, Server *server, Error *err);

/* Gives the parent a batch whose columns are node->outputs. An empty one is skipped. *flow is
 * only ever changed to FLOW_DONE. */
MUST_CHECK Status operator_emit(Operator *op, Server *server, const Batch *batch, Flow *flow,
                                Error *err);

/* Offers the parent's `consume_marked` those columns of a batch. What it leaves must be emitted. */
MUST_CHECK Status operator_offer_marked(Operator *op, Server *server, const Batch *batch,
                                        const size_t *positions, const uint8_t *marks, size_t count,
                                        bool *is_taken, Error *err);

/* Whether a step above has all the rows that it wants. Whoever emits nothing is not told so. */
bool operator_is_unwanted(const Operator *op);
/* For a step that has no rows to show for a batch: as operator_emit of an empty one. */
MUST_CHECK Status operator_emit_nothing(const Operator *op, Flow *flow, Error *err);

/* Counts rows that leave the operator by another way than operator_emit. */
void operator_count_rows(Operator *op, const Server *server, size_t count);

/* For showing progress: from now on the server does work that it counts. `total` is what it adds
 * to the step's whole work, whichever server then does it. */
void operator_begin_work(Operator *op, const Server *server, uint64_t total);
void operator_count_work(Operator *op, const Server *server, uint64_t amount);
/* As operator_begin_work, for a total that every server of every worker knows. */
void operator_begin_common_work(Operator *op, const Server *server, uint64_t total);
/* What its only input has given this server. */
uint64_t operator_rows_taken(const Operator *op, const Server *server);

/* Raises op->peak_bytes. */
void operator_note_memory(Operator *op, uint64_t bytes);

/* Where each of node->outputs stands in `layout`, for operator_emit_from. */
RETURNS_NONNULL const size_t *operator_output_positions(const Operator *op,
                                                        const ColumnList *layout);
/* Where each of `columns` stands in `layout`, which has them all. */
RETURNS_NONNULL const size_t *column_positions(Arena *arena, const ColumnList *columns,
                                               const ColumnList *layout);
/* Emits those columns of a batch of any size, in slices of the plan's batch size, until done. */
MUST_CHECK Status operator_emit_from(Operator *op, Server *server, const Batch *batch,
                                     const size_t *positions, Flow *flow, Error *err);

/* Returns when every server of the team on this node has called it as often. */
MUST_CHECK Status operator_barrier(Operator *op, Server *server, Error *err);

/* Waits for a condition that statement_signal announces, working on the inflows meanwhile. The time
 * spent asleep is charged to `event`. */
typedef bool WaitCondition(void *context);
MUST_CHECK Status server_wait(Server *server, WaitEvent event, WaitCondition *is_met, void *context,
                              Error *err);

/* A table queue above the server's place in the walk. A receive links one into server->inflows
 * while it runs its input. */
struct Inflow {
    /* Emits one batch if one is waiting, and says whether it did. Never waits for one. */
    Status (*take)(Operator *op, Server *server, bool *took, Error *err);
    Operator *op;
    const Inflow *above;
};
