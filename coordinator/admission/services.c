#include "coordinator/admission/services.h"

#include "coordinator/admission/admission.h"
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/session/transactions.h"
#include "storage/transactions/transaction.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static const char *stored_name(Arena *arena, const char *name)
{
    char *lower = arena_format(arena, "%s", name);
    for (char *letter = lower; *letter != '\0'; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return lower;
}

static bool is_of_all_nodes(const char *name)
{
    return strcasecmp(name, SERVICE_OF_ALL_NODES) == 0;
}

static const char *find_node_list(Transaction *transaction, Arena *arena, const char *name)
{
    return transaction_find_entry(transaction, ENTRY_SERVICE, stored_name(arena, name));
}

static size_t node_count(const Session *session)
{
    return cluster_workers(session->instance->cluster)->count;
}

/* Takes one item of a list such as "1,2". Returns its node's index, or SIZE_MAX if none has it. */
static size_t take_node(const Session *session, const char **list)
{
    char *end = NULL;
    const unsigned long long number = strtoull(*list, &end, 10);
    const bool is_number = isdigit((unsigned char)**list) && (*end == ',' || *end == '\0');
    end += strcspn(end, ",");
    *list = end + (*end == ',');
    return is_number && number >= 1 && number <= node_count(session) ? number - 1 : SIZE_MAX;
}

static Status require_node(const Session *session, const char **list, size_t *out, Error *err)
{
    const char *item = *list;
    *out = take_node(session, list);
    if (*out != SIZE_MAX)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_UNDEFINED_OBJECT, "node %.*s does not exist",
               (int)strcspn(item, ","), item);
    return error_hint(err, "This job's nodes are numbered from 1 to %zu; see V$PX_NODE.",
                      node_count(session));
}

static Status refuse_unknown(SqlState sqlstate, const char *name, Error *err)
{
    error_fill(err, 0, sqlstate, "service \"%s\" does not exist", name);
    return error_hint(err, "V$SERVICES lists the services; \"%s\" is that of all nodes.",
                      SERVICE_OF_ALL_NODES);
}

Status service_require(Instance *instance, const char *name, Error *err)
{
    if (is_of_all_nodes(name))
        return STATUS_OK;
    Arena arena = {0};
    Transaction *transaction = transaction_begin(instance->database);
    const bool exists = find_node_list(transaction, &arena, name) != NULL;
    transaction_rollback(transaction);
    arena_destroy(&arena);
    return exists ? STATUS_OK : refuse_unknown(SQLSTATE_INVALID_CATALOG_NAME, name, err);
}

bool *service_nodes(Session *session, Arena *arena, const char *name)
{
    bool *has_node = ARENA_ZEROED(arena, bool, node_count(session));
    if (is_of_all_nodes(name))
        return memset(has_node, true, node_count(session));
    const char *list = find_node_list(session->transaction, arena, name);
    if (list == NULL)
        return NULL;
    while (*list != '\0') {
        const size_t node = take_node(session, &list);
        if (node != SIZE_MAX)
            has_node[node] = true;
    }
    return has_node;
}

bool *session_nodes(Session *session, Arena *arena)
{
    bool *has_node = service_nodes(session, arena, session->identity.service);
    if (has_node == NULL) /* it has been dropped */
        return ARENA_ZEROED(arena, bool, node_count(session));
    const char *group = session->settings.instance_group;
    const bool *in_group = *group != '\0' ? service_nodes(session, arena, group) : NULL;
    for (size_t node = 0; in_group != NULL && node < node_count(session); node++)
        has_node[node] &= in_group[node];
    return has_node;
}

Status session_require_instance_group(Session *session, Arena *arena, Error *err)
{
    const char *group = session->settings.instance_group;
    if (*group == '\0' || service_nodes(session, arena, group) != NULL)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_UNDEFINED_OBJECT,
               "service \"%s\", which parallel_instance_group names, does not exist", group);
    return error_hint(err, "Create the service, or RESET parallel_instance_group.");
}

static Status create_service(ProcedureCall *call, Error *err)
{
    Session *session = call->session;
    const char *name = NULL;
    const char *nodes = NULL;
    TRY(procedure_argument(call, 0, &name, err));
    TRY(procedure_argument(call, 1, &nodes, err));
    TRY(transactions_allow_write(session, err));
    if (service_nodes(session, call->arena, name) != NULL)
        return error_set(err, SQLSTATE_DUPLICATE_OBJECT, "service \"%s\" already exists", name);
    if (strlen(name) >= SETTING_NAME_BYTES)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a service's name may have at most %d bytes", SETTING_NAME_BYTES - 1);
    const char *list = nodes;
    do {
        size_t node;
        TRY(require_node(session, &list, &node, err));
    } while (*list != '\0');
    transaction_put_entry(session->transaction, ENTRY_SERVICE, stored_name(call->arena, name),
                          nodes);
    return STATUS_OK;
}

static Status drop_service(ProcedureCall *call, Error *err)
{
    Session *session = call->session;
    const char *name = NULL;
    TRY(procedure_argument(call, 0, &name, err));
    TRY(transactions_allow_write(session, err));
    if (is_of_all_nodes(name))
        return error_set(err, SQLSTATE_OBJECT_IN_USE,
                         "service \"%s\" is that of all nodes, and cannot be dropped", name);
    if (service_nodes(session, call->arena, name) == NULL)
        return refuse_unknown(SQLSTATE_UNDEFINED_OBJECT, name, err);
    transaction_put_entry(session->transaction, ENTRY_SERVICE, stored_name(call->arena, name),
                          NULL);
    return STATUS_OK;
}

static Status set_node_active(ProcedureCall *call, bool is_active, Error *err)
{
    const char *number = NULL;
    size_t node;
    TRY(procedure_argument(call, 0, &number, err));
    TRY(require_node(call->session, &number, &node, err));
    return admission_set_active(call->session->instance->admission, node, is_active, err);
}

static Status drain_node(ProcedureCall *call, Error *err)
{
    return set_node_active(call, false, err);
}

static Status resume_node(ProcedureCall *call, Error *err)
{
    return set_node_active(call, true, err);
}

static const Procedure procedures[] = {
    {"create service", "CREATE SERVICE", create_service, {"name", "nodes"}, .required_count = 2},
    {"drop service", "DROP SERVICE", drop_service, {"name"}, .required_count = 1},
    {"drain node", "ALTER SYSTEM", drain_node, {"node"}, .required_count = 1},
    {"resume node", "ALTER SYSTEM", resume_node, {"node"}, .required_count = 1},
};

const ProcedureFamily service_procedures = {procedures, COUNT_OF(procedures)};
