#include "worker/export/layout.h"

#include "worker/exchange/all_gather.h"

#include <stdlib.h>

typedef struct RankedStretch {
    uint64_t sequence, length;
    size_t worker, index;
} RankedStretch;

static int compare_stretches(const void *first, const void *second)
{
    const RankedStretch *left = first;
    const RankedStretch *right = second;
    if (left->sequence != right->sequence)
        return left->sequence < right->sequence ? -1 : 1;
    if (left->worker != right->worker)
        return left->worker < right->worker ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

Status layout_agree(Operator *op, Server *server, StretchList *own, uint64_t *length, Error *err)
{
    const Text *parts = NULL;
    TRY(all_gather(op, server, (Text){(const char *)own->items, own->count * sizeof(Stretch)},
                   &parts, err));
    const ScanReaders workers = operator_workers(op);
    LIST(RankedStretch) all = {0};
    for (size_t worker = 0; worker < workers.worker_count; worker++) {
        const Stretch *theirs = (const Stretch *)parts[worker].bytes;
        for (size_t index = 0; index < parts[worker].length / sizeof(Stretch); index++)
            LIST_APPEND(
                &server->arena, &all,
                (RankedStretch){theirs[index].sequence, theirs[index].length, worker, index});
    }
    if (all.count > 1)
        qsort(all.items, all.count, sizeof *all.items, compare_stretches);
    *length = 0;
    FOR_EACH (stretch, &all) {
        if (stretch->worker == workers.own_index)
            own->items[stretch->index].offset = *length;
        *length += stretch->length;
    }
    return STATUS_OK;
}
