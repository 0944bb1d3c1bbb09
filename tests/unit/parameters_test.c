#include "common/buffer.h"
#include "common/types/type_rules.h"
#include "coordinator/bind/binder.h"
#include "coordinator/sql/parser.h"
#include "tests/unit/unit.h"

static const Table *find_table(void *context, const char *name)
{
    (void)context;
    static TableColumn columns[] = {
        {.name = "k", .type = {.id = TYPE_INTEGER}},
        {.name = "price", .type = {.id = TYPE_DECIMAL, .precision = 8, .scale = 2}},
        {.name = "code", .type = {.id = TYPE_TEXT, .max_length = 3}},
        {.name = "day", .type = {.id = TYPE_DATE}}};
    static const TableDefinition definition = {.name = "t",
                                               .columns = {columns, COUNT_OF(columns), 0}};
    static const Table table = {
        .name = "t", .columns = {columns, COUNT_OF(columns), 0}, .definition = &definition};
    return strcmp(name, table.name) == 0 ? &table : NULL;
}

static const Table *outline_table(void *context, Arena *arena, const char *name)
{
    (void)arena;
    return find_table(context, name);
}

static const AstStatement *parse(Arena *arena, const char *sql)
{
    AstStatement *tree = NULL;
    Error err;
    CU_ASSERT_FATAL(parse_statement(arena, text_of(sql), &tree, &err) == STATUS_OK);
    return tree;
}

static bool infers(const char *sql, const char *expected)
{
    Arena arena = {0};
    const BindCatalog catalog = {.find_table = find_table, .outline_table = outline_table};
    Arguments arguments = {0};
    BoundStatement bound;
    Error err;
    CU_ASSERT(describe_statement(&arena, &catalog, parse(&arena, sql), &arguments, &bound, &err) ==
              STATUS_OK);
    Buffer names = {0};
    for (size_t index = 0; index < arguments.count; index++)
        buffer_format(&names, "%s%s", index > 0 ? " " : "", type_name(arguments.types[index]).text);
    const bool agrees = strcmp(buffer_string(&names), expected) == 0;
    buffer_destroy(&names);
    arena_destroy(&arena);
    return agrees;
}

UNIT_TEST(parameters, take_their_types_from_their_places)
{
    CU_ASSERT(infers("SELECT $3::date, $1", "VARCHAR VARCHAR DATE"));
    CU_ASSERT(infers("SELECT 1 FROM t WHERE $1 = k AND day BETWEEN $2 AND $3 AND $4 LIMIT $5",
                     "INTEGER DATE DATE BOOLEAN BIGINT"));
    CU_ASSERT(infers("SELECT k + $1, price * $2, day + $3, sqrt($4), left($5, $6) FROM t",
                     "INTEGER NUMBER BIGINT DOUBLE VARCHAR BIGINT"));
    CU_ASSERT(infers("SELECT k IN ($1, 2), k = ANY ($2), coalesce($3, day), "
                     "CASE WHEN k > 0 THEN $4 ELSE k END FROM t",
                     "INTEGER INTEGER[] DATE INTEGER"));
    CU_ASSERT(
        infers("SELECT $1 + INTERVAL '1' DAY, now() - $2 * INTERVAL '1' HOUR", "TIMESTAMP BIGINT"));
    CU_ASSERT(infers("VALUES ($1), (1)", "INTEGER"));
}

UNIT_TEST(parameters, are_not_cut_to_the_size_of_a_column)
{
    CU_ASSERT(infers("INSERT INTO t VALUES ($1, $2, $3, $4)", "INTEGER NUMBER VARCHAR DATE"));
    CU_ASSERT(infers("SELECT 1 FROM t WHERE price > $1 AND code = $2", "NUMBER VARCHAR"));
}

UNIT_TEST(parameters, give_columns_the_same_types_with_values)
{
    Arena arena = {0};
    const AstStatement *tree =
        parse(&arena, "SELECT $1 + 1, ($1 + 1) * k, $1, $1, price * $2, coalesce($2, price), $3, "
                      "round(price, $1) FROM t ORDER BY $1");
    Type types[] = {type_of(TYPE_INTEGER), type_of(TYPE_NULL), type_of(TYPE_NULL)};
    const Value values[] = {{.exact = 99}, {.text = text_of("1.5")}, {.text = text_of("x")}};
    const BindCatalog catalog = {
        .find_table = find_table, .outline_table = outline_table, .arguments = {3, types, values}};
    BoundStatement described;
    BoundStatement bound;
    Error err;
    CU_ASSERT_FATAL(describe_statement(&arena, &catalog, tree, &(Arguments){0}, &described, &err) ==
                    STATUS_OK);
    CU_ASSERT_FATAL(bind_statement(&arena, &catalog, tree, &bound, &err) == STATUS_OK);
    for (size_t index = 0; index < bound.column_names.count; index++)
        CU_ASSERT(
            type_equal(plan_column_type(described.plan, described.plan->root->outputs.items[index]),
                       plan_column_type(bound.plan, bound.plan->root->outputs.items[index])));
    arena_destroy(&arena);
}
