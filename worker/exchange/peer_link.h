/* peer_link.h: how one node's part of a statement reaches the other nodes and its own threads, and
 * counts what passes. Thread-safe. */
#pragma once
#include "proto/statistics.h"
#include "proto/transport/message.h"

typedef struct Traffic {
    _Atomic uint64_t counters[TRAFFIC_COUNTER_COUNT];
    _Atomic int64_t buffered_bytes;
} Traffic;

typedef struct PeerLink {
    uint64_t statement_id;
    uint32_t rank; /* this node's */
    void (*send)(void *context, uint32_t rank, Message *message);
    void (*signal)(void *context);
    bool (*is_on_other_host)(void *context, uint32_t rank);
    void *context;
    Traffic *traffic;
} PeerLink;

/* Takes a reference to a message for another node. */
void link_send(const PeerLink *link, uint32_t rank, Message *message);
void link_count(const PeerLink *link, TrafficCounter counter, uint64_t amount);
/* Rows have come to wait in an outlet or an inbox, or, if `bytes` is negative, have left. */
void link_count_buffered(const PeerLink *link, int64_t bytes);
