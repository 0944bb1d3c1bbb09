/* node.h: the inside of an evaluator. Expressions are compiled to a graph of nodes, in which equal
 * subexpressions are one node, and nodes run over frames.
 *
 * A node yields a vector (node_run) or, if it is a condition, marks (node_test). A frame is a set
 * of rows: the whole batch, those of a parent frame that reach some branch, or the entries of a
 * dictionary. No frame is empty. */
#pragma once
#include "common/error.h"
#include "common/expressions/exact.h"

typedef struct Node Node;
typedef LIST(Node *) NodeList;
typedef struct DictionaryCache DictionaryCache;
typedef struct Membership Membership;

typedef struct Frame {
    const struct Frame *parent;
    const uint32_t *rows;  /* of the parent */
    const Vector *columns; /* of the outermost frame */
    bool is_dictionary;    /* then columns[0] stands for the one column in use */
    size_t count;
    uint64_t id;
    uint64_t *last_id; /* the evaluator's */
    Arena *scratch, *arena;
} Frame;

/* A condition's answer. */
typedef struct Truth {
    uint8_t *marks;       /* the caller's array: 1 where it is true, else 0 */
    bool wants_nulls;     /* whether the caller tells NULL from false */
    const uint8_t *nulls; /* if so: a byte per row, or absent if no row is NULL */
} Truth;

typedef Status NodeRunner(Node *node, const Frame *frame, Vector *out, Error *err);
typedef Status NodeTester(Node *node, const Frame *frame, Truth *truth, Error *err);

struct Node {
    const Expr *expr;
    NodeList arguments;
    NodeRunner *run; /* a node has this or `test` */
    NodeTester *test;
    Node *only_column; /* the column that it uses, if there is exactly one */
    bool has_columns, can_fail, is_costly, is_shared;
    bool has_failed; /* when tried on rows that do not reach it */
    uint64_t frame_id;
    Vector value; /* over that frame */
    DictionaryCache *cache;
    bool is_negated; /* of an interval or a membership */
    union {
        size_t position; /* of a column in the batch */
        Interval interval;
        Membership *membership;
        Dictionary *labels; /* of a CASE whose results are codes */
        void *call_state;
    };
};

/* compile.c: a node per expression. */
NodeList nodes_compile(Arena *arena, const ExprList *exprs, const ColumnList *layout);

/* node.c */
MUST_CHECK Status node_run(Node *node, const Frame *frame, Vector *out, Error *err);
MUST_CHECK Status node_test(Node *node, const Frame *frame, Truth *truth, Error *err);
/* As node_run, but by the node's own means, and not from a cache. */
MUST_CHECK Status node_compute(Node *node, const Frame *frame, Vector *out, Error *err);
/* Only the marked rows, of which there are `wanted_count` and at least one, may raise an error. The
 * others get arbitrary results. */
MUST_CHECK Status node_run_where(Node *node, const Frame *frame, const uint8_t *wanted,
                                 size_t wanted_count, Vector *out, Error *err);
MUST_CHECK Status node_test_where(Node *node, const Frame *frame, const uint8_t *wanted,
                                  size_t wanted_count, Truth *truth, Error *err);
/* Makes the answer NULL in these rows, which may be absent. */
void truth_set_nulls(Truth *truth, const uint8_t *nulls, size_t count);
/* Where either is NULL; each of the three may be absent. */
const uint8_t *nulls_union(Arena *arena, const uint8_t *first, const uint8_t *second, size_t count);

/* dictionary.c: answers from results per entry; false if the node must go row by row. */
bool node_run_by_dictionary(Node *node, const Frame *frame, const Vector *codes, Vector *out);

/* logic.c */
NodeTester test_connective, test_not, test_is_null;
/* compare.c */
NodeTester test_interval, test_comparison;
/* membership.c: for an IN list, or an equality with a constant. */
RETURNS_NONNULL Membership *membership_create(Arena *arena, const Expr *expr);
NodeTester test_membership;
/* branches.c */
NodeRunner run_case, run_coalesce;
/* call.c and conversion.c */
NodeRunner run_call, run_cast;
