/* Views of the services and of the nodes' caches. */
#include "common/buffer.h"
#include "coordinator/admission/admission.h"
#include "coordinator/admission/services.h"
#include "coordinator/views/view.h"
#include "storage/transactions/transaction.h"

static const ViewColumn service_columns[] = {
    {"name", TYPE_TEXT},
    {"nodes", TYPE_TEXT},
    {"active_nodes", TYPE_INTEGER},
    {"servers_target", TYPE_BIGINT},
    {"max_servers", TYPE_BIGINT},
    {"servers_busy", TYPE_BIGINT},
};

static void put_service(Session *session, RowWriter *writer, const AdmissionNode *nodes,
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
        const AdmissionNode *node = &nodes[index];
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
    const AdmissionNode *nodes = admission_nodes(session->instance->admission, writer->arena);
    NameList names = {0};
    LIST_APPEND(writer->arena, &names, SERVICE_OF_ALL_NODES);
    transaction_list_entries(session->transaction, ENTRY_SERVICE, writer->arena, &names);
    FOR_EACH (name, &names)
        put_service(session, writer, nodes, *name);
    return STATUS_OK;
}

static const ViewColumn cache_columns[] = {
    {"inst_id", TYPE_INTEGER},          {"table_name", TYPE_TEXT},
    {"statements", TYPE_BIGINT},        {"cached_extents", TYPE_BIGINT},
    {"cached_bytes", TYPE_BIGINT},      {"disk_read_bytes", TYPE_BIGINT},
    {"direct_read_bytes", TYPE_BIGINT},
};

static void put_cached_table(RowWriter *writer, uint32_t inst_id, const char *name,
                             const CacheStatistics *cached)
{
    put_exact(writer, inst_id);
    put_name(writer, name);
    put_exact(writer, cached->statement_count);
    put_exact(writer, cached->cached_extents);
    put_exact(writer, cached->cached_bytes);
    put_exact(writer, cached->disk_bytes);
    put_exact(writer, cached->direct_bytes);
}

static Status scan_cache(Session *session, RowWriter *writer, Error *err)
{
    Cluster *cluster = session->instance->cluster;
    NodeStateList states;
    TRY(cluster_ask_state(cluster, writer->arena, &states, err));
    TableList tables = {0};
    transaction_list_tables(session->transaction, writer->arena, &tables);
    FOR_EACH (table, &tables) {
        FOR_EACH (state, &states)
            FOR_EACH (cached, &state->cache)
                if (cached->table_id == (*table)->id)
                    put_cached_table(writer, cluster_instance_of(cluster, state->rank),
                                     (*table)->name, cached);
    }
    return STATUS_OK;
}

static const SystemView rows[] = {
    {"v$px_cache", cache_columns, COUNT_OF(cache_columns), scan_cache,
     "Each table that a node has read, with what the node caches of it."},
    {"v$services", service_columns, COUNT_OF(service_columns), scan_services,
     "Each service, with its nodes and its servers' limits."},
};

const ViewFamily admission_views = {rows, COUNT_OF(rows)};
