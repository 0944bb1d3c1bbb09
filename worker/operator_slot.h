/* operator_slot.h: what execution.c and operator.c keep for each server of an operator. */
#pragma once
#include "worker/operator.h"

struct OperatorSlot {
    void *local;
    Arena scratch;
    TimeAccount *model_time_ns; /* in a copy that is run afresh: where its time goes instead */
    /* Only the server writes these, but a view may read them while it runs. */
    TimeAccount time_ns;
    _Atomic uint64_t rows;
    _Atomic uint64_t work_done, work_total, began_ns, ended_ns;
    atomic_bool has_started;
    char padding[128]; /* keeps two servers' counters off one cache line */
};

static inline TimeAccount *slot_account(OperatorSlot *slot)
{
    return slot->model_time_ns != NULL ? slot->model_time_ns : &slot->time_ns;
}

/* Runs the operator if it is this server's, and otherwise whatever below it is. */
MUST_CHECK Status operator_run(Operator *op, Server *server, Error *err);
