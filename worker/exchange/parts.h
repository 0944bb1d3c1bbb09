/* parts.h: bytes between the workers that run one operator, which are named by their places in
 * operator_workers(op). A worker takes each sender's parts in the order that they were sent. */
#pragma once
#include "proto/transport/message.h"
#include "worker/operator.h"

/* With an uninitialised body. */
RETURNS_NONNULL Message *part_create(const Operator *op, size_t length);
/* Takes the part. */
void part_send(const Operator *op, size_t worker, Message *part);
void part_send_bytes(const Operator *op, size_t worker, const void *bytes, size_t length);

/* The caller releases what these give. The first gives NULL if nothing has come. */
Message *part_take(const Operator *op, size_t worker);
MUST_CHECK Status part_await(Operator *op, Server *server, size_t worker, Message **out,
                             Error *err);

/* Releases a part that makes no sense as `what`, and fails. */
MUST_CHECK Status part_refuse(Message *part, const char *what, Error *err);
