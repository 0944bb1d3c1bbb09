/* key_filter.h: what a join or a top-N knows about the keys it wants, for the scans below it.
 * A join publishes its filter once, and scans wait for it. A top-N's is ready from the start, lets
 * everything through at first, and narrows while scans use it. */
#pragma once
#include "common/expressions/evaluator.h"
#include "worker/execution.h"
#include "worker/join/key_set.h"

struct KeyFilter {
    bool has_maker; /* set by the maker's `prepare`, if it runs on this node */
    atomic_bool is_ready;
    bool keeps_nulls;
    /* INT64_MIN and INT64_MAX stand for no bound. */
    _Atomic int64_t min, max;
    KeySet keys; /* the maker's; without a bitmap, the bounds are all there is */
};

/* For a top-N's `prepare`. NULL keys always pass such a filter. */
void key_filter_open(KeyFilter *filter);
/* From now on, keys outside [min, max] may be dropped. Thread-safe; it never widens. */
void key_filter_narrow(KeyFilter *filter, int64_t min, int64_t max);

/* For a join. `keys` may have no bitmap. */
void key_filter_publish(KeyFilter *filter, Statement *statement, KeyRange range, KeySet keys);

MUST_CHECK Status key_filter_await(KeyFilter *filter, Server *server, Error *err);
Verdict key_filter_verdict(const KeyFilter *filter, const ValueBounds *bounds);
void key_filter_mark(const KeyFilter *filter, const Vector *keys, size_t count, Arena *scratch,
                     uint8_t *marks);
