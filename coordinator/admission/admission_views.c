/* Views of the services and of the nodes' caches. */
#include "common/buffer.h"
#include "coordinator/admission/admission.h"
#include "coordinator/admission/services.h"
#include "coordinator/views/view.h"
#include "storage/transaction.h"

static const ViewColumn service_columns[] = {
    {"name", TYPE_TEXT},
    {"nodes", TYPE_TEXT},
    {"active_nodes", TYPE_INTEGER},
    {"servers_target", TYPE_BIGINT},
    {"max_servers", TYPE_BIGINT},
    {"servers_busy", TYPE_BIGINT},
};

static void put_service(Session *session, RowWriter *writer, const AdmissionState *state,
                        const char *name)
{
    const bool *has_node = service_nodes(session, writer->arena, name);
    const ClusterWorkerList *workers = cluster_workers(session->instance->cluster);
    Buffer numbers = {0};
    uint64_t active = 0;
    uint64_t target = 0;
    uint64_t max = 0;
    uint64_t busy = 0;
    for (size_t index = 0; index < workers->count; index++) {
        if (!has_node[index])
            continue;
        buffer_format(&numbers, "%s%u", numbers.length > 0 ? "," : "",
                      workers->items[index].inst_id);
        const AdmissionNode *node = &state->nodes[index];
        if (node->is_active) {
            active++;
            target += node->servers_target;
            max += node->max_servers;
            busy += node->busy_servers;
        }
    }
    put_text(writer, name);
    put_text(writer, numbers.length > 0 ? buffer_string(&numbers) : NULL);
    put_exact(writer, active);
    put_exact(writer, target);
    put_exact(writer, max);
    put_exact(writer, busy);
    buffer_destroy(&numbers);
}

static Status scan_services(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    const AdmissionState state = admission_state(session->instance->admission, writer->arena);
    NameList names = {0};
    LIST_APPEND(writer->arena, &names, SERVICE_OF_ALL_NODES);
    transaction_list_entries(session->transaction, ENTRY_SERVICE, writer->arena, &names);
    FOR_EACH (name, &names)
        put_service(session, writer, &state, *name);
    return STATUS_OK;
}

static const SystemView rows[] = {
    {"v$services", service_columns, COUNT_OF(service_columns), scan_services},
};

const ViewFamily admission_views = {rows, COUNT_OF(rows)};
