/* directives.h: what a statement's hints ask of the parallel planner, and what became of each. */
#pragma once
#include "coordinator/sql/hints.h"
#include "proto/plan.h"

typedef enum {
    DIRECTIVE_NONE,           /* the hint cannot be followed */
    DIRECTIVE_DEGREE,         /* `degree` servers */
    DIRECTIVE_DEFAULT_DEGREE, /* a server per core */
    DIRECTIVE_AUTO_DEGREE,    /* automatic, and at least `degree` */
    DIRECTIVE_DECLARED_DEGREE,
    DIRECTIVE_ENABLE_DML,
    DIRECTIVE_DISABLE_DML,
    DIRECTIVE_QUEUE,
    DIRECTIVE_SKIP_QUEUE,
    DIRECTIVE_MONITOR,
    DIRECTIVE_NO_MONITOR,
    DIRECTIVE_HASH_BOTH,
    DIRECTIVE_SKEW,
    DIRECTIVE_NO_SKEW,
    DIRECTIVE_BROADCAST_OUTER,
    DIRECTIVE_BROADCAST_INNER,
    DIRECTIVE_PARTITION_OUTER, /* the outer input goes to the inner one's partitions */
    DIRECTIVE_PARTITION_INNER,
    DIRECTIVE_PARTITION_WISE,
    DIRECTIVE_LOAD_BY_PARTITION,
    DIRECTIVE_LOAD_RANDOM,
    DIRECTIVE_LOAD_LOCAL
} DirectiveKind;

typedef enum { HINT_UNUSED, HINT_UNRESOLVED, HINT_SYNTAX_ERROR, HINT_USED } HintOutcome;

typedef struct Directive {
    DirectiveKind kind;
    const char *table; /* NULL if it is about the whole statement */
    uint64_t degree;
    const char *text;
    HintOutcome outcome; /* whoever follows the hint sets HINT_USED */
    const char *reason;  /* why it is not used */
    bool is_for_index;   /* a degree for reading one of `indexes`, or any if it lists none */
    NameList indexes;
} Directive;
typedef LIST(Directive) DirectiveList;

/* One for each hint, in the plan's arena. */
DirectiveList directives_from_hints(const Plan *plan, const HintList *hints, bool ignores_degrees);
bool directives_have(const DirectiveList *directives, DirectiveKind kind);
