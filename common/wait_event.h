/* wait_event.h: the things that a session or a server waits for, and counters of those waits. */
#pragma once
#include "common/compiler.h"

/* Each is an enumerator, a name and a class. */
#define WAIT_EVENTS(EVENT)                                                 \
    EVENT(WAIT_SEND_BLOCKED, "PX Deq Credit: send blkd", "Other")          \
    EVENT(WAIT_NEED_BUFFER, "PX Deq Credit: need buffer", "Idle")          \
    EVENT(WAIT_TABLE_QUEUE, "PX Deq: Table Q Normal", "Idle")              \
    EVENT(WAIT_EXECUTE_REPLY, "PX Deq: Execute Reply", "Idle")             \
    EVENT(WAIT_EXECUTION_MESSAGE, "PX Deq: Execution Msg", "Idle")         \
    EVENT(WAIT_JOIN_ACK, "PX Deq: Join ACK", "Idle")                       \
    EVENT(WAIT_PARSE_REPLY, "PX Deq: Parse Reply", "Idle")                 \
    EVENT(WAIT_SIGNAL_ACK, "PX Deq: Signal ACK", "Other")                  \
    EVENT(WAIT_MESSAGE_FRAGMENT, "PX Deq: Msg Fragment", "Idle")           \
    EVENT(WAIT_SAMPLE, "PX Deq: Table Q Sample", "Idle")                   \
    EVENT(WAIT_RANGE_KEYS, "PX Deq: Table Q Get Keys", "Other")            \
    EVENT(WAIT_QUEUE_LINK, "PX Deq: Table Q qref", "Other")                \
    EVENT(WAIT_QUEUE_LATCH, "PX qref latch", "Other")                      \
    EVENT(WAIT_IDLE_SERVER, "PX Idle Wait", "Idle")                        \
    EVENT(WAIT_QUEUE_HEAD, "PX Queuing: statement queue", "Scheduler")     \
    EVENT(WAIT_QUEUE_BEHIND, "enq: JX - SQL statement queue", "Scheduler") \
    EVENT(WAIT_TEMP_READ, "direct path read temp", "User I/O")             \
    EVENT(WAIT_TEMP_WRITE, "direct path write temp", "User I/O")           \
    EVENT(WAIT_CLIENT, "SQL*Net message from client", "Idle")

#define WAIT_ENUMERATOR(enumerator, name, wait_class) enumerator,
typedef enum {
    WAIT_EVENTS(WAIT_ENUMERATOR) WAIT_EVENT_COUNT,
    WAIT_NONE = WAIT_EVENT_COUNT
} WaitEvent;
#undef WAIT_ENUMERATOR

const char *wait_event_name(WaitEvent event);
const char *wait_event_class(WaitEvent event);

typedef struct WaitCounter {
    uint64_t waits, time_ns, longest_ns;
} WaitCounter;

typedef struct WaitProfile {
    WaitCounter events[WAIT_EVENT_COUNT];
} WaitProfile;

void wait_counter_add(WaitCounter *total, WaitCounter part);
void wait_counter_charge(WaitCounter *counter, uint64_t time_ns);
void wait_profile_add(WaitProfile *total, const WaitProfile *part);
