/* ast.h: the syntax tree of a statement. It lives in an arena, and the binder only reads it.
 * A position is the 1-based byte in the statement's text, as in Error. */
#pragma once
#include "coordinator/sql/ast_ddl.h"
#include "coordinator/sql/ast_dml.h"
#include "coordinator/sql/hints.h"
#include "proto/window_call.h"

typedef enum {
    AST_NULL,
    AST_BOOLEAN,
    AST_NUMBER,
    AST_STRING,
    AST_PARAMETER,
    AST_COLUMN,
    AST_STAR,
    AST_DEFAULT,
    AST_ROW,      /* two or more arguments in parentheses */
    AST_OPERATOR, /* `name` is its symbol */
    AST_FUNCTION,
    AST_CAST,
    AST_INTERVAL, /* an amount, and any unit after TO; `name` is any unit before it */
    AST_COMPARE,
    AST_AND,
    AST_OR,
    AST_NOT,
    AST_IS_NULL,
    AST_BETWEEN,     /* value, low, high */
    AST_IN_LIST,     /* value, items */
    AST_CASE,        /* condition, result, ..., ELSE result */
    AST_SIMPLE_CASE, /* value, then as AST_CASE with candidates for conditions */
    AST_ARRAY,       /* of its arguments, or of the rows of its query */
    AST_ANY_ELEMENT, /* value `comparison` ANY (array) */
    AST_SUBQUERY,
    AST_EXISTS,
    AST_ANY /* argument `comparison` ANY (query); IN and ALL are written with it */
} AstExprKind;

typedef struct AstOrderItem {
    AstExpr *expr; /* an AST_STAR for ALL */
    bool is_descending, nulls_first;
} AstOrderItem;
typedef LIST(AstOrderItem) AstOrderList;

struct AstExpr {
    AstExprKind kind;
    int32_t position;
    uint32_t depth; /* of the tree below */
    AstExprList arguments;
    AstName name;          /* COLUMN, OPERATOR, FUNCTION and INTERVAL */
    AstQuery *query;       /* SUBQUERY, EXISTS, ANY and ARRAY */
    Comparison comparison; /* COMPARE, ANY and ANY_ELEMENT */
    union {
        bool truth;        /* BOOLEAN */
        Text literal;      /* NUMBER and STRING; terminated */
        uint32_t number;   /* PARAMETER; from 1 */
        AstName qualifier; /* COLUMN and STAR */
        AstType type;      /* CAST */
        struct {
            bool is_distinct, ignores_nulls;
            AstExpr *filter;
            const struct AstWindow *window; /* its expressions follow the arguments */
            AstOrderList order_by;
            const char *label; /* names the result column where the function's name does not */
        } call;                /* FUNCTION */
    };
};

typedef struct AstAlias {
    AstName name;
    AstNameList columns;
} AstAlias;

typedef enum { AST_JOIN_INNER, AST_JOIN_LEFT, AST_JOIN_RIGHT, AST_JOIN_FULL } AstJoinKind;

/* A cross join is an inner join with no condition. */
typedef struct AstJoin {
    AstJoinKind kind;
    AstTable *left, *right;
    AstExpr *condition;
    AstNameList using_columns;
    bool is_natural;
} AstJoin;

typedef enum { AST_SAMPLE_UNSTATED, AST_SAMPLE_ROWS, AST_SAMPLE_PERCENT } AstSampleUnit;

typedef struct AstSample {
    AstExpr *size, *seed; /* the seed may be NULL */
    AstSampleUnit unit;
    AstName method;
} AstSample;

typedef enum { AST_TABLE_NAMED, AST_TABLE_FUNCTION, AST_TABLE_QUERY, AST_TABLE_JOIN } AstTableKind;

struct AstTable {
    AstTableKind kind;
    int32_t position;
    uint32_t depth;
    AstAlias alias;
    AstName partition; /* NAMED: PARTITION (p) */
    bool is_lateral;
    bool is_target;          /* of a change, and so never a query of WITH */
    bool has_ordinality;     /* a function also numbers its rows */
    const AstSample *sample; /* may be NULL */
    union {
        AstName name;
        AstExpr *function;
        AstQuery *query;
        AstJoin join;
    };
};

/* An entry of REPLACE or, with no replacement, of EXCLUDE. */
typedef struct AstStarChange {
    AstName table, name;
    AstExpr *replacement;
} AstStarChange;
typedef LIST(AstStarChange) AstStarChangeList;

typedef struct AstSelectItem {
    AstExpr *expr;
    AstName alias;
    AstStarChangeList star_changes;
} AstSelectItem;
typedef LIST(AstSelectItem) AstSelectItemList;

typedef struct AstGroupBy {
    AstExprList keys;
    bool is_present, is_all;
} AstGroupBy;

typedef struct AstFrame {
    bool is_present;
    FrameShape shape;
    AstExpr *offsets[FRAME_EDGE_COUNT];
} AstFrame;

typedef struct AstWindow {
    AstName name; /* in a WINDOW clause */
    AstName base; /* the window that it adds to */
    AstExprList partition;
    AstOrderList order;
    AstFrame frame;
    size_t argument_count; /* of the call that it follows */
} AstWindow;
typedef LIST(AstWindow) AstWindowList;

typedef struct AstSelect {
    bool is_distinct;
    AstSelectItemList items;
    AstTableList from;
    const AstSample *sample; /* of the rows of FROM; may be NULL */
    AstExpr *where, *having;
    AstGroupBy group_by;
    AstWindowList windows;
    AstExpr *qualify;
    AstExprList distinct_on;
} AstSelect;

typedef struct AstLimit {
    AstExpr *count, *offset; /* either may be NULL */
    bool is_percent, has_ties;
} AstLimit;

typedef enum { AST_SHARING_UNSTATED, AST_MATERIALIZED, AST_NOT_MATERIALIZED } AstWithSharing;

struct AstWith {
    AstAlias alias;
    AstQuery *query;
    AstWithSharing sharing;
    bool is_recursive;    /* its clause has that word */
    int32_t self_mention; /* where the query first has a table of its own name, or 0 */
};

typedef enum {
    AST_QUERY_SELECT,
    AST_QUERY_VALUES,
    AST_QUERY_NESTED,   /* one operand in parentheses, with clauses both inside and outside them */
    AST_QUERY_DESCRIBE, /* one operand */
    AST_QUERY_UNION_ALL,
    AST_QUERY_UNION,
    AST_QUERY_INTERSECT_ALL,
    AST_QUERY_EXCEPT_ALL,
    AST_QUERY_INTERSECT,
    AST_QUERY_EXCEPT
} AstQueryKind;

struct AstQuery {
    AstQueryKind kind;
    int32_t position;
    uint32_t depth;
    AstWithList with;
    AstOrderList order_by;
    AstLimit limit;
    union {
        AstSelect select;
        AstExprList rows;      /* VALUES: each is an AST_ROW, here of one or more arguments */
        AstQueryList operands; /* the rest: a chain of one operator is one flat list */
    };
};

static inline bool ast_query_has_clauses(const AstQuery *query)
{
    return query->with.count > 0 || query->order_by.count > 0 || query->limit.count != NULL ||
           query->limit.offset != NULL;
}

typedef struct AstOption {
    AstName name;
    const char *value; /* NULL if the option stands alone, or has a list */
    NameList items;    /* of a list */
    NameList keys;     /* one per item, if the list is written {key: item, ...} */
} AstOption;
typedef LIST(AstOption) AstOptionList;

typedef enum {
    AST_STATEMENT_EMPTY,
    AST_STATEMENT_QUERY,
    AST_STATEMENT_CREATE_TABLE, /* with `definitions` or a `query` */
    AST_STATEMENT_DROP_TABLE,
    AST_STATEMENT_CREATE_VIEW, /* `text` is its `query` as written */
    AST_STATEMENT_DROP_VIEW,
    AST_STATEMENT_ALTER_TABLE,
    AST_STATEMENT_TRUNCATE,
    AST_STATEMENT_CREATE_INDEX, /* its `name` may be left out */
    AST_STATEMENT_ALTER_INDEX,
    AST_STATEMENT_DROP_INDEX,
    AST_STATEMENT_CREATE_TABLESPACE,
    AST_STATEMENT_DROP_TABLESPACE,
    AST_STATEMENT_INSERT, /* with no `query` for DEFAULT VALUES */
    AST_STATEMENT_UPDATE,
    AST_STATEMENT_DELETE,
    AST_STATEMENT_MERGE,
    AST_STATEMENT_COPY_FROM,
    AST_STATEMENT_COPY_TO, /* always with a `query` */
    AST_STATEMENT_CALL     /* of the procedure `name`, with `options` as its arguments */
} AstStatementKind;

/* EXPLAIN_STORE is Oracle's EXPLAIN PLAN FOR, which keeps the plan for DBMS_XPLAN.DISPLAY. */
typedef enum { EXPLAIN_NONE, EXPLAIN_PLAN, EXPLAIN_STORE, EXPLAIN_ANALYZE } ExplainMode;

/* FROM 'x' is a call of this function, on the text. */
#define AST_FILE_CALL "$file"
/* {key: value, ...}, which only a file's option can be, is a call of this on both in turn. */
#define AST_MAP "{}"

static inline bool ast_is_map(const AstExpr *tree)
{
    return tree->kind == AST_FUNCTION && strcmp(tree->name.text, AST_MAP) == 0;
}

/* `name => value` is a call of this function, on the name as a column and on the value. */
#define AST_NAMED_ARGUMENT "=>"

static inline bool ast_is_named_argument(const AstExpr *tree)
{
    return tree->kind == AST_FUNCTION && strcmp(tree->name.text, AST_NAMED_ARGUMENT) == 0;
}
/* GROUPING SETS is a call of this function, as ROLLUP and CUBE are of theirs. () is an AST_ROW. */
#define AST_GROUPING_SETS "grouping sets"
/* The operator that follows a column in one of Oracle's outer joins. */
#define AST_OUTER_MARK "(+)"

typedef struct AstStatement {
    AstStatementKind kind;
    ExplainMode explain;
    const char *statement_id; /* of EXPLAIN PLAN, or NULL */
    HintList hints;           /* of every block, in the order written */
    AstName name;             /* of the table or procedure */
    AstNameList columns;
    AstColumnDefinitionList definitions;
    AstQuery *query;
    uint32_t parameter_count; /* the highest $n */
    bool is_conditional;      /* IF [NOT] EXISTS */
    bool replaces;            /* OR REPLACE */
    const char *text;         /* COPY's path; NULL for STDIN and STDOUT */
    bool opens_block;         /* a call that follows BEGIN */
    const char *degree;       /* the PARALLEL clause: "parallel", "noparallel", a number or NULL */
    AstOptionList options;
    AstDefinition ddl;
    AstChange dml;
    const struct AstFunction *function; /* of CREATE FUNCTION */
} AstStatement;

/* Whether the statement changes rows, and has no other effect before its commit. */
static inline bool ast_is_plain_change(const AstStatement *statement)
{
    return statement->kind >= AST_STATEMENT_INSERT && statement->kind <= AST_STATEMENT_MERGE &&
           statement->explain == EXPLAIN_NONE && statement->dml.returning == NULL;
}

/* Whether it is run again when it loses a conflict. DDL that sorts or rewrites a table is not,
 * since it takes so long that it would only lose again. */
static inline bool ast_is_repeatable(const AstStatement *statement)
{
    if (statement->kind != AST_STATEMENT_ALTER_TABLE)
        return statement->kind == AST_STATEMENT_TRUNCATE || ast_is_plain_change(statement);
    const AstAlterationKind kind = statement->ddl.alterations.items[0].kind;
    return kind == AST_ALTER_ADD_PARTITION || kind == AST_ALTER_DROP_PARTITION ||
           kind == AST_ALTER_TRUNCATE_PARTITION || kind == AST_ALTER_EXCHANGE_PARTITION;
}

/* The item of a statement that is `SELECT expression` and no more, or NULL. */
const AstExpr *ast_lone_expression(const AstStatement *tree);
