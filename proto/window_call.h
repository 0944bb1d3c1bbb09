/* window_call.h: one function of a window step, and the rows that it sees. */
#pragma once
#include "common/expressions/expr.h"

typedef enum {
    WINDOW_ROW_NUMBER,
    WINDOW_RANK,
    WINDOW_DENSE_RANK,
    WINDOW_PERCENT_RANK,
    WINDOW_CUME_DIST,
    WINDOW_NTILE,
    WINDOW_LAG,
    WINDOW_LEAD,
    /* These have frames. */
    WINDOW_NTH_VALUE,
    WINDOW_NTH_LAST_VALUE,
    WINDOW_COUNT, /* of rows, if it has no argument */
    WINDOW_SUM,
    WINDOW_MIN,
    WINDOW_MAX,
    /* These are as their namesakes among the aggregates, but texts run together in order. */
    WINDOW_PRODUCT,
    WINDOW_BIT_AND,
    WINDOW_BIT_OR,
    WINDOW_BIT_XOR,
    WINDOW_MOMENTS,
    WINDOW_COMOMENTS,
    WINDOW_HIGHER_MOMENTS,
    WINDOW_CONCATENATE,
    /* A quantile's number is its fraction, at QUOTIENT_SCALE. */
    WINDOW_QUANTILE,
    WINDOW_QUANTILE_PAIR, /* the values on both sides of it, as the state of $quantile_cont */
    WINDOW_MODE,
    WINDOW_KIND_COUNT
} WindowKind;

typedef enum { FRAME_ROWS, FRAME_RANGE, FRAME_GROUPS, FRAME_UNIT_COUNT } FrameUnit;

typedef enum {
    EDGE_UNBOUNDED_PRECEDING,
    EDGE_PRECEDING,
    EDGE_CURRENT_ROW,
    EDGE_FOLLOWING,
    EDGE_UNBOUNDED_FOLLOWING,
    EDGE_KIND_COUNT
} EdgeKind;

typedef enum {
    EXCLUDE_NO_OTHERS,
    EXCLUDE_CURRENT_ROW,
    EXCLUDE_GROUP,
    EXCLUDE_TIES,
    EXCLUSION_COUNT
} Exclusion;

enum { FRAME_START, FRAME_END, FRAME_EDGE_COUNT };

typedef struct FrameShape {
    FrameUnit unit;
    EdgeKind edges[FRAME_EDGE_COUNT];
    Exclusion exclusion;
} FrameShape;

/* Under RANGE, an edge's operand is the value at which the frame ends, and its key is the order's
 * key in that value's class and scale. Otherwise the operand counts rows or groups. */
typedef enum {
    OPERAND_ARGUMENT,
    OPERAND_NUMBER, /* ntile's buckets, an offset, or which value */
    OPERAND_START,
    OPERAND_END,
    OPERAND_START_KEY,
    OPERAND_END_KEY,
    OPERAND_COUNT
} OperandRole;

/* A column of the input or, failing that, an integer. */
typedef struct WindowOperand {
    bool is_column;
    ColumnId column;
    int64_t constant;
} WindowOperand;

typedef struct WindowCall {
    WindowKind kind;
    ColumnId column;
    WindowOperand operands[OPERAND_COUNT];
    FrameShape frame;
    bool ignores_nulls, is_distinct;
    bool is_descending; /* the order of the values, for a quantile or mode */
} WindowCall;
typedef LIST(WindowCall) WindowCallList;

static inline bool window_kind_is_rank(WindowKind kind)
{
    return kind <= WINDOW_DENSE_RANK;
}

static inline bool window_kind_is_aggregate(WindowKind kind)
{
    return kind >= WINDOW_COUNT;
}

/* Whether its results over parts of a frame can be merged by plain arithmetic. */
static inline bool window_kind_has_totals(WindowKind kind)
{
    return kind >= WINDOW_COUNT && kind <= WINDOW_MAX;
}

static inline bool edge_has_offset(EdgeKind edge)
{
    return edge == EDGE_PRECEDING || edge == EDGE_FOLLOWING;
}

static inline bool edge_is_unbounded(EdgeKind edge)
{
    return edge == EDGE_UNBOUNDED_PRECEDING || edge == EDGE_UNBOUNDED_FOLLOWING;
}

RETURNS_NONNULL const char *window_kind_name(WindowKind kind);

/* Whether it matters to the call which rows tie in the order. */
bool window_call_needs_peers(const WindowCall *call);
bool window_calls_need_peers(const WindowCallList *calls); /* any of them */

#define WINDOW_ANY_REACH UINT64_MAX

/* How many rows to either side of its own a worker needs, if the workers each have one range of
 * the partition and tell each other their totals. WINDOW_ANY_REACH if there is no such bound. */
uint64_t window_calls_reach(const WindowCallList *calls);
