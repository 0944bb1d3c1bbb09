/* Every claim is under the one lock. A waiter sleeps on its session's doorbell, which is rung by a
 * cancel, and under the lock by whoever starts its claim or makes it the head. */
#include "coordinator/admission/admission.h"

#include "common/clock.h"
#include "common/memory.h"
#include "coordinator/admission/services.h"
#include "coordinator/admission/statement_queue.h"
#include "coordinator/monitor/monitor.h"
#include "proto/control.h"

#include <limits.h>
#include <unistd.h>

enum { TARGET_PER_CORE = 16, MAX_PER_CORE = 32, LEAST_DEFAULT_MAX = 128, BELL = 1 };

struct Admission {
    Cluster *cluster;
    const ClusterWorkerList *workers; /* a node's index is its place here */
    char host_name[HOST_NAME_MAX + 1];

    pthread_mutex_t lock; /* over the rest */
    StatementQueue queue;
    const Claim *known_head; /* the last that was told that it is the head */
    uint64_t membership_version;
    uint64_t min_servers, idle_ns;
    bool is_adaptive;
};

struct AdmissionPlace {
    Claim claim; /* first, so that a claim leads to its place */
    Admission *admission;
    Session *session;
    Arena *arena;
    bool *may_use;
    uint64_t membership_version; /* that the scope shows */
    bool has_claim;              /* the claim is not idle; known without the lock */
    bool has_timed_out;
    const char *downgrade_reason;
};

Admission *admission_create(Cluster *cluster, const Settings *settings)
{
    Admission *admission = memory_allocate_zeroed(sizeof *admission);
    const ClusterWorkerList *workers = cluster_workers(cluster);
    admission->cluster = cluster;
    admission->workers = workers;
    gethostname(admission->host_name, sizeof admission->host_name);
    pthread_mutex_init(&admission->lock, NULL);
    admission->queue = (StatementQueue){
        .nodes = memory_allocate(workers->count * sizeof(QueueNode)), .node_count = workers->count};
    for (size_t node = 0; node < workers->count; node++)
        admission->queue.nodes[node] = (QueueNode){workers->items[node].cpus, .is_active = true};
    admission_configure(admission, settings);
    return admission;
}

void admission_destroy(Admission *admission)
{
    if (admission == NULL)
        return;
    pthread_mutex_destroy(&admission->lock);
    memory_free(admission->queue.nodes, admission->queue.node_count * sizeof(QueueNode));
    memory_free(admission, sizeof *admission);
}

static Doorbell *doorbell_of(const Claim *claim)
{
    return &((const AdmissionPlace *)claim)->session->cancellation.doorbell;
}

static void retest_head(Admission *admission)
{
    for (Claim *started = NULL; (started = queue_start_head(&admission->queue)) != NULL;)
        doorbell_ring(doorbell_of(started), BELL);
    const Claim *head = admission->queue.head;
    if (head != NULL && head != admission->known_head)
        doorbell_ring(doorbell_of(head), BELL);
    admission->known_head = head;
}

static PoolLimits pool_limits(const Admission *admission, uint32_t max_servers)
{
    return (PoolLimits){(uint32_t)MIN(admission->min_servers, max_servers), max_servers,
                        admission->idle_ns};
}

/* Sent under the lock, so that a node's last orders are the latest. */
static void send_orders(Admission *admission, size_t index)
{
    const QueueNode *node = &admission->queue.nodes[index];
    const NodeOrders orders = {pool_limits(admission, node->is_active ? node->max : 0),
                               .is_drained = !node->is_active};
    cluster_configure(admission->cluster, admission->workers->items[index].rank, &orders);
}

static uint32_t setting_or(uint64_t setting, uint32_t automatic)
{
    return setting == SETTING_AUTO ? automatic : (uint32_t)setting;
}

void admission_configure(Admission *admission, const Settings *settings)
{
    pthread_mutex_lock(&admission->lock);
    admission->min_servers = settings->min_servers;
    admission->idle_ns = settings->server_idle_ns;
    admission->is_adaptive = settings->is_adaptive_multi_user;
    for (size_t index = 0; index < admission->queue.node_count; index++) {
        QueueNode *node = &admission->queue.nodes[index];
        node->max = setting_or(settings->max_servers,
                               MAX(node->cpus * MAX_PER_CORE, (uint32_t)LEAST_DEFAULT_MAX));
        node->target =
            MIN(setting_or(settings->servers_target, node->cpus * TARGET_PER_CORE), node->max);
        send_orders(admission, index);
    }
    /* A coordinator without servers still pools its executors. */
    if (admission->workers->items[0].rank != COORDINATOR_RANK)
        cluster_configure(admission->cluster, COORDINATOR_RANK,
                          &(NodeOrders){.pool = pool_limits(admission, 0)});
    retest_head(admission);
    pthread_mutex_unlock(&admission->lock);
}

static void change_membership(Admission *admission, size_t index, bool is_active)
{
    admission->membership_version += admission->queue.nodes[index].is_active != is_active;
    admission->queue.nodes[index].is_active = is_active;
    retest_head(admission);
}

Status admission_set_active(Admission *admission, size_t index, bool is_active, Error *err)
{
    pthread_mutex_lock(&admission->lock);
    const bool is_lost = admission->queue.nodes[index].is_lost;
    if (!is_lost) {
        change_membership(admission, index, is_active);
        send_orders(admission, index);
    }
    pthread_mutex_unlock(&admission->lock);
    if (!is_lost)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_OBJECT_NOT_IN_PREREQUISITE_STATE, "node %zu is lost", index + 1);
    return error_hint(err, "Only a new job can bring a lost node back.");
}

void admission_lose_node(Admission *admission, size_t index)
{
    pthread_mutex_lock(&admission->lock);
    admission->queue.nodes[index].is_lost = true;
    change_membership(admission, index, false);
    pthread_mutex_unlock(&admission->lock);
}

SessionIdList admission_waiters(Admission *admission, Arena *arena)
{
    SessionIdList waiters = {0};
    pthread_mutex_lock(&admission->lock);
    for (const Claim *claim = admission->queue.head; claim != NULL; claim = claim->next)
        LIST_APPEND(arena, &waiters, ((const AdmissionPlace *)claim)->session->id);
    pthread_mutex_unlock(&admission->lock);
    return waiters;
}

AdmissionNode *admission_nodes(Admission *admission, Arena *arena)
{
    AdmissionNode *nodes = ARENA_ARRAY(arena, AdmissionNode, admission->workers->count);
    pthread_mutex_lock(&admission->lock);
    for (size_t index = 0; index < admission->queue.node_count; index++) {
        const QueueNode *node = &admission->queue.nodes[index];
        nodes[index] =
            (AdmissionNode){node->is_active, node->is_lost, node->target, node->max, node->busy};
    }
    pthread_mutex_unlock(&admission->lock);
    return nodes;
}

/* Leaves one node: the first that is usable on the coordinator's host, or else anywhere. */
static void keep_local_node(const Admission *admission, bool *may_use)
{
    size_t kept = SIZE_MAX;
    bool is_kept_here = false;
    for (size_t node = 0; node < admission->queue.node_count; node++) {
        const bool is_here =
            strcmp(admission->workers->items[node].host_name, admission->host_name) == 0;
        if (may_use[node] && admission->queue.nodes[node].is_active &&
            (kept == SIZE_MAX || (is_here && !is_kept_here))) {
            kept = node;
            is_kept_here = is_here;
        }
    }
    for (size_t node = 0; node < admission->queue.node_count; node++)
        may_use[node] = node == kept;
}

/* The nodes that the statement holds, or that it may use if it has asked for none. */
static void set_scope(AdmissionTicket *ticket)
{
    AdmissionPlace *place = ticket->place;
    const Admission *admission = place->admission;
    AdmissionScope *scope = &ticket->scope;
    *scope = (AdmissionScope){
        .home_ranks = ARENA_ARRAY(place->arena, uint32_t, admission->workers->count),
        .granted_dop = place->has_claim ? MAX(place->claim.granted_dop, 1U) : 0,
        .downgrade_reason = place->downgrade_reason};
    for (size_t node = 0; node < admission->queue.node_count; node++) {
        const ClusterWorker *worker = &admission->workers->items[node];
        const bool is_active = admission->queue.nodes[node].is_active;
        if (is_active)
            scope->home_ranks[scope->home_count++] = worker->rank;
        if (place->has_claim ? place->claim.shares[node] > 0 : is_active && place->may_use[node])
            LIST_APPEND(place->arena, &scope->workers, *worker);
    }
    place->membership_version = admission->membership_version;
}

void admission_begin(Session *session, Arena *arena, AdmissionTicket *ticket)
{
    Admission *admission = session->instance->admission;
    AdmissionPlace *place = ARENA_NEW(arena, AdmissionPlace);
    *place = (AdmissionPlace){.admission = admission, .session = session, .arena = arena};
    *ticket = (AdmissionTicket){.place = place};
    place->may_use = session_nodes(session, arena);
    place->claim.may_use = place->may_use;
    place->claim.shares = ARENA_ZEROED(arena, uint32_t, admission->workers->count);
    pthread_mutex_lock(&admission->lock);
    if (session->settings.forces_local)
        keep_local_node(admission, place->may_use);
    set_scope(ticket);
    pthread_mutex_unlock(&admission->lock);
}

static Demand plan_demand(const AdmissionPlace *place, const Plan *plan, bool is_queued)
{
    const ClusterWorkerList *workers = place->admission->workers;
    uint32_t *shares = ARENA_ZEROED(place->arena, uint32_t, workers->count);
    Demand demand = {.set_count = plan->set_count, .is_queued = is_queued, .shares = shares};
    size_t node = 0;
    FOR_EACH (worker, &plan->workers) {
        while (workers->items[node].rank != worker->rank)
            node = (node + 1) % workers->count;
        shares[node] = worker->server_count;
        demand.dop += worker->server_count;
    }
    return demand;
}

/* The DOP falls by the share of the cores that the servers already busy would take. */
static uint32_t adaptive_dop(const AdmissionPlace *place, uint32_t dop)
{
    const QueueLoad load = queue_load(&place->admission->queue, place->may_use);
    if (load.busy == 0)
        return dop;
    return (uint32_t)MAX(dop * load.cpus / (load.cpus + load.busy), (uint64_t)MIN(dop, 2U));
}

static Status refuse_timed_out(const AdmissionPlace *place, Error *err)
{
    const QueueLoad load = queue_load(&place->admission->queue, place->may_use);
    const Demand *demand = &place->claim.demand;
    error_fill(err, 0, SQLSTATE_QUERY_CANCELED, "ORA-07454: queue timeout, %g second(s), exceeded",
               (double)place->session->settings.queue_timeout_ns / 1e9);
    error_fill_detail(err, "The statement needs %u servers; %zu are busy, and the target is %zu.",
                      demand->dop * demand->set_count, (size_t)load.busy, (size_t)load.target);
    return error_hint(err, "Raise parallel_queue_timeout, or set pq_timeout_action to RUN.");
}

/* Holds the lock except while it sleeps. */
static Status await_turn(AdmissionPlace *place, uint64_t deadline_ns, Error *err)
{
    Admission *admission = place->admission;
    Session *session = place->session;
    WaitEvent reported = WAIT_NONE;
    while (place->claim.state == CLAIM_WAITING) {
        const uint32_t ticket = doorbell_arm(&session->cancellation.doorbell, BELL);
        TRY(cancellation_check(&session->cancellation, err));
        const uint64_t now_ns = clock_now_ns();
        if (now_ns >= deadline_ns) {
            if (session->settings.timeout_action == TIMEOUT_CANCELS)
                return refuse_timed_out(place, err);
            place->has_timed_out = true;
            queue_force(&admission->queue, &place->claim);
            retest_head(admission);
            break;
        }
        const WaitEvent event =
            admission->queue.head == &place->claim ? WAIT_QUEUE_HEAD : WAIT_QUEUE_BEHIND;
        pthread_mutex_unlock(&admission->lock);
        if (event != reported)
            monitor_wait_begin(session->monitor, event);
        reported = event;
        doorbell_wait(&session->cancellation.doorbell, BELL, ticket,
                      deadline_ns == NO_TIMEOUT ? NO_TIMEOUT : deadline_ns - now_ns);
        pthread_mutex_lock(&admission->lock);
    }
    return STATUS_OK;
}

static Status claim_servers(AdmissionPlace *place, Demand demand, Error *err)
{
    Admission *admission = place->admission;
    if (!place->has_claim && !demand.is_queued && admission->is_adaptive) {
        demand.dop = adaptive_dop(place, demand.dop);
        place->downgrade_reason = "parallel_adaptive_multi_user found the nodes busy";
    }
    place->has_claim = true;
    queue_submit(&admission->queue, &place->claim, demand);
    retest_head(admission);
    if (place->claim.state == CLAIM_WAITING) {
        const uint64_t timeout_ns = place->session->settings.queue_timeout_ns;
        TRY(await_turn(place, timeout_ns != 0 ? clock_now_ns() + timeout_ns : NO_TIMEOUT, err));
    }
    if (place->claim.granted_dop < demand.dop)
        place->downgrade_reason = "too few servers were free";
    return STATUS_OK;
}

static size_t granted_node_count(const AdmissionPlace *place)
{
    size_t count = 0;
    for (size_t node = 0; node < place->admission->workers->count; node++)
        count += place->claim.shares[node] > 0;
    return count;
}

/* A plan depends on how many nodes and servers it has, but not on which. */
static bool suits_grant(const AdmissionPlace *place, const Plan *plan, Demand demand)
{
    return place->has_claim && place->claim.granted_dop == demand.dop &&
           demand.set_count <= place->claim.demand.set_count &&
           granted_node_count(place) == plan->workers.count;
}

static Status admit_under_lock(AdmissionTicket *ticket, const Plan *plan, Demand demand,
                               bool *must_plan_again, Error *err)
{
    AdmissionPlace *place = ticket->place;
    Admission *admission = place->admission;
    if (suits_grant(place, plan, demand)) {
        queue_shrink(&admission->queue, &place->claim, demand.set_count);
        retest_head(admission);
        return STATUS_OK;
    }
    TRY(claim_servers(place, demand, err));
    *must_plan_again = !suits_grant(place, plan, demand) ||
                       place->membership_version != admission->membership_version;
    if (*must_plan_again)
        set_scope(ticket);
    return STATUS_OK;
}

static Status check_min_percent(const AdmissionTicket *ticket, Error *err)
{
    const uint64_t percent = ticket->place->session->settings.min_percent;
    const uint64_t granted = ticket->place->claim.granted_dop;
    if (ticket->requested_dop < 2 || granted * 100 >= ticket->requested_dop * percent)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_INSUFFICIENT_RESOURCES,
               "ORA-12827: insufficient parallel query slaves available");
    error_fill_detail(err, "The statement asks for a DOP of %u, and %zu can be had.",
                      ticket->requested_dop, (size_t)granted);
    return error_hint(err, "Try again later, lower parallel_min_percent, or hint STMT_QUEUING.");
}

static void move_to_grant(const AdmissionPlace *place, Plan *plan)
{
    const ClusterWorkerList *workers = place->admission->workers;
    plan->workers.count = 0;
    for (size_t node = 0; node < workers->count; node++)
        if (place->claim.shares[node] > 0)
            LIST_APPEND(plan->arena, &plan->workers,
                        (PlanWorker){workers->items[node].rank, place->claim.shares[node]});
}

static void report_grant(const AdmissionTicket *ticket, uint32_t dop)
{
    monitor_report_grant(ticket->place->session->monitor,
                         (ServerGrant){ticket->requested_dop, ticket->requested_servers, dop});
}

Status admission_admit(AdmissionTicket *ticket, Plan *plan, bool is_subject_to_queue,
                       bool *must_plan_again, Error *err)
{
    AdmissionPlace *place = ticket->place;
    *must_plan_again = false;
    if (plan->set_count == 0) {
        if (place->has_claim)
            report_grant(ticket, 1);
        admission_end(ticket);
        return STATUS_OK;
    }
    const Demand demand = plan_demand(place, plan, is_subject_to_queue && !place->has_timed_out);
    if (!place->has_claim) {
        TRY(session_require_instance_group(place->session, place->arena, err));
        ticket->requested_dop = demand.dop;
        ticket->requested_servers = demand.dop * demand.set_count;
        report_grant(ticket, 0);
    }
    pthread_mutex_lock(&place->admission->lock);
    const Status status = admit_under_lock(ticket, plan, demand, must_plan_again, err);
    pthread_mutex_unlock(&place->admission->lock);
    monitor_wait_end(place->session->monitor);
    TRY(status);
    if (!is_subject_to_queue)
        TRY(check_min_percent(ticket, err));
    if (!*must_plan_again) {
        move_to_grant(place, plan);
        report_grant(ticket, demand.dop);
    }
    return STATUS_OK;
}

void admission_end(AdmissionTicket *ticket)
{
    AdmissionPlace *place = ticket->place;
    if (place == NULL || !place->has_claim)
        return;
    place->has_claim = false;
    pthread_mutex_lock(&place->admission->lock);
    queue_remove(&place->admission->queue, &place->claim);
    retest_head(place->admission);
    pthread_mutex_unlock(&place->admission->lock);
}
