/* Each table that a statement reads, and the one that it loads, asks for a degree. It takes the
 * first of these that applies: a hint about the statement, a hint about it, the session's FORCE,
 * a PARALLEL clause for this one operation, the automatic DOP, and its declared degree. The
 * statement gets the highest, and a table that asked for 1 stays serial. */
#include "coordinator/px/degree.h"

#include "coordinator/px/auto_degree.h"
#include "coordinator/px/plan_nodes.h"
#include "storage/catalog/definition.h"

#include <strings.h>

typedef enum { BY_TABLE, BY_AUTO, BY_SESSION, BY_HINT } Source;

typedef struct Wish {
    uint32_t dop;
    Source source;
    AutoDegree automatic; /* BY_AUTO */
} Wish;

typedef struct Chooser {
    Plan *plan;
    const ParallelRequest *request;
    DirectiveList *directives;
    const Directive *statement_hint;
    bool is_automatic;
    AutoDegree automatic;
} Chooser;

static bool sets_degree(const Directive *directive)
{
    return directive->kind == DIRECTIVE_DEGREE || directive->kind == DIRECTIVE_DEFAULT_DEGREE ||
           directive->kind == DIRECTIVE_AUTO_DEGREE || directive->kind == DIRECTIVE_DECLARED_DEGREE;
}

/* The index that the node reads, or NULL. */
static const char *index_of(const PlanNode *node)
{
    if (node == NULL || node->kind != PLAN_SCAN)
        return NULL;
    if (node->scan.access != NULL)
        return node->scan.access->name;
    return node->scan.table->index != NULL ? node->scan.table_name : NULL;
}

static bool suits_index(const Directive *directive, const char *index)
{
    if (!directive->is_for_index || index == NULL)
        return !directive->is_for_index;
    FOR_EACH (name, &directive->indexes)
        if (strcasecmp(*name, index) == 0)
            return true;
    return directive->indexes.count == 0;
}

/* Only the partitions of a local index divide a search of it. A join's lookups go with the join. */
static bool has_own_degree(const PlanNode *scan)
{
    return scan->scan.access == NULL || (scan->scan.access->is_local && !plan_scan_is_driven(scan));
}

/* The first hint about the node's table or, without a node, about the statement. */
static const Directive *use_hint(const Chooser *chooser, const PlanNode *node)
{
    FOR_EACH (directive, chooser->directives) {
        const bool is_about_it =
            node == NULL ? directive->table == NULL
                         : directive->table != NULL && plan_node_is_named(node, directive->table);
        if (sets_degree(directive) && is_about_it && suits_index(directive, index_of(node))) {
            directive->outcome = HINT_USED;
            return directive;
        }
    }
    return NULL;
}

static Wish automatic_wish(AutoDegree automatic)
{
    return (Wish){automatic.dop, BY_AUTO, automatic};
}

static Wish declared_wish(const Chooser *chooser, uint32_t declared)
{
    return (Wish){.dop = declared == TABLE_DEGREE_DEFAULT ? default_degree(chooser->request)
                                                          : MAX(declared, 1),
                  .source = BY_TABLE};
}

static Wish hinted_wish(const Chooser *chooser, const Directive *hint, uint32_t declared)
{
    if (hint->kind == DIRECTIVE_AUTO_DEGREE)
        return automatic_wish(auto_degree(chooser->plan, chooser->request, hint->degree > 1));
    if (hint->kind == DIRECTIVE_DECLARED_DEGREE)
        return declared_wish(chooser, declared);
    return (Wish){.dop = hint->kind == DIRECTIVE_DEFAULT_DEGREE
                             ? default_degree(chooser->request)
                             : (uint32_t)MIN(hint->degree, DEGREE_MAX),
                  .source = BY_HINT};
}

static Wish wish_of(const Chooser *chooser, const PlanNode *node, Operation operation,
                    uint32_t declared)
{
    const Directive *hint =
        chooser->statement_hint != NULL ? chooser->statement_hint : use_hint(chooser, node);
    if (hint != NULL)
        return hinted_wish(chooser, hint, declared);
    const Settings *settings = chooser->request->settings;
    const ParallelSetting said = settings->parallel[operation];
    if (said.mode == PARALLEL_DISABLED)
        return (Wish){.dop = 1, .source = BY_SESSION};
    if (said.mode == PARALLEL_FORCED)
        return (Wish){.dop = said.degree != 0 ? (uint32_t)said.degree
                                              : default_degree(chooser->request),
                      .source = BY_SESSION};
    if (chooser->request->operation_degree != 0)
        return declared_wish(chooser, chooser->request->operation_degree);
    if (settings->default_dop != 0)
        return (Wish){.dop = (uint32_t)settings->default_dop, .source = BY_SESSION};
    return chooser->is_automatic ? automatic_wish(chooser->automatic)
                                 : declared_wish(chooser, declared);
}

static Wish higher_wish(Wish first, Wish second)
{
    const bool is_second =
        second.dop != first.dop ? second.dop > first.dop : second.source > first.source;
    return is_second ? second : first;
}

static uint32_t declared_degree(const PlanNode *node)
{
    if (node->kind == PLAN_SCAN && node->scan.access != NULL)
        return MAX(
            node->scan.table->degree,
            definition_find_index(node->scan.table->definition, node->scan.access->name)->degree);
    return node->kind == PLAN_SCAN && node->scan.table != NULL ? node->scan.table->degree : 1;
}

static bool uses_auto_degree(const ParallelRequest *request, const PlanNodeList *nodes)
{
    bool touches_default = request->target_degree == TABLE_DEGREE_DEFAULT;
    FOR_EACH (node, nodes)
        touches_default |= declared_degree(*node) == TABLE_DEGREE_DEFAULT;
    const uint64_t policy = request->settings->degree_policy;
    return policy == POLICY_AUTO || (policy == POLICY_LIMITED && touches_default);
}

static bool allows_parallel_load(const Chooser *chooser)
{
    const ParallelRequest *request = chooser->request;
    const ParallelMode mode = request->settings->parallel[request->load_operation].mode;
    if (request->load_operation != OPERATION_DML)
        return mode != PARALLEL_DISABLED;
    FOR_EACH (directive, chooser->directives) {
        if (directive->kind == DIRECTIVE_ENABLE_DML || directive->kind == DIRECTIVE_DISABLE_DML) {
            directive->outcome = HINT_USED;
            return directive->kind == DIRECTIVE_ENABLE_DML;
        }
    }
    return mode == PARALLEL_UNSAID ? request->settings->degree_policy == POLICY_AUTO
                                   : mode != PARALLEL_DISABLED;
}

static Wish scans_wish(const Chooser *chooser, const PlanNodeList *nodes)
{
    Wish highest = {0};
    FOR_EACH (node, nodes) {
        if ((*node)->kind != PLAN_SCAN)
            continue;
        const Wish wish = has_own_degree(*node)
                              ? wish_of(chooser, *node, OPERATION_QUERY, declared_degree(*node))
                              : (Wish){.dop = 1, .source = BY_TABLE};
        (*node)->scan.is_serial = wish.dop == 1 && !wish.automatic.uses_server;
        highest = higher_wish(highest, wish);
    }
    return highest;
}

/* An INSERT that asks for nothing of its own goes along with the query. */
static Wish add_load_wish(const Chooser *chooser, const PlanNodeList *nodes, const PlanNode *load,
                          Wish query, Degree *degree)
{
    const ParallelRequest *request = chooser->request;
    degree->loads_serially = !allows_parallel_load(chooser);
    if (degree->loads_serially)
        return query;
    const Wish wish = wish_of(chooser, load, request->load_operation, request->target_degree);
    const bool is_ddl = request->load_operation == OPERATION_DDL;
    const bool is_insert = !is_ddl && load->load.change == NULL;
    degree->loads_serially =
        wish.dop == 1 && (wish.source == BY_HINT || (wish.source == BY_TABLE && !is_insert));
    FOR_EACH (node, nodes)
        if ((*node)->kind == PLAN_SCAN && is_ddl && wish.dop > 1 && has_own_degree(*node) &&
            use_hint(chooser, *node) == NULL)
            (*node)->scan.is_serial = false;
    return wish.source == BY_AUTO && query.dop != 0 ? query : higher_wish(query, wish);
}

static const char *note_for(const Chooser *chooser, Wish wish)
{
    static const char *const sources[] = {
        [BY_TABLE] = "table property", [BY_SESSION] = "session", [BY_HINT] = "hint"};
    Arena *arena = chooser->plan->arena;
    if (wish.source == BY_AUTO)
        return arena_format(arena, "automatic DOP: Computed Degree of Parallelism is %u%s",
                            wish.dop, wish.automatic.reason);
    return arena_format(arena, "Degree of Parallelism is %u because of %s", wish.dop,
                        sources[wish.source]);
}

static void apply_limits(const Chooser *chooser, Degree *degree)
{
    const ParallelRequest *request = chooser->request;
    const bool has_nodes = request->workers.count > 0;
    const uint32_t granted = has_nodes ? request->granted_dop : 1;
    if (degree->is_serial || granted == 0 || (granted > 1 && granted >= degree->dop))
        return;
    degree->wanted_dop = degree->dop;
    degree->dop = granted;
    degree->is_serial = granted == 1;
    const char *reason = request->downgrade_reason;
    if (reason == NULL)
        reason = has_nodes ? "too few servers were free" : "no node may be used";
    degree->downgrade_reason = reason;
    LIST_APPEND(chooser->plan->arena, &degree->notes,
                arena_format(chooser->plan->arena,
                             "Degree of Parallelism was lowered to %u because %s", granted,
                             reason));
}

static bool loads_only_values(const PlanNode *top)
{
    if (top->kind != PLAN_LOAD)
        return false;
    const PlanNode *source = top->inputs.items[0];
    while (source->kind == PLAN_PROJECT)
        source = source->inputs.items[0];
    return source->kind == PLAN_VALUES;
}

static bool only_searches_indexes(const PlanNodeList *nodes)
{
    FOR_EACH (node, nodes)
        if ((*node)->inputs.count == 0 && ((*node)->kind != PLAN_SCAN || has_own_degree(*node)))
            return false;
    return true;
}

/* The note for a plan in which servers would have nothing to share, or else NULL. */
static const char *reason_to_stay_serial(const Chooser *chooser, const PlanNodeList *nodes,
                                         const PlanNode *top, Wish wish)
{
    if (wish.dop <= 1)
        return NULL;
    if (chooser->request->load_operation == OPERATION_DML && loads_only_values(top))
        return "PDML is disabled because VALUES gives every row";
    /* The automatic DOP has weighed the work above the search. */
    if (top->kind != PLAN_LOAD && wish.source != BY_AUTO && only_searches_indexes(nodes))
        return "Degree of Parallelism is 1 because the plan only searches indexes";
    return NULL;
}

Degree degree_choose(Plan *plan, const ParallelRequest *request, DirectiveList *directives)
{
    const PlanNodeList nodes = plan_nodes(plan);
    Chooser chooser = {plan, request, directives,
                       .is_automatic = uses_auto_degree(request, &nodes)};
    chooser.statement_hint = use_hint(&chooser, NULL);
    if (chooser.is_automatic)
        chooser.automatic = auto_degree(plan, request, false);

    Degree degree = {.default_dop = default_degree(request)};
    const PlanNode *top = plan->root->inputs.items[0];
    Wish wish = scans_wish(&chooser, &nodes);
    if (top->kind == PLAN_LOAD)
        wish = add_load_wish(&chooser, &nodes, top, wish, &degree);
    /* Without a table, rows that are generated or read from files still may be shared out. */
    if (wish.dop == 0 || (wish.source == BY_TABLE && wish.dop == 1))
        wish = higher_wish(wish, wish_of(&chooser, plan->root, OPERATION_QUERY, 1));

    const char *serial_note = reason_to_stay_serial(&chooser, &nodes, top, wish);
    if (serial_note != NULL) {
        degree.dop = 1;
        degree.is_serial = true;
        LIST_APPEND(plan->arena, &degree.notes, serial_note);
        return degree;
    }
    degree.dop = wish.dop;
    degree.is_serial = wish.dop == 1 && !wish.automatic.uses_server;
    LIST_APPEND(plan->arena, &degree.notes, note_for(&chooser, wish));
    if (!degree.is_serial && degree.loads_serially && request->load_operation == OPERATION_DML)
        LIST_APPEND(plan->arena, &degree.notes,
                    allows_parallel_load(&chooser)
                        ? "PDML is disabled because the target has a degree of 1"
                        : "PDML is disabled in current session");
    apply_limits(&chooser, &degree);
    return degree;
}

void degree_spread(Plan *plan, const ClusterWorkerList *workers, uint32_t dop)
{
    const size_t used = MIN(workers->count, dop);
    uint64_t cores = 0;
    for (size_t index = 0; index < used; index++)
        cores += workers->items[index].cpus;
    /* Each has one server. The rest go by the cores that this leaves idle, while there are any. */
    const uint64_t taken = dop <= cores && used < cores ? 1 : 0;
    uint64_t servers_left = dop - used;
    uint64_t weight_left = cores - taken * used;
    for (size_t index = 0; index < used; index++) {
        const ClusterWorker *worker = &workers->items[index];
        const uint64_t weight = worker->cpus - taken;
        const uint64_t extra = (servers_left * weight + weight_left / 2) / MAX(weight_left, 1);
        LIST_APPEND(plan->arena, &plan->workers, (PlanWorker){worker->rank, (uint32_t)extra + 1});
        servers_left -= extra;
        weight_left -= weight;
    }
}
