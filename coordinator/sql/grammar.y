/* grammar.y: tokens to a syntax tree. SQL that pxq does not have mostly needs no rule here:
 * parse_errors.c recognises it by the token at which the parse stops. */
%require "3.6"
%define api.pure full
%define api.prefix {sql_}
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {int32_t}
%define api.header.include {"coordinator/sql/grammar.h"}
%locations
%param {Parser *parser}
%expect 0

%code requires {
#include "coordinator/sql/parse_state.h"
}

%code provides {
int parser_next_token(SQL_STYPE *value, SQL_LTYPE *position, Parser *parser);
}

%code {
#include "coordinator/sql/ast_build.h"
#include "coordinator/sql/ast_changes.h"
#include "coordinator/sql/ddl/definitions.h"
#include "coordinator/sql/ast_shorthands.h"
#include "coordinator/sql/ast_window.h"
#include "coordinator/sql/qualified_names.h"
#include "coordinator/sql/query_build.h"

#undef yylex
#define yylex parser_next_token
/* A rule stands where its first token does. */
#define YYLLOC_DEFAULT(current, rule, length) ((current) = YYRHSLOC(rule, (length) > 0))
#define YYMAXDEPTH (10 * SQL_MAX_DEPTH)

#define STATEMENT (parser->statement)
#define OPERANDS(...) AST_LIST(parser, __VA_ARGS__)
#define NO_NAME ((AstName){0})
#define CLEAR(value) memset(&(value), 0, sizeof(value))
#define APPEND(list, ...) LIST_APPEND(parser->arena, &(list), __VA_ARGS__)
#define START(list, ...) (CLEAR(list), APPEND(list, __VA_ARGS__))

static void sql_error(const SQL_LTYPE *position, Parser *parser, const char *message)
{
    if (strcmp(message, "memory exhausted") == 0)
        ast_fail_too_deep(parser, *position);
    else
        parser_fail_at_token(parser, *position);
}
}

%token <Text> NUMBER STRING
%token <Comparison> COMPARISON
%token ARROW CONCATENATE DOUBLE_COLON
%token <const char *> MATCHES
%token <uint32_t> PARAMETER
%token <AstName> OVERLAPS TRY_CAST
/* Each is several words. The second is WITH [LOCAL] TIME ZONE or WITHOUT TIME ZONE. */
%token <AstName> AT_TIME_ZONE ZONE_SUFFIX
/* KEEP (DENSE_RANK, WITH ORDINALITY and BETWEEN SYMMETRIC. */
%token <AstName> KEEP_RANKED WITH_ORDINALITY BETWEEN_SYMMETRIC
%token <AstName> ISNULL NOTNULL UNIQUE
%token <const char *> LIKE_SYMBOL
%token <AstName> ARRAY COLLATE
%token <AstName> FRAME_UNIT NULL_TREATMENT QUALIFY WINDOW
%token <AstName> IDENTIFIER OVER PARALLEL PARTITION
%token <AstName> ALL ALTER ANALYZE AND ANY AS ASC BETWEEN BY CASE CAST COPY CREATE CROSS DEFAULT
%token <AstName> DESC DISTINCT DROP ELSE END ESCAPE EXCEPT EXISTS EXPLAIN EXTRACT FALSE FETCH FILTER
%token <AstName> FIRST FOR FROM FULL GROUP HAVING IF ILIKE IN INNER INSERT INTERSECT INTERVAL INTO
%token <AstName> IS JOIN LAST LEFT LIKE LIMIT MATERIALIZED NATURAL NOT NULL NULLS OFFSET ON ONLY OR
%token <AstName> ORDER OUTER POSITION PRECISION REPLACE RIGHT ROWS SELECT SESSION SET SHOW SUBSTRING
%token <AstName> TABLE THEN TO TRIM TRUE UNION UNKNOWN USING VALUES VARYING WHEN WHERE WITH
%token <AstName> VIEW
%token <AstName> DESCRIBE LATERAL TABLESAMPLE
%token OUTER_MARK
%token <AstName> DELETE MERGE RETURNING TRUNCATE UPDATE
/* SIZE is such as 64K. The rest are never scanned: each asks for a phrase, not a statement. */
%token SIZE START_EXPR START_NAME START_QUERY START_STORED_EXPR START_TABLE_NAME START_TYPE
%token <AstName> OVERLAY PLACING SIMILAR WITHIN
%token <const char *> BIT_OPERATOR
%token DOUBLE_SLASH
/* Classes of words: current_date and its like; LEADING, TRAILING and BOTH; YEAR to MICROSECOND;
 * and two for features that are refused, of which the first may be names. */
%token <AstName> CLOCK TRIM_SIDE UNIT CLAUSE_WORD RESERVED

%type <AstName> bare_option_name
%type <AstName> name function_name bare_alias plain_word special_function label table_name
%type <AstName> item_alias type_name
%type <AstNameList> names column_names
%type <NameList> type_modifiers
%type <AstName> zoned_type_name
%type <AstName> collation
%type <AstType> type element_type
%type <AstName> insert_alias target_alias partition_name
%type <AstAssignment> assignment
%type <AstAssignmentList> assignments
%type <AstMergeClause> conflict_action merge_action
%type <AstMatch> match
%type <AstExpr *> assigned_column merge_condition delete_where
%type <AstExprList> assigned_columns inserted_columns
%type <const char *> setting like_operator
%type <bool> not distinct descending
%type <Comparison> comparison
%type <AstExpr *> expr predicate operand primary literal interval call special_call
%type <AstExpr *> case_value case_default where having row offset row_count
%type <AstExpr *> argument
%type <AstExprList> partition_by arguments exprs rows branches
%type <AstQuery *> query bare_query query_in_parentheses query_term simple_query
%type <AstWithList> with with_items
%type <AstWith> with_item
%type <AstWithSharing> with_sharing
%type <AstSample *> table_sample query_sample sample sample_size oracle_sample
%type <AstStarChangeList> star_changes exclusions replacements
%type <AstStarChange> exclusion replacement
%type <AstExpr *> star sort_value
%type <AstQuery *> description
%type <AstTable *> single_table
%type <AstSelect> select_head
%type <AstSelectItemList> select_items
%type <AstSelectItem> select_item
%type <AstGroupBy> group_by
%type <AstExprList> group_items map_entries
%type <AstOption> option_value settings keyed_settings
%type <AstExpr *> group_item
%type <AstOrderList> order_by optional_order_by order_items
%type <AstOrderItem> order_item
%type <AstLimit> window optional_window limit
%type <AstSelect> select_distinct
%type <AstWindow> over window_in_parentheses named_window
%type <AstWindowList> window_clause named_windows
%type <AstFrame> frame frame_extent frame_edge
%type <AstName> base_window frame_unit frame_exclusion
%type <AstExpr *> qualify modified_call
%type <bool> percent ties any_or_all first_or_last
%type <AstExpr *> array_literal slice_bound
%type <AstTableList> from tables
%type <AstTable *> table joined_table
%type <AstAlias> alias optional_alias
%type <AstJoinKind> join_kind
%type <AstJoin> join_condition

%left UNION EXCEPT
%left INTERSECT
%left OR
%left AND
%precedence NOT
%nonassoc IS ISNULL NOTNULL
%nonassoc COMPARISON '='
%left CONCATENATE BIT_OPERATOR
%left '+' '-'
%left '*' '/' '%' DOUBLE_SLASH
%left '^'
%left AT_TIME_ZONE
%precedence COLLATE
%precedence PREFIX
/* These outrank PREFIX so that a word or parenthesis continues what stands before it. */
%precedence DOUBLE_COLON UNIT ')' NULL_TREATMENT
%left JOIN CROSS NATURAL INNER LEFT RIGHT FULL OUTER

%%

input
    : statement { check_explained(parser, @1); }
    | statement ';' { check_explained(parser, @1); }
    | START_EXPR expr { parser->phrase.expr = $2; }
    | START_NAME name { parser->phrase.name = $2; }
    | START_QUERY query { parser->phrase.query = $2; }
    | START_STORED_EXPR expr { STATEMENT->dml.condition = $2; }
    | START_TABLE_NAME table_name { parser->phrase.name = writable_name(parser, $2); }
    | START_TYPE type { parser->phrase.type = $2; }
    ;

statement
    : %empty
    | planned_statement
    | description { STATEMENT->kind = AST_STATEMENT_QUERY; STATEMENT->query = $1; }
    | EXPLAIN planned_statement { STATEMENT->explain = EXPLAIN_PLAN; }
    | EXPLAIN IDENTIFIER statement_id FOR planned_statement
        { require_word(parser, $2, "plan"); STATEMENT->explain = EXPLAIN_STORE; }
    | EXPLAIN analyze planned_statement { STATEMENT->explain = EXPLAIN_ANALYZE; }
    ;

statement_id
    : %empty
    | SET IDENTIFIER '=' STRING
        { require_word(parser, $2, "statement_id"); STATEMENT->statement_id = $4.bytes; }
    ;

analyze: ANALYZE | '(' ANALYZE ')' ;

planned_statement
    : query { STATEMENT->kind = AST_STATEMENT_QUERY; STATEMENT->query = $1; }
    | definition_verb { definition_parse(parser); }
    | change returning
    | with change returning { ast_change_with(parser, $1); }
    | COPY table_name column_names FROM copy_file
        {
            STATEMENT->kind = AST_STATEMENT_COPY_FROM;
            STATEMENT->name = writable_name(parser, $2);
            STATEMENT->columns = $3;
        }
    | COPY table_name column_names TO copy_file
        {
            STATEMENT->kind = AST_STATEMENT_COPY_TO;
            STATEMENT->query = ast_select_table(parser, $2, $3);
        }
    | COPY query_in_parentheses TO copy_file
        { STATEMENT->kind = AST_STATEMENT_COPY_TO; STATEMENT->query = $2; }
    ;

/* The parser needs no token after these to reduce, so the rest is left for ddl/ to read. */
definition_verb: ALTER | CREATE | DROP | TRUNCATE ;

change
    : INSERT INTO insert_target inserted_rows on_conflict { STATEMENT->kind = AST_STATEMENT_INSERT; }
    | UPDATE target SET assignments from where
        { ast_change(parser, AST_STATEMENT_UPDATE, $5, $6); STATEMENT->dml.assignments = $4; }
    | DELETE optional_from target where
        { ast_change(parser, AST_STATEMENT_DELETE, (AstTableList){0}, $4); }
    | DELETE optional_from target USING tables where
        { ast_change(parser, AST_STATEMENT_DELETE, $5, $6); }
    | MERGE INTO target USING table ON expr merge_clauses
        {
            ast_change(parser, AST_STATEMENT_MERGE, (AstTableList){0}, $7);
            APPEND(STATEMENT->dml.sources, $5);
        }
    ;

returning: %empty | RETURNING select_items { ast_returning(parser, @1, $2); } ;
optional_from: %empty | FROM ;
target: table_name partition_name target_alias { ast_change_target(parser, $1, $2, $3); } ;
insert_target: table_name partition_name insert_alias { ast_change_target(parser, $1, $2, $3); } ;
insert_alias: %empty { CLEAR($$); } | AS name { $$ = $2; } ;
target_alias: %empty { CLEAR($$); } | IDENTIFIER | UNIT | AS name { $$ = $2; } ;
partition_name: %empty { CLEAR($$); } | PARTITION '(' name ')' { $$ = $3; } ;

inserted_rows
    : query { STATEMENT->query = $1; }
    | '(' names ')' query { STATEMENT->columns = $2; STATEMENT->query = $4; }
    | DEFAULT VALUES
    ;

on_conflict
    : %empty
    | ON IDENTIFIER column_names IDENTIFIER conflict_action
        {
            require_word(parser, $2, "conflict");
            require_word(parser, $4, "do");
            STATEMENT->dml.conflict_columns = $3;
            ast_merge_clause(parser, @1, AST_MATCHED, NULL, $5);
        }
    ;

conflict_action
    : IDENTIFIER { require_word(parser, $1, "nothing"); $$ = (AstMergeClause){.action = AST_DO_NOTHING}; }
    | UPDATE SET assignments where
        { $$ = (AstMergeClause){AST_DO_UPDATE, .assignments = $3, .condition = $4}; }
    ;

assignments: assignment { START($$, $1); } | assignments ',' assignment { $$ = $1; APPEND($$, $3); } ;

assignment
    : assigned_column '=' expr { $$ = (AstAssignment){OPERANDS($1), $3}; }
    | '(' assigned_columns ')' '=' expr { $$ = (AstAssignment){$2, $5}; }
    ;

assigned_columns
    : assigned_column { START($$, $1); }
    | assigned_columns ',' assigned_column { $$ = $1; APPEND($$, $3); }
    ;

assigned_column
    : name { $$ = ast_column(parser, NO_NAME, $1); }
    | name '.' label { $$ = ast_column(parser, $1, $3); }
    ;

merge_clauses: merge_clause | merge_clauses merge_clause ;

merge_clause
    : WHEN match merge_condition THEN merge_action { ast_merge_clause(parser, @1, $2, $3, $5); } ;

match
    : IDENTIFIER { require_word(parser, $1, "matched"); $$ = AST_MATCHED; }
    | NOT IDENTIFIER { require_word(parser, $2, "matched"); $$ = AST_NOT_MATCHED; }
    | NOT IDENTIFIER BY IDENTIFIER
        {
            require_word(parser, $2, "matched");
            $$ = strcmp($4.text, "source") == 0 ? AST_NOT_MATCHED_BY_SOURCE : AST_NOT_MATCHED;
            require_word(parser, $4, $$ == AST_NOT_MATCHED ? "target" : "source");
        }
    ;

merge_condition: %empty { $$ = NULL; } | AND expr { $$ = $2; } ;
delete_where: %empty { $$ = NULL; } | DELETE WHERE expr { $$ = $3; } ;
inserted_columns: %empty { CLEAR($$); } | '(' assigned_columns ')' { $$ = $2; } ;

merge_action
    : UPDATE SET assignments where delete_where
        {
            $$ = (AstMergeClause){AST_DO_UPDATE, .assignments = $3, .condition = $4,
                                  .delete_condition = $5};
        }
    | DELETE { $$ = (AstMergeClause){.action = AST_DO_DELETE}; }
    | INSERT inserted_columns VALUES '(' exprs ')' where
        { $$ = (AstMergeClause){AST_DO_INSERT, .columns = $2, .values = $5, .condition = $7}; }
    | INSERT DEFAULT VALUES { $$ = (AstMergeClause){.action = AST_DO_INSERT}; }
    | IDENTIFIER IDENTIFIER
        {
            require_word(parser, $1, "do");
            require_word(parser, $2, "nothing");
            $$ = (AstMergeClause){.action = AST_DO_NOTHING};
        }
    ;

copy_file
    : copy_place
    | copy_place optional_with '(' options ')'
    | copy_place optional_with bare_options
    ;

copy_place
    : STRING { STATEMENT->text = $1.bytes; }
    | IDENTIFIER
        {
            if (strcmp($1.text, "program") == 0)
                parser_refuse(parser, @1, "COPY with a PROGRAM");
            else if (strcmp($1.text, "stdin") != 0 && strcmp($1.text, "stdout") != 0)
                parser_fail(parser, @1, SQLSTATE_SYNTAX_ERROR,
                            "COPY takes STDIN, STDOUT or a file's name in single quotes");
        }
    ;

bare_options: bare_option | bare_options bare_option ;

bare_option
    : bare_option_name { APPEND(STATEMENT->options, (AstOption){.name = $1}); }
    | bare_option_name STRING { APPEND(STATEMENT->options, (AstOption){$1, .value = $2.bytes}); }
    | bare_option_name AS STRING { APPEND(STATEMENT->options, (AstOption){$1, .value = $3.bytes}); }
    ;

bare_option_name: IDENTIFIER | ESCAPE | NULL ;

optional_with: %empty | WITH ;
options: option | options ',' option ;

option
    : label { APPEND(STATEMENT->options, (AstOption){.name = $1}); }
    | label option_value { $2.name = $1; APPEND(STATEMENT->options, $2); }
    | label '=' option_value { $3.name = $1; APPEND(STATEMENT->options, $3); }
    ;

option_value
    : setting { $$ = (AstOption){.value = $1}; }
    | '*' { $$ = (AstOption){.value = "*"}; }
    | '(' settings ')' { $$ = $2; }
    | '[' settings ']' { $$ = $2; }
    | '{' keyed_settings '}' { $$ = $2; }
    ;

settings
    : setting { $$ = (AstOption){0}; APPEND($$.items, $1); }
    | settings ',' setting { $$ = $1; APPEND($$.items, $3); }
    ;

keyed_settings
    : setting ':' setting { $$ = (AstOption){0}; APPEND($$.keys, $1); APPEND($$.items, $3); }
    | keyed_settings ',' setting ':' setting { $$ = $1; APPEND($$.keys, $3); APPEND($$.items, $5); }
    ;

setting
    : STRING { $$ = $1.bytes; }
    | NUMBER { $$ = $1.bytes; }
    | '-' NUMBER { $$ = arena_format(parser->arena, "-%s", $2.bytes); }
    | name { $$ = $1.text; }
    | TRUE { $$ = $1.text; }
    | FALSE { $$ = $1.text; }
    | ON { $$ = $1.text; }
    ;

/* Queries. Parentheses round a query belong to it, not to an expression that holds it. */

query: bare_query | query_in_parentheses ;

query_in_parentheses
    : '(' bare_query ')' { $$ = $2; }
    | '(' query_in_parentheses ')' { $$ = $2; }
    ;

description
    : describe query { $$ = ast_describe(parser, @1, $2); }
    | describe table_name
        { $$ = ast_describe(parser, @1, ast_select_table(parser, $2, (AstNameList){0})); }
    ;

describe: DESCRIBE | DESC ;

bare_query
    : simple_query
    | query_term order_by optional_window
        { $$ = ast_add_clauses(parser, (AstWithList){0}, $1, $2, $3); }
    | query_term window
        { $$ = ast_add_clauses(parser, (AstWithList){0}, $1, (AstOrderList){0}, $2); }
    | with query_term optional_order_by optional_window
        { $$ = ast_add_clauses(parser, $1, $2, $3, $4); }
    ;

query_term: simple_query | query_in_parentheses ;

simple_query
    : select_head where group_by having window_clause qualify query_sample
        {
            $1.where = $2;
            $1.group_by = $3;
            $1.having = $4;
            $1.windows = $5;
            $1.qualify = $6;
            $1.sample = $7;
            $$ = ast_select(parser, @1, $1);
        }
    | TABLE table_name { $$ = ast_select_table(parser, $2, (AstNameList){0}); }
    | VALUES rows { $$ = ast_values(parser, @1, $2); }
    | query_term UNION ALL query_term %prec UNION
        { $$ = ast_set_operation(parser, AST_QUERY_UNION_ALL, @2, $1, $4); }
    | query_term UNION optional_distinct query_term
        { $$ = ast_set_operation(parser, AST_QUERY_UNION, @2, $1, $4); }
    | query_term INTERSECT ALL query_term %prec INTERSECT
        { $$ = ast_set_operation(parser, AST_QUERY_INTERSECT_ALL, @2, $1, $4); }
    | query_term EXCEPT ALL query_term %prec EXCEPT
        { $$ = ast_set_operation(parser, AST_QUERY_EXCEPT_ALL, @2, $1, $4); }
    | query_term INTERSECT optional_distinct query_term
        { $$ = ast_set_operation(parser, AST_QUERY_INTERSECT, @2, $1, $4); }
    | query_term EXCEPT optional_distinct query_term
        { $$ = ast_set_operation(parser, AST_QUERY_EXCEPT, @2, $1, $4); }
    ;

select_head
    : SELECT select_distinct select_items from { $$ = $2; $$.items = $3; $$.from = $4; }
    | SELECT select_distinct select_items ',' FROM tables { $$ = $2; $$.items = $3; $$.from = $6; }
    | FROM tables SELECT select_distinct select_items { $$ = $4; $$.items = $5; $$.from = $2; }
    | FROM tables { $$ = (AstSelect){.items = ast_all_columns(parser, @1), .from = $2}; }
    ;

select_distinct
    : distinct { $$ = (AstSelect){.is_distinct = $1}; }
    | UNIQUE { $$ = (AstSelect){.is_distinct = true}; }
    | DISTINCT ON '(' exprs ')' { $$ = (AstSelect){.distinct_on = $4}; }
    ;

optional_distinct: %empty | DISTINCT ;
distinct: %empty { $$ = false; } | ALL { $$ = false; } | DISTINCT { $$ = true; } ;

rows: row { START($$, $1); } | rows ',' row { $$ = $1; APPEND($$, $3); } ;
row: '(' exprs ')' { $$ = ast_expr(parser, AST_ROW, @1, $2); } ;

with
    : WITH with_items { $$ = $2; }
    | WITH IDENTIFIER with_items
        {
            require_word(parser, $2, "recursive");
            $$ = $3;
            FOR_EACH (item, &$$)
                item->is_recursive = true;
        }
    ;

with_items: with_item { START($$, $1); } | with_items ',' with_item { $$ = $1; APPEND($$, $3); } ;

with_item
    : name column_names AS with_sharing query_in_parentheses
        { $$ = ast_with_item(parser, (AstAlias){$1, $2}, $4, $5); }
    ;

with_sharing
    : %empty { $$ = AST_SHARING_UNSTATED; }
    | MATERIALIZED { $$ = AST_MATERIALIZED; }
    | NOT MATERIALIZED { $$ = AST_NOT_MATERIALIZED; }
    ;

select_items
    : select_item { START($$, $1); }
    | select_items ',' select_item { $$ = $1; APPEND($$, $3); }
    ;

select_item
    : expr item_alias { $$ = (AstSelectItem){.expr = $1, .alias = $2}; }
    | star star_changes { $$ = (AstSelectItem){.expr = $1, .star_changes = $2}; }
    ;

star
    : '*' { $$ = ast_star(parser, @1, NO_NAME); }
    | name '.' '*' { $$ = ast_star(parser, @1, $1); }
    | name '.' label '.' '*' { $$ = ast_star(parser, @1, column_qualifier(parser, $1, $3)); }
    ;

star_changes
    : %empty { CLEAR($$); }
    | star_changes exclude exclusion { $$ = $1; APPEND($$, $3); }
    | star_changes exclude '(' exclusions ')' { $$ = $1; LIST_EXTEND(parser->arena, &$$, &$4); }
    | star_changes REPLACE '(' replacements ')' { $$ = $1; LIST_EXTEND(parser->arena, &$$, &$4); }
    ;

exclude: IDENTIFIER { require_word(parser, $1, "exclude"); } ;
exclusions: exclusion { START($$, $1); } | exclusions ',' exclusion { $$ = $1; APPEND($$, $3); } ;

exclusion
    : name { $$ = (AstStarChange){.name = $1}; }
    | name '.' label { $$ = (AstStarChange){.table = $1, .name = $3}; }
    ;

replacements
    : replacement { START($$, $1); }
    | replacements ',' replacement { $$ = $1; APPEND($$, $3); }
    ;

replacement: expr AS label { $$ = (AstStarChange){.name = $3, .replacement = $1}; } ;

item_alias: %empty { CLEAR($$); } | bare_alias | AS label { $$ = $2; } ;

where: %empty { $$ = NULL; } | WHERE expr { $$ = $2; } ;
having: %empty { $$ = NULL; } | HAVING expr { $$ = $2; } ;

group_by
    : %empty { CLEAR($$); }
    | GROUP BY group_items { $$ = (AstGroupBy){.keys = $3, .is_present = true}; }
    | GROUP BY ALL { $$ = (AstGroupBy){.is_present = true, .is_all = true}; }
    ;

group_items
    : group_item { START($$, $1); }
    | group_items ',' group_item { $$ = $1; APPEND($$, $3); }
    ;

group_item
    : expr
    | '(' ')' { $$ = ast_expr(parser, AST_ROW, @1, NO_OPERANDS); }
    | IDENTIFIER IDENTIFIER '(' group_items ')'
        {
            require_word(parser, $1, "grouping");
            require_word(parser, $2, "sets");
            $$ = ast_function(parser, AST_GROUPING_SETS, @1, $4);
        }
    ;

optional_order_by: %empty { CLEAR($$); } | order_by ;

order_by: ORDER BY order_items { $$ = $3; } ;

order_items
    : order_item { START($$, $1); }
    | order_items ',' order_item { $$ = $1; APPEND($$, $3); }
    ;

order_item
    : sort_value descending { $$ = (AstOrderItem){$1, $2, .nulls_first = $2}; }
    | sort_value descending NULLS FIRST { $$ = (AstOrderItem){$1, $2, .nulls_first = true}; }
    | sort_value descending NULLS LAST { $$ = (AstOrderItem){$1, $2, .nulls_first = false}; }
    ;

sort_value: expr | ALL { $$ = ast_star(parser, @1, NO_NAME); } ;
descending: %empty { $$ = false; } | ASC { $$ = false; } | DESC { $$ = true; } ;

optional_window: %empty { CLEAR($$); } | window ;

window
    : limit
    | offset { $$ = (AstLimit){.offset = $1}; }
    | limit offset { $$ = $1; $$.offset = $2; }
    | offset limit { $$ = $2; $$.offset = $1; }
    ;

limit
    : LIMIT expr { $$ = (AstLimit){.count = $2}; }
    | LIMIT ALL { CLEAR($$); }
    | FETCH FIRST row_count percent ROWS ties
        { $$ = (AstLimit){.count = $3, .is_percent = $4, .has_ties = $6}; }
    ;

percent: %empty { $$ = false; } | IDENTIFIER { require_word(parser, $1, "percent"); $$ = true; } ;
ties: ONLY { $$ = false; } | WITH IDENTIFIER { require_word(parser, $2, "ties"); $$ = true; } ;

row_count
    : %empty { $$ = ast_literal(parser, AST_NUMBER, @$, text_of("1")); }
    | literal
    | '(' expr ')' { $$ = $2; }
    ;

offset: OFFSET expr { $$ = $2; } | OFFSET expr ROWS { $$ = $2; } ;

/* Tables */

from: %empty { CLEAR($$); } | FROM tables { $$ = $2; } ;
tables: table { START($$, $1); } | tables ',' table { $$ = $1; APPEND($$, $3); } ;

table
    : single_table table_sample { $$ = $1; $$->sample = $2; }
    | LATERAL single_table { $$ = $2; $$->is_lateral = true; }
    | table_name oracle_sample optional_alias
        { $$ = ast_named_table(parser, @1, $1, $3); $$->sample = $2; }
    | table_name oracle_sample bare_alias '(' literal ')' optional_alias
        {
            require_word(parser, $3, "seed");
            $2->seed = $5;
            $$ = ast_named_table(parser, @1, $1, $7);
            $$->sample = $2;
        }
    | joined_table
    ;

single_table
    : table_name optional_alias { $$ = ast_named_table(parser, @1, $1, $2); }
    | table_name PARTITION '(' name ')' optional_alias
        { $$ = ast_named_table(parser, @1, $1, $6); $$->partition = $4; }
    | call optional_alias
        { $$ = ast_table(parser, (AstTable){AST_TABLE_FUNCTION, @1, .alias = $2, .function = $1}); }
    | call WITH_ORDINALITY optional_alias
        {
            $$ = ast_table(parser, (AstTable){AST_TABLE_FUNCTION, @1, .alias = $3, .function = $1});
            $$->has_ordinality = true;
        }
    | TABLE '(' call ')' optional_alias
        { $$ = ast_table(parser, (AstTable){AST_TABLE_FUNCTION, @3, .alias = $5, .function = $3}); }
    | TABLE '(' table_name ')' optional_alias
        {
            AstExpr *call = ast_function(parser, $3.text, @3, NO_OPERANDS);
            $$ = ast_table(parser, (AstTable){AST_TABLE_FUNCTION, @3, .alias = $5, .function = call});
        }
    | query_in_parentheses optional_alias
        { $$ = ast_table(parser, (AstTable){AST_TABLE_QUERY, @1, .alias = $2, .query = $1}); }
    | '(' joined_table ')' alias { $$ = $2; $$->alias = $4; }
    | STRING optional_alias
        {
            AstExpr *call = ast_function(parser, AST_FILE_CALL, @1,
                                         OPERANDS(ast_literal(parser, AST_STRING, @1, $1)));
            $$ = ast_table(parser, (AstTable){AST_TABLE_FUNCTION, @1, .alias = $2, .function = call});
        }
    ;

joined_table
    : '(' joined_table ')' { $$ = $2; }
    | table CROSS JOIN table { $$ = ast_join(parser, @2, (AstJoin){.left = $1, .right = $4}); }
    | table CROSS apply table %prec JOIN
        { $4->is_lateral = true; $$ = ast_join(parser, @2, (AstJoin){.left = $1, .right = $4}); }
    | table OUTER apply table %prec JOIN
        {
            AstExpr *always = ast_boolean(parser, @2, true);
            $4->is_lateral = true;
            $$ = ast_join(parser, @2, (AstJoin){AST_JOIN_LEFT, $1, $4, .condition = always});
        }
    | table NATURAL join_kind table %prec JOIN
        { $$ = ast_join(parser, @2, (AstJoin){$3, $1, $4, .is_natural = true}); }
    | table join_kind table join_condition
        {
            $$ = ast_join(parser, @2, (AstJoin){$2, $1, $3, .condition = $4.condition,
                                                .using_columns = $4.using_columns});
        }
    ;

join_kind
    : JOIN { $$ = AST_JOIN_INNER; }
    | INNER JOIN { $$ = AST_JOIN_INNER; }
    | LEFT outer JOIN { $$ = AST_JOIN_LEFT; }
    | RIGHT outer JOIN { $$ = AST_JOIN_RIGHT; }
    | FULL outer JOIN { $$ = AST_JOIN_FULL; }
    ;

outer: %empty | OUTER ;
apply: IDENTIFIER { require_word(parser, $1, "apply"); } ;

join_condition
    : ON expr { $$ = (AstJoin){.condition = $2}; }
    | USING '(' names ')' { $$ = (AstJoin){.using_columns = $3}; }
    ;

optional_alias: %empty { CLEAR($$); } | alias ;

alias
    : bare_alias column_names { $$ = (AstAlias){$1, $2}; }
    | AS name column_names { $$ = (AstAlias){$2, $3}; }
    ;

/* Samples */

table_sample: %empty { $$ = NULL; } | TABLESAMPLE sample { $$ = $2; } ;

query_sample
    : %empty { $$ = NULL; }
    | USING IDENTIFIER sample { require_word(parser, $2, "sample"); $$ = $3; }
    ;

sample
    : sample_size
    | sample_size '(' IDENTIFIER ')' { $$ = $1; $$->method = $3; }
    | sample_size '(' IDENTIFIER ',' literal ')' { $$ = $1; $$->method = $3; $$->seed = $5; }
    | IDENTIFIER '(' sample_size ')' { $$ = $3; $$->method = $1; }
    | IDENTIFIER '(' sample_size ')' IDENTIFIER '(' literal ')'
        { require_word(parser, $5, "repeatable"); $$ = $3; $$->method = $1; $$->seed = $7; }
    ;

sample_size
    : literal { $$ = ast_sample(parser, $1, AST_SAMPLE_UNSTATED); }
    | literal ROWS { $$ = ast_sample(parser, $1, AST_SAMPLE_ROWS); }
    | literal '%' { $$ = ast_sample(parser, $1, AST_SAMPLE_PERCENT); }
    | literal IDENTIFIER
        { require_word(parser, $2, "percent"); $$ = ast_sample(parser, $1, AST_SAMPLE_PERCENT); }
    ;

/* Oracle's words are not reserved: a number in the parentheses tells them from an alias. */
oracle_sample
    : bare_alias '(' literal ')' { $$ = ast_oracle_sample(parser, $1, NO_NAME, $3); }
    | bare_alias IDENTIFIER '(' literal ')' { $$ = ast_oracle_sample(parser, $1, $2, $4); }
    ;

/* Expressions */

exprs: expr { START($$, $1); } | exprs ',' expr { $$ = $1; APPEND($$, $3); } ;
not: %empty { $$ = false; } | NOT { $$ = true; } ;
comparison: COMPARISON | '=' { $$ = COMPARE_EQUAL; } ;

expr
    : predicate
    | expr OR expr { $$ = ast_connect(parser, AST_OR, @2, $1, $3); }
    | expr AND expr { $$ = ast_connect(parser, AST_AND, @2, $1, $3); }
    | NOT expr { $$ = ast_expr(parser, AST_NOT, @1, OPERANDS($2)); }
    | expr comparison expr %prec COMPARISON { $$ = ast_compare(parser, @2, $2, $1, $3); }
    | expr comparison ANY query_in_parentheses { $$ = ast_any(parser, @2, $1, $2, $4); }
    | expr comparison ALL query_in_parentheses { $$ = ast_all(parser, @2, $1, $2, $4); }
    | expr comparison ANY '(' expr ')' { $$ = ast_compare_elements(parser, @2, $1, $2, false, $5); }
    | expr comparison ALL '(' expr ')' { $$ = ast_compare_elements(parser, @2, $1, $2, true, $5); }
    | expr comparison ANY '(' exprs ',' expr ')'
        {
            APPEND($5, $7);
            $$ = ast_compare_elements(parser, @2, $1, $2, false, ast_expr(parser, AST_ARRAY, @4, $5));
        }
    | expr comparison ALL '(' exprs ',' expr ')'
        {
            APPEND($5, $7);
            $$ = ast_compare_elements(parser, @2, $1, $2, true, ast_expr(parser, AST_ARRAY, @4, $5));
        }
    | expr ISNULL { $$ = ast_expr(parser, AST_IS_NULL, @2, OPERANDS($1)); }
    | expr NOTNULL { $$ = ast_not_if(parser, true, ast_expr(parser, AST_IS_NULL, @2, OPERANDS($1))); }
    | expr IS not NULL
        { $$ = ast_not_if(parser, $3, ast_expr(parser, AST_IS_NULL, @2, OPERANDS($1))); }
    | expr IS not UNKNOWN
        { $$ = ast_not_if(parser, $3, ast_expr(parser, AST_IS_NULL, @2, OPERANDS($1))); }
    | expr IS not TRUE
        {
            $$ = ast_compare(parser, @2, $3 ? COMPARE_DISTINCT : COMPARE_NOT_DISTINCT, $1,
                             ast_boolean(parser, @4, true));
        }
    | expr IS not FALSE
        {
            $$ = ast_compare(parser, @2, $3 ? COMPARE_DISTINCT : COMPARE_NOT_DISTINCT, $1,
                             ast_boolean(parser, @4, false));
        }
    | expr IS not DISTINCT FROM expr %prec IS
        { $$ = ast_compare(parser, @2, $3 ? COMPARE_NOT_DISTINCT : COMPARE_DISTINCT, $1, $6); }
    ;

predicate
    : operand
    | operand not BETWEEN operand AND operand
        { $$ = ast_not_if(parser, $2, ast_expr(parser, AST_BETWEEN, @3, OPERANDS($1, $4, $6))); }
    | operand not BETWEEN_SYMMETRIC operand AND operand
        {
            $$ = ast_function(parser, "$between_symmetric", @3, OPERANDS($1, $4, $6));
            $$->call.label = "between";
            $$ = ast_not_if(parser, $2, $$);
        }
    | operand not IN '[' exprs ']' { $$ = ast_not_if(parser, $2, ast_in_list(parser, @3, $1, $5)); }
    | operand not IN '(' exprs ')' { $$ = ast_not_if(parser, $2, ast_in_list(parser, @3, $1, $5)); }
    | operand not IN query_in_parentheses
        { $$ = ast_not_if(parser, $2, ast_any(parser, @3, $1, COMPARE_EQUAL, $4)); }
    | operand OVERLAPS operand { $$ = ast_function(parser, $2.text, @2, OPERANDS($1, $3)); }
    | operand MATCHES operand
        {
            const bool is_negated = $2[0] == '!';
            AstExpr *match = ast_operator(parser, $2 + is_negated, @2, OPERANDS($1, $3));
            $$ = ast_not_if(parser, is_negated, match);
        }
    | operand not like_operator operand
        { $$ = ast_not_if(parser, $2, ast_operator(parser, $3, @3, OPERANDS($1, $4))); }
    | operand not like_operator any_or_all '(' exprs ')'
        { $$ = ast_not_if(parser, $2, ast_like_several(parser, @3, $3, $4 != $2, $1, $6)); }
    | operand LIKE_SYMBOL operand
        {
            const char *like = strchr($2, '*') != NULL ? "ilike" : "like";
            $$ = ast_not_if(parser, $2[0] == '!', ast_operator(parser, like, @2, OPERANDS($1, $3)));
        }
    | operand not like_operator operand ESCAPE operand
        { $$ = ast_not_if(parser, $2, ast_operator(parser, $3, @3, OPERANDS($1, $4, $6))); }
    ;

any_or_all: ANY { $$ = false; } | ALL { $$ = true; } ;
like_operator: LIKE { $$ = $1.text; } | ILIKE { $$ = $1.text; } | SIMILAR TO { $$ = "similar_to"; } ;

operand
    : primary
    | operand CONCATENATE operand { $$ = ast_operator(parser, "||", @2, OPERANDS($1, $3)); }
    | operand '+' operand { $$ = ast_operator(parser, "+", @2, OPERANDS($1, $3)); }
    | operand '-' operand { $$ = ast_operator(parser, "-", @2, OPERANDS($1, $3)); }
    | operand '*' operand { $$ = ast_operator(parser, "*", @2, OPERANDS($1, $3)); }
    | operand '/' operand { $$ = ast_operator(parser, "/", @2, OPERANDS($1, $3)); }
    | operand '%' operand { $$ = ast_operator(parser, "%", @2, OPERANDS($1, $3)); }
    | operand DOUBLE_SLASH operand { $$ = ast_operator(parser, "//", @2, OPERANDS($1, $3)); }
    | operand BIT_OPERATOR operand { $$ = ast_operator(parser, $2, @2, OPERANDS($1, $3)); }
    | MATCHES operand %prec PREFIX
        {
            if (strcmp($1, "~") != 0)
                parser_fail(parser, @1, SQLSTATE_SYNTAX_ERROR, "operator %s needs two operands", $1);
            $$ = ast_function(parser, "bitnot", @1, OPERANDS($2));
        }
    | operand '^' operand { $$ = ast_operator(parser, "power", @2, OPERANDS($1, $3)); }
    | '+' operand %prec PREFIX { $$ = ast_operator(parser, "+", @1, OPERANDS($2)); }
    | '-' operand %prec PREFIX { $$ = ast_operator(parser, "-", @1, OPERANDS($2)); }
    | operand DOUBLE_COLON type { $$ = ast_cast(parser, @2, $1, $3); }
    | operand AT_TIME_ZONE operand { $$ = ast_function(parser, "timezone", @2, OPERANDS($3, $1)); }
    | operand COLLATE collation { check_collation(parser, $3); $$ = $1; }
    ;

collation: label | label '.' label { $$ = qualified_name(parser, $1, $3); } ;

primary
    : literal
    | DEFAULT { $$ = ast_expr(parser, AST_DEFAULT, @1, NO_OPERANDS); }
    | interval
    | special_call
    | modified_call { $$ = ast_call_or_row(parser, $1); }
    | modified_call OVER over { $$ = ast_over(parser, $1, $3); }
    | name { $$ = ast_column(parser, NO_NAME, $1); }
    | name '.' label { $$ = ast_column(parser, $1, $3); }
    | name '.' label '.' label { $$ = ast_column(parser, column_qualifier(parser, $1, $3), $5); }
    | primary OUTER_MARK { $$ = ast_operator(parser, AST_OUTER_MARK, @1, OPERANDS($1)); }
    | primary '[' expr ']' { $$ = ast_subscript(parser, @2, $1, $3); }
    | primary '[' slice_bound ':' slice_bound ']' { $$ = ast_slice(parser, @2, $1, $3, $5); }
    | array_literal
    | '{' map_entries '}' { $$ = ast_function(parser, AST_MAP, @1, $2); }
    | ARRAY array_literal { $$ = $2; $$->position = @1; }
    | ARRAY query_in_parentheses { $$ = ast_subquery(parser, AST_ARRAY, @1, $2); }
    | IDENTIFIER STRING { $$ = ast_typed_literal(parser, $1, @2, $2); }
    | IDENTIFIER PRECISION STRING
        { require_word(parser, $1, "double"); $$ = ast_typed_literal(parser, $1, @3, $3); }
    | zoned_type_name STRING { $$ = ast_typed_literal(parser, $1, @2, $2); }
    | '(' expr ')' { $$ = $2; }
    | '(' exprs ',' expr ')' { APPEND($2, $4); $$ = ast_expr(parser, AST_ROW, @1, $2); }
    | CASE case_value branches case_default END { $$ = ast_case(parser, @1, $2, $3, $4); }
    | query_in_parentheses %prec PREFIX { $$ = ast_subquery(parser, AST_SUBQUERY, @1, $1); }
    | EXISTS query_in_parentheses { $$ = ast_subquery(parser, AST_EXISTS, @1, $2); }
    ;

array_literal
    : '[' ']' { $$ = ast_expr(parser, AST_ARRAY, @1, NO_OPERANDS); }
    | '[' exprs ']' { $$ = ast_expr(parser, AST_ARRAY, @1, $2); }
    ;

map_entries
    : expr ':' expr { START($$, $1); APPEND($$, $3); }
    | map_entries ',' expr ':' expr { $$ = $1; APPEND($$, $3); APPEND($$, $5); }
    ;

slice_bound: %empty { $$ = NULL; } | expr ;

literal
    : NUMBER { $$ = ast_literal(parser, AST_NUMBER, @1, $1); }
    | STRING { $$ = ast_literal(parser, AST_STRING, @1, $1); }
    | PARAMETER { $$ = ast_parameter(parser, @1, $1); }
    | TRUE { $$ = ast_boolean(parser, @1, true); }
    | FALSE { $$ = ast_boolean(parser, @1, false); }
    | NULL { $$ = ast_expr(parser, AST_NULL, @1, NO_OPERANDS); }
    ;

interval
    : INTERVAL STRING %prec PREFIX
        { $$ = ast_interval(parser, @1, ast_literal(parser, AST_STRING, @2, $2), NO_NAME); }
    | INTERVAL STRING UNIT leading_precision
        { $$ = ast_interval(parser, @1, ast_literal(parser, AST_STRING, @2, $2), $3); }
    | INTERVAL STRING UNIT leading_precision TO UNIT leading_precision
        {
            $$ = ast_interval(parser, @1, ast_literal(parser, AST_STRING, @2, $2), $3);
            APPEND($$->arguments, ast_literal(parser, AST_STRING, @6, text_of($6.text)));
        }
    | INTERVAL NUMBER UNIT
        { $$ = ast_interval(parser, @1, ast_literal(parser, AST_NUMBER, @2, $2), $3); }
    | INTERVAL '(' expr ')' UNIT { $$ = ast_interval(parser, @1, $3, $5); }
    ;

/* The standard's way to allow more than two digits, which need no permission here. */
leading_precision: %empty | '(' type_modifiers ')' ;

case_value: %empty { $$ = NULL; } | expr ;
case_default: %empty { $$ = NULL; } | ELSE expr { $$ = $2; } ;

branches
    : WHEN expr THEN expr { $$ = OPERANDS($2, $4); }
    | branches WHEN expr THEN expr { $$ = $1; APPEND($$, $3); APPEND($$, $5); }
    ;

call
    : function_name '(' ')' { $$ = ast_named_call(parser, $1, @1, NO_OPERANDS); }
    | function_name '(' '*' ')'
        { $$ = ast_named_call(parser, $1, @1, OPERANDS(ast_star(parser, @3, NO_NAME))); }
    | function_name '(' distinct arguments optional_order_by ')'
        {
            $$ = ast_named_call(parser, $1, @1, $4);
            $$->call.is_distinct = $3;
            ast_order_call(parser, $$, $5);
        }
    | function_name '(' distinct arguments NULL_TREATMENT NULLS ')'
        {
            $$ = ast_treat_nulls(ast_named_call(parser, $1, @1, $4), $5);
            $$->call.is_distinct = $3;
        }
    | call WITHIN GROUP '(' order_by ')' { $$ = ast_within_group(parser, $1, @2, $5); }
    | call KEEP_RANKED first_or_last order_by ')' { $$ = ast_keep(parser, $1, $3, $4); }
    ;

first_or_last: FIRST { $$ = false; } | LAST { $$ = true; } ;

modified_call
    : call %prec PREFIX
    | call FILTER '(' WHERE expr ')' { $$ = ast_filter(parser, $1, $5); }
    | call FILTER '(' expr ')' { $$ = ast_filter(parser, $1, $4); }
    | call NULL_TREATMENT NULLS { $$ = ast_treat_nulls($1, $2); }
    ;

arguments: argument { START($$, $1); } | arguments ',' argument { $$ = $1; APPEND($$, $3); } ;

argument
    : expr
    | plain_word ARROW expr
        {
            AstExpr *name = ast_column(parser, NO_NAME, $1);
            $$ = ast_function(parser, AST_NAMED_ARGUMENT, @1, OPERANDS(name, $3));
        }
    ;

special_call
    : CLOCK { $$ = ast_function(parser, $1.text, @1, NO_OPERANDS); }
    | CLOCK '(' ')' { $$ = ast_function(parser, $1.text, @1, NO_OPERANDS); }
    | CLOCK '(' NUMBER ')'
        { $$ = ast_function(parser, $1.text, @1, OPERANDS(ast_literal(parser, AST_NUMBER, @3, $3))); }
    | TRY_CAST '(' expr AS type ')'
        {
            AstExpr *model = ast_cast(parser, @1, ast_expr(parser, AST_NULL, @1, NO_OPERANDS), $5);
            $$ = ast_function(parser, $1.text, @1, OPERANDS($3, model));
        }
    | CAST '(' expr AS type ')' { $$ = ast_cast(parser, @1, $3, $5); }
    | EXTRACT '(' name FROM expr ')' { $$ = ast_extract(parser, @1, $3.text, $5); }
    | EXTRACT '(' STRING FROM expr ')' { $$ = ast_extract(parser, @1, $3.bytes, $5); }
    | POSITION '(' operand IN operand ')'
        { $$ = ast_function(parser, "strpos", @1, OPERANDS($5, $3)); $$->call.label = $1.text; }
    | OVERLAY '(' exprs ')' { $$ = ast_function(parser, $1.text, @1, $3); }
    | OVERLAY '(' expr PLACING expr FROM expr ')'
        { $$ = ast_function(parser, $1.text, @1, OPERANDS($3, $5, $7)); }
    | OVERLAY '(' expr PLACING expr FROM expr FOR expr ')'
        { $$ = ast_function(parser, $1.text, @1, OPERANDS($3, $5, $7, $9)); }
    | SUBSTRING '(' exprs ')' { $$ = ast_function(parser, $1.text, @1, $3); }
    | SUBSTRING '(' expr FROM expr ')' { $$ = ast_function(parser, $1.text, @1, OPERANDS($3, $5)); }
    | SUBSTRING '(' expr FROM expr FOR expr ')'
        { $$ = ast_function(parser, $1.text, @1, OPERANDS($3, $5, $7)); }
    | SUBSTRING '(' expr FOR expr ')'
        {
            AstExpr *start = ast_literal(parser, AST_NUMBER, @4, text_of("1"));
            $$ = ast_function(parser, $1.text, @1, OPERANDS($3, start, $5));
        }
    | TRIM '(' exprs ')' { $$ = ast_function(parser, $1.text, @1, $3); }
    | TRIM '(' FROM expr ')' { $$ = ast_trim(parser, @1, "both", $4, NULL); }
    | TRIM '(' expr FROM expr ')' { $$ = ast_trim(parser, @1, "both", $5, $3); }
    | TRIM '(' TRIM_SIDE expr ')' { $$ = ast_trim(parser, @1, $3.text, $4, NULL); }
    | TRIM '(' TRIM_SIDE FROM expr ')' { $$ = ast_trim(parser, @1, $3.text, $5, NULL); }
    | TRIM '(' TRIM_SIDE expr FROM expr ')' { $$ = ast_trim(parser, @1, $3.text, $6, $4); }
    ;

type: element_type | element_type '[' ']' { $$ = $1; $$.is_array = true; } ;

element_type
    : type_name { $$ = (AstType){.name = $1}; }
    | INTERVAL UNIT leading_precision TO UNIT leading_precision { $$ = (AstType){.name = $1}; }
    | type_name '(' type_modifiers ')' { $$ = (AstType){$1, .modifiers = $3}; }
    | type_name '(' type_modifiers IDENTIFIER ')'
        {
            if (strcmp($4.text, "byte") != 0)
                require_word(parser, $4, "char");
            $$ = (AstType){$1, .modifiers = $3};
        }
    | type_name '(' type_modifiers ')' ZONE_SUFFIX
        {
            $$ = (AstType){$1, .modifiers = $3};
            $$.name.text = arena_format(parser->arena, "%s %s", $1.text, $5.text);
        }
    ;

type_name
    : IDENTIFIER
    | INTERVAL %prec PREFIX
    | zoned_type_name
    | IDENTIFIER '.' label { $$ = qualified_name(parser, $1, $3); }
    | IDENTIFIER PRECISION
        { $$ = $1; $$.text = arena_format(parser->arena, "%s precision", $1.text); }
    | IDENTIFIER VARYING { $$ = $1; $$.text = arena_format(parser->arena, "%s varying", $1.text); }
    ;

zoned_type_name
    : IDENTIFIER ZONE_SUFFIX
        { $$ = $1; $$.text = arena_format(parser->arena, "%s %s", $1.text, $2.text); }
    ;

type_modifiers
    : NUMBER { START($$, $1.bytes); }
    | '*' ',' NUMBER { START($$, "38"); APPEND($$, $3.bytes); }
    | type_modifiers ',' NUMBER { $$ = $1; APPEND($$, $3.bytes); }
    ;

/* Windows */

window_clause: %empty { CLEAR($$); } | WINDOW named_windows { $$ = $2; } ;
qualify: %empty { $$ = NULL; } | QUALIFY expr { $$ = $2; } ;

named_windows
    : named_window { START($$, $1); }
    | named_windows ',' named_window { $$ = $1; APPEND($$, $3); }
    ;

named_window: IDENTIFIER AS window_in_parentheses { $$ = $3; $$.name = $1; } ;
over: window_in_parentheses | IDENTIFIER { $$ = (AstWindow){.base = $1}; } ;

window_in_parentheses
    : '(' base_window partition_by optional_order_by frame ')'
        { $$ = (AstWindow){.base = $2, .partition = $3, .order = $4, .frame = $5}; }
    ;

base_window: %empty { CLEAR($$); } | IDENTIFIER ;
partition_by: %empty { CLEAR($$); } | PARTITION BY exprs { $$ = $3; } ;

frame
    : %empty { CLEAR($$); }
    | frame_unit frame_extent frame_exclusion { $$ = ast_frame(parser, $1, $2, $3); }
    ;

frame_unit: ROWS | FRAME_UNIT ;
frame_extent: frame_edge | BETWEEN frame_edge AND frame_edge { $$ = ast_frame_between($2, $4); } ;

frame_edge
    : operand IDENTIFIER { $$ = ast_frame_start(parser, $1, $2); }
    | operand ROWS { $$ = ast_frame_start(parser, $1, $2); }
    ;

frame_exclusion
    : %empty { CLEAR($$); }
    | frame_exclusion label
        {
            $$ = $1.text != NULL ? $1 : $2;
            if ($1.text != NULL)
                $$.text = arena_format(parser->arena, "%.40s %s", $1.text, $2.text);
        }
    ;

/* Names */

column_names: %empty { CLEAR($$); } | '(' names ')' { $$ = $2; } ;
names: name { START($$, $1); } | names ',' name { $$ = $1; APPEND($$, $3); } ;

table_name
    : name
    | name '.' name { $$ = qualified_name(parser, $1, $3); }
    ;

plain_word
    : IDENTIFIER | PARALLEL | ALTER | BY | COPY | DROP | EXPLAIN | FIRST | IF | INSERT | LAST | MATERIALIZED
    | NULLS | REPLACE | ROWS | SESSION | SET | SHOW | UNIT | UNKNOWN | VIEW
    | DESCRIBE
    | DELETE | MERGE | TRUNCATE | UPDATE
    | FRAME_UNIT
    ;

special_function: OVERLAY | TRY_CAST | EXTRACT | POSITION | SUBSTRING | TRIM | INTERVAL ;
function_name: plain_word | LEFT | RIGHT | name '.' label { $$ = qualified_name(parser, $1, $3); } ;
/* Without AS, an alias cannot be a word that might continue what it follows. */
bare_alias: plain_word | special_function ;
name: bare_alias | RETURNING | TABLESAMPLE | OVER | PARTITION | CLAUSE_WORD | ESCAPE | FILTER | ONLY | PRECISION | VARYING
    | OVERLAPS | NULL_TREATMENT | QUALIFY | WINDOW
    | WITHIN | PLACING | SIMILAR ;

/* After AS or a dot, any word will do. */
label
    : name | ALL | ANALYZE | AND | ANY | AS | ASC | BETWEEN | CASE | CAST | CLOCK | CREATE | CROSS
    | DEFAULT | DESC | DISTINCT | ELSE | END | EXCEPT | EXISTS | FALSE | FETCH | FOR | FROM | FULL
    | GROUP | HAVING | ILIKE | IN | INNER | INTERSECT | INTO | IS | JOIN | LEFT | LIKE | LIMIT
    | NATURAL | NOT | NULL | OFFSET | ON | OR | ORDER | OUTER | RESERVED | RIGHT | SELECT | TABLE
    | THEN | TO | TRIM_SIDE | TRUE | UNION | USING | VALUES | WHEN | WHERE | WITH
    | ARRAY | COLLATE | ISNULL | NOTNULL | UNIQUE
    | LATERAL
    ;
