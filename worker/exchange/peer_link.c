#include "worker/exchange/peer_link.h"

#include "proto/control.h"

void link_count(const PeerLink *link, TrafficCounter counter, uint64_t amount)
{
    atomic_fetch_add_explicit(&link->traffic->counters[counter], amount, memory_order_relaxed);
}

void link_send(const PeerLink *link, uint32_t rank, Message *message)
{
    const bool has_rows = message->header.kind == MESSAGE_ROWS;
    link_count(link, has_rows ? TRAFFIC_ROW_MESSAGES : TRAFFIC_CONTROL_MESSAGES, 1);
    link_count(link, has_rows ? TRAFFIC_ROW_BYTES : TRAFFIC_CONTROL_BYTES,
               sizeof(MessageHeader) + message->length);
    link->send(link->context, rank, message);
}

void link_count_buffered(const PeerLink *link, int64_t bytes)
{
    const int64_t buffered = atomic_fetch_add(&link->traffic->buffered_bytes, bytes) + bytes;
    _Atomic uint64_t *peak = &link->traffic->counters[TRAFFIC_PEAK_BUFFER_BYTES];
    uint64_t seen = atomic_load(peak);
    while ((int64_t)seen < buffered &&
           !atomic_compare_exchange_weak(peak, &seen, (uint64_t)buffered))
        continue;
}
