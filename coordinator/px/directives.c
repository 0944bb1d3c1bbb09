#include "coordinator/px/directives.h"

#include "coordinator/px/plan_nodes.h"

#include <stdlib.h>
#include <strings.h>

static const char no_join[] = "no join is left that it applies to";
static const char no_index[] = "the table has no index";

/* The hints that take no argument or start with a table, and why each would go unused. */
static const struct {
    const char *name;
    DirectiveKind kind;
    bool names_table;
    const char *reason; /* NULL if what it asks for always holds */
} simple_hints[] = {
    {"APPEND", .reason = NULL},
    {"DISABLE_PARALLEL_DML", DIRECTIVE_DISABLE_DML, .reason = "the statement is not DML"},
    {"ENABLE_PARALLEL_DML", DIRECTIVE_ENABLE_DML, .reason = "the statement is not DML"},
    {"FULL", .names_table = true},
    {"INDEX", .names_table = true, no_index},
    {"INDEX_FFS", .names_table = true, no_index},
    {"LEADING", .names_table = true, no_join},
    {"MONITOR", DIRECTIVE_MONITOR, .reason = NULL},
    {"NOAPPEND", .reason = "all but the smallest inserts write new extents"},
    {"NO_INDEX", .names_table = true, no_index},
    {"NO_MONITOR", DIRECTIVE_NO_MONITOR, .reason = NULL},
    {"NO_PQ_CONCURRENT_UNION", .reason = NULL},
    {"NO_PQ_SKEW", DIRECTIVE_NO_SKEW, .names_table = true},
    {"NO_PX_JOIN_FILTER", .names_table = true},
    {"NO_STATEMENT_QUEUING", DIRECTIVE_SKIP_QUEUE, .reason = "a serial statement never queues"},
    {"NO_STMT_QUEUING", DIRECTIVE_SKIP_QUEUE, .reason = "a serial statement never queues"},
    {"ORDERED", .reason = no_join},
    {"PQ_CONCURRENT_UNION", .reason = "all the servers work on one branch after another"},
    {"PQ_SKEW", DIRECTIVE_SKEW, .names_table = true, "the table reaches no parallel join"},
    {"PX_JOIN_FILTER", .names_table = true, "the table probes no join on an integer key"},
    {"STATEMENT_QUEUING", DIRECTIVE_QUEUE, .reason = "a serial statement never queues"},
    {"STMT_QUEUING", DIRECTIVE_QUEUE, .reason = "a serial statement never queues"},
    {"USE_HASH", .names_table = true, no_join},
    {"USE_MERGE", .names_table = true, no_join},
    {"USE_NL", .names_table = true, no_join},
};

/* What may follow the table in PQ_DISTRIBUTE. */
static const struct {
    const char *first, *second;
    DirectiveKind kind;
    bool needs_partitions;
} distribution_methods[] = {
    {"HASH", "HASH", DIRECTIVE_HASH_BOTH, false},
    {"BROADCAST", "NONE", DIRECTIVE_BROADCAST_OUTER, false},
    {"NONE", "BROADCAST", DIRECTIVE_BROADCAST_INNER, false},
    {"PARTITION", "NONE", DIRECTIVE_PARTITION_OUTER, true},
    {"NONE", "PARTITION", DIRECTIVE_PARTITION_INNER, true},
    {"NONE", "NONE", DIRECTIVE_PARTITION_WISE, true},
    {"RANDOM", "", DIRECTIVE_LOAD_RANDOM, false},
    {"NONE", "", DIRECTIVE_LOAD_LOCAL, false},
    {"PARTITION", "", DIRECTIVE_LOAD_BY_PARTITION, true},
    {"RANDOM_LOCAL", "", DIRECTIVE_LOAD_BY_PARTITION, true},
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
        return (Directive){.kind = DIRECTIVE_DECLARED_DEGREE};
    return is_degree(first) ? read_degree(NULL, first) : read_degree(first, "DEFAULT");
}

static Directive read_no_parallel(const NameList *words)
{
    if (words->count > 1)
        return syntax_error("too many arguments");
    return read_degree(words->count == 1 ? words->items[0] : NULL, "1");
}

/* A table, any of its indexes, and a degree unless `fixed_degree` gives one. */
static Directive read_parallel_index(const NameList *words, const char *fixed_degree)
{
    if (words->count == 0)
        return syntax_error("it takes a table");
    const char *last = words->items[words->count - 1];
    const bool has_degree = fixed_degree == NULL && words->count > 1 && is_degree(last);
    const char *unsaid = fixed_degree != NULL ? fixed_degree : "DEFAULT";
    Directive directive = read_degree(words->items[0], has_degree ? last : unsaid);
    directive.is_for_index = true;
    directive.indexes = (NameList){words->items + 1, words->count - 1 - has_degree, 0};
    return directive;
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
                           .reason =
                               distribution_methods[index].needs_partitions
                                   ? "no parallel step has a table that is partitioned to suit it"
                                   : "the plan has no parallel step that it applies to"};
    }
    return syntax_error("there is no such distribution");
}

static Directive read_simple(const Hint *hint, size_t row)
{
    const bool names_table = simple_hints[row].names_table;
    if (names_table != (hint->arguments.count > 0))
        return syntax_error(names_table ? "it takes a table" : "it takes no arguments");
    const char *reason =
        hint->unused_reason != NULL ? hint->unused_reason : simple_hints[row].reason;
    return (Directive){.kind = simple_hints[row].kind,
                       .table = names_table ? hint->arguments.items[0] : NULL,
                       .outcome = reason == NULL || hint->is_used ? HINT_USED : HINT_UNUSED,
                       .reason = reason};
}

static Directive with_degree_reason(Directive directive, bool is_ignored)
{
    if (directive.outcome == HINT_SYNTAX_ERROR)
        return directive;
    if (is_ignored)
        return (Directive){.reason = "optimizer_ignore_parallel_hints is set"};
    directive.reason = directive.is_for_index
                           ? "the plan reads no such index in a way that can be parallel"
                           : "another hint, or the session, sets the degree";
    return directive;
}

static Directive read_hint(const Hint *hint, bool ignores_degrees)
{
    if (hint_is(hint, "PARALLEL"))
        return with_degree_reason(read_parallel(&hint->arguments), ignores_degrees);
    if (hint_is(hint, "NO_PARALLEL") || hint_is(hint, "NOPARALLEL"))
        return with_degree_reason(read_no_parallel(&hint->arguments), ignores_degrees);
    if (hint_is(hint, "PARALLEL_INDEX"))
        return with_degree_reason(read_parallel_index(&hint->arguments, NULL), ignores_degrees);
    if (hint_is(hint, "NO_PARALLEL_INDEX") || hint_is(hint, "NOPARALLEL_INDEX"))
        return with_degree_reason(read_parallel_index(&hint->arguments, "1"), ignores_degrees);
    if (hint_is(hint, "PQ_DISTRIBUTE"))
        return read_distribute(&hint->arguments);
    for (size_t row = 0; row < COUNT_OF(simple_hints); row++)
        if (hint_is(hint, simple_hints[row].name))
            return read_simple(hint, row);
    return syntax_error(*hint->name == '\0' ? "the hint is malformed" : "there is no such hint");
}

static bool names_a_table(const PlanNodeList *nodes, const char *name)
{
    FOR_EACH (node, nodes)
        if (plan_node_is_named(*node, name))
            return true;
    return false;
}

DirectiveList directives_from_hints(const Plan *plan, const HintList *hints, bool ignores_degrees)
{
    DirectiveList directives = {0};
    const PlanNodeList nodes = plan_nodes(plan);
    FOR_EACH (hint, hints) {
        Directive directive = read_hint(hint, ignores_degrees);
        if (directive.table != NULL && !hint->is_used && !names_a_table(&nodes, directive.table))
            directive = (Directive){.outcome = HINT_UNRESOLVED,
                                    .reason = "the plan has no table of that name or alias"};
        directive.text = hint->text;
        LIST_APPEND(plan->arena, &directives, directive);
    }
    return directives;
}

bool directives_have(const DirectiveList *directives, DirectiveKind kind)
{
    FOR_EACH (directive, directives)
        if (directive->kind == kind)
            return true;
    return false;
}
