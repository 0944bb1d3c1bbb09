/* node_state.h: what a node is doing at one moment, as it answers MESSAGE_ASK_STATE. */
#pragma once
#include "common/tally.h"
#include "proto/statistics.h"
#include "proto/transport/message.h"

typedef struct ServerStatus {
    uint32_t process;   /* 3 for P003 */
    uint32_t thread_id; /* the kernel's; 0 until the thread first runs */
    bool is_in_use;
} ServerStatus;

typedef struct PoolSnapshot {
    LIST(ServerStatus) servers; /* those that are started, by number */
    uint64_t started, shut_down;
    uint64_t in_use, high_water;
    uint64_t sessions; /* times that a server was lent to a statement */
    WaitCounter idle;  /* of servers between statements */
} PoolSnapshot;

typedef struct NodeState {
    uint32_t rank, pid;
    PoolSnapshot pool;
    Tally memory_chunks, buffers;
    ServerStatisticsList running; /* the threads of statements that have not ended there */
    CacheStatisticsList cache;
} NodeState;
typedef LIST(NodeState) NodeStateList;

RETURNS_NONNULL Message *node_state_encode(MessageHeader header, const NodeState *state);
/* *out lives in the arena. */
MUST_CHECK Status node_state_decode(Arena *arena, const Message *message, NodeState *out,
                                    Error *err);
