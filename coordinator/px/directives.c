#include "coordinator/px/directives.h"

#include "coordinator/px/plan_nodes.h"

#include <stdlib.h>
#include <strings.h>

/* Oracle's hints that are recognised, so that the report tells them from misspellings. */
static const char *const unsupported_hints[] = {
    "APPEND",
    "DISABLE_PARALLEL_DML",
    "ENABLE_PARALLEL_DML",
    "FULL",
    "INDEX",
    "LEADING",
    "MONITOR",
    "NOAPPEND",
    "NOPARALLEL_INDEX",
    "NO_MONITOR",
    "NO_PARALLEL_INDEX",
    "NO_PQ_CONCURRENT_UNION",
    "NO_PQ_SKEW",
    "NO_PX_JOIN_FILTER",
    "NO_STATEMENT_QUEUING",
    "NO_STMT_QUEUING",
    "ORDERED",
    "PARALLEL_INDEX",
    "PQ_CONCURRENT_UNION",
    "PQ_SKEW",
    "PX_JOIN_FILTER",
    "STATEMENT_QUEUING",
    "STMT_QUEUING",
    "USE_HASH",
    "USE_MERGE",
    "USE_NL",
};

/* What may follow the table in PQ_DISTRIBUTE. Those that need partitions have no kind. */
static const struct {
    const char *first, *second;
    DirectiveKind kind;
} distribution_methods[] = {
    {"HASH", "HASH", DIRECTIVE_HASH_BOTH},
    {"BROADCAST", "NONE", DIRECTIVE_BROADCAST_OUTER},
    {"NONE", "BROADCAST", DIRECTIVE_BROADCAST_INNER},
    {"PARTITION", "NONE", DIRECTIVE_NONE},
    {"NONE", "PARTITION", DIRECTIVE_NONE},
    {"NONE", "NONE", DIRECTIVE_NONE},
    {"RANDOM", "", DIRECTIVE_LOAD_RANDOM},
    {"NONE", "", DIRECTIVE_LOAD_LOCAL},
    {"PARTITION", "", DIRECTIVE_NONE},
    {"RANDOM_LOCAL", "", DIRECTIVE_NONE},
};

static Directive syntax_error(const char *reason)
{
    return (Directive){.outcome = HINT_SYNTAX_ERROR, .reason = reason};
}

static bool is_number(const char *word)
{
    return *word != '\0' && word[strspn(word, "0123456789")] == '\0';
}

static bool is_degree(const char *word)
{
    return is_number(word) || strcasecmp(word, "DEFAULT") == 0 || strcasecmp(word, "AUTO") == 0;
}

static Directive read_degree(const char *table, const char *word)
{
    if (strcasecmp(word, "DEFAULT") == 0)
        return (Directive){.kind = DIRECTIVE_DEFAULT_DEGREE, .table = table};
    if (strcasecmp(word, "AUTO") == 0)
        return (Directive){.kind = DIRECTIVE_AUTO_DEGREE, .table = table, .degree = 1};
    const uint64_t degree = is_number(word) ? strtoull(word, NULL, 10) : 0;
    if (degree == 0)
        return syntax_error("the degree must be a whole number above zero, DEFAULT or AUTO");
    return (Directive){.kind = DIRECTIVE_DEGREE, .table = table, .degree = degree};
}

static Directive read_parallel(const NameList *words)
{
    if (words->count == 0)
        return (Directive){.kind = DIRECTIVE_AUTO_DEGREE, .degree = 2};
    if (words->count > 2)
        return syntax_error("too many arguments");
    const char *first = words->items[0];
    if (words->count == 2)
        return read_degree(first, words->items[1]);
    if (strcasecmp(first, "MANUAL") == 0)
        return (Directive){.reason = "tables have no declared degree"};
    return is_degree(first) ? read_degree(NULL, first) : read_degree(first, "DEFAULT");
}

static Directive read_no_parallel(const NameList *words)
{
    if (words->count > 1)
        return syntax_error("too many arguments");
    return read_degree(words->count == 1 ? words->items[0] : NULL, "1");
}

static Directive read_distribute(const NameList *words)
{
    if (words->count < 2 || words->count > 3)
        return syntax_error("it takes a table and one or two methods");
    const char *second = words->count == 3 ? words->items[2] : "";
    for (size_t index = 0; index < COUNT_OF(distribution_methods); index++) {
        if (strcasecmp(words->items[1], distribution_methods[index].first) != 0 ||
            strcasecmp(second, distribution_methods[index].second) != 0)
            continue;
        const DirectiveKind kind = distribution_methods[index].kind;
        return (Directive){.kind = kind,
                           .table = words->items[0],
                           .reason = kind == DIRECTIVE_NONE
                                         ? "the table is not partitioned"
                                         : "the plan has no parallel step that it applies to"};
    }
    return syntax_error("there is no such distribution");
}

static Directive read_hint(const Hint *hint)
{
    if (hint_is(hint, "PARALLEL"))
        return read_parallel(&hint->arguments);
    if (hint_is(hint, "NO_PARALLEL") || hint_is(hint, "NOPARALLEL"))
        return read_no_parallel(&hint->arguments);
    if (hint_is(hint, "PQ_DISTRIBUTE"))
        return read_distribute(&hint->arguments);
    for (size_t index = 0; index < COUNT_OF(unsupported_hints); index++)
        if (hint_is(hint, unsupported_hints[index]))
            return (Directive){.reason = "the hint is not supported"};
    return syntax_error(*hint->name == '\0' ? "the hint is malformed" : "there is no such hint");
}

static bool names_a_table(const PlanNodeList *nodes, const char *name)
{
    FOR_EACH (node, nodes)
        if (plan_node_is_named(*node, name))
            return true;
    return false;
}

DirectiveList directives_from_hints(const Plan *plan, const HintList *hints)
{
    DirectiveList directives = {0};
    const PlanNodeList nodes = plan_nodes(plan);
    FOR_EACH (hint, hints) {
        Directive directive = read_hint(hint);
        if (directive.table != NULL && !names_a_table(&nodes, directive.table))
            directive = (Directive){.outcome = HINT_UNRESOLVED,
                                    .reason = "the plan has no table of that name or alias"};
        directive.text = hint->text;
        LIST_APPEND(plan->arena, &directives, directive);
    }
    return directives;
}
