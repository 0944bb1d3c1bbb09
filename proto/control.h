/* control.h: the kinds of message, and the bodies of those that are neither plans nor rows.
 *
 * The coordinator numbers statements from 1, and sends each rank its STARTs in that order. A
 * statement is over when every rank that got START has answered REPORT, which it does exactly once,
 * after its last thread has left. On a failure the coordinator sends the others CANCEL, and still
 * waits for their reports. Losing a rank that got START is such a failure. */
#pragma once
#include "proto/statistics.h"
#include "proto/transport/message.h"

enum { COORDINATOR_RANK = 0 };

typedef enum {
    /* Coordinator to worker. */
    MESSAGE_HELLO,     /* answered by NODE_INFO, under the same id */
    MESSAGE_ASK_STATE, /* answered by NODE_STATE, likewise */
    MESSAGE_FIND_FILE, /* a terminated path; answered by FILE_FOUND, likewise */
    MESSAGE_USE_DATABASE,
    MESSAGE_FORGET_FILES,
    MESSAGE_CONFIGURE,
    MESSAGE_SHUT_DOWN,
    MESSAGE_START, /* a plan */
    MESSAGE_PLAN,  /* for a START that is empty; workers pass it on (plan_relay.h) */
    MESSAGE_CANCEL,
    MESSAGE_RESULT_CREDIT, /* for `amount` more RESULTs */
    /* Worker to coordinator. */
    MESSAGE_NODE_INFO,
    MESSAGE_NODE_STATE,
    MESSAGE_FILE_FOUND, /* `amount` is 0, or an errno */
    MESSAGE_NODE_LOST,  /* made by the coordinator, in the name of the rank */
    MESSAGE_RESULT,     /* a batch */
    MESSAGE_REPORT,
    /* Worker to worker; `subject` is a table queue. */
    MESSAGE_ROWS,   /* a batch; `amount` is flags */
    MESSAGE_END,    /* the sender has no more rows */
    MESSAGE_CREDIT, /* for `amount` more ROWS */
    MESSAGE_STOP,   /* the sender wants no more rows */
    /* Worker to worker; `subject` is a plan node, and `amount` the sender's place among its
       workers. */
    MESSAGE_GATHER
} MessageKind;

/* The RESULTs that may be sent before any credit comes back. */
enum { RESULT_WINDOW = 16 };

/* With the port and the urgency that suit the kind. */
MessageHeader control_header(MessageKind kind, uint32_t source, uint64_t statement_id);

typedef struct NodeInfo {
    const char *host_name;
    uint32_t pid;
    uint32_t cpus; /* 0 on a rank that has no servers */
} NodeInfo;

typedef struct DatabaseInfo {
    const char *directory;
    const char *temp_directory; /* empty: each node chooses its own */
    bool is_durable;
} DatabaseInfo;

typedef struct FileIds {
    const uint64_t *ids;
    size_t count;
} FileIds;

typedef struct PoolLimits {
    uint32_t min_servers, max_servers;
    uint64_t idle_ns; /* after which a server above the minimum retires */
} PoolLimits;

typedef struct NodeOrders {
    PoolLimits pool;
    bool is_drained; /* it is home to no extent */
} NodeOrders;

typedef struct Report {
    const Error *failure;     /* NULL if the node succeeded, or only followed a CANCEL */
    RunStatistics statistics; /* without `traffic` */
    NodeTraffic traffic;
} Report;

/* What is decoded lives in the arena. */
RETURNS_NONNULL Message *node_info_encode(MessageHeader header, const NodeInfo *info);
MUST_CHECK Status node_info_decode(Arena *arena, const Message *message, NodeInfo *out, Error *err);

RETURNS_NONNULL Message *database_info_encode(MessageHeader header, const DatabaseInfo *info);
MUST_CHECK Status database_info_decode(Arena *arena, const Message *message, DatabaseInfo *out,
                                       Error *err);

RETURNS_NONNULL Message *file_ids_encode(MessageHeader header, FileIds files);
MUST_CHECK Status file_ids_decode(Arena *arena, const Message *message, FileIds *out, Error *err);

RETURNS_NONNULL Message *node_orders_encode(MessageHeader header, const NodeOrders *orders);
MUST_CHECK Status node_orders_decode(Arena *arena, const Message *message, NodeOrders *out,
                                     Error *err);

RETURNS_NONNULL Message *report_encode(MessageHeader header, const Report *report);
MUST_CHECK Status report_decode(Arena *arena, const Message *message, Report *out, Error *err);
