#include "coordinator/bind/grouping_sets/grouping_sets.h"

#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/queries/grouping.h"

enum { MAX_GROUPING_ARGUMENTS = 63 };

typedef struct SetReader {
    Binder *binder;
    KeyBinder keys;
    const AssignmentList *known_keys;
} SetReader;

static bool is_call_of(const AstExpr *tree, const char *name)
{
    return tree->kind == AST_FUNCTION && strcmp(tree->name.text, name) == 0;
}

static bool lists_sets(const AstExpr *tree)
{
    return is_call_of(tree, "rollup") || is_call_of(tree, "cube") ||
           is_call_of(tree, AST_GROUPING_SETS);
}

static size_t key_position(const AssignmentList *keys, ColumnId column)
{
    /* The key is most often the newest. */
    for (size_t position = keys->count; position-- > 0;)
        if (keys->items[position].column == column)
            return position;
    return SIZE_MAX;
}

static Status limit_sets(const SetReader *reader, size_t count, int32_t position)
{
    if (count <= MAX_GROUPING_SETS)
        return STATUS_OK;
    return bind_error(reader->binder, position, STATEMENT_TOO_COMPLEX,
                      "GROUP BY has more than %d grouping sets", MAX_GROUPING_SETS);
}

static void add_member(Arena *arena, KeyPositions *set, uint32_t position)
{
    if (!grouping_set_has(set, position))
        LIST_APPEND(arena, set, position);
}

static KeyPositions unite_sets(Arena *arena, const KeyPositions *first, const KeyPositions *second)
{
    KeyPositions both = {0};
    LIST_EXTEND(arena, &both, first);
    FOR_EACH (position, second)
        add_member(arena, &both, *position);
    return both;
}

/* Adds a key, or the keys in parentheses, to the set. */
static Status read_keys(const SetReader *reader, const AstExpr *tree, KeyPositions *set)
{
    if (tree->kind == AST_ROW) {
        FOR_EACH (field, &tree->arguments)
            TRY(read_keys(reader, *field, set));
        return STATUS_OK;
    }
    ColumnId key;
    TRY(reader->keys.bind(reader->keys.context, tree, &key));
    add_member(reader->binder->arena, set, (uint32_t)key_position(reader->known_keys, key));
    return STATUS_OK;
}

/* Replaces *sets by the union of each of them with each factor. */
static Status multiply(const SetReader *reader, GroupingSets *sets, const GroupingSets *factors,
                       int32_t position)
{
    Arena *arena = reader->binder->arena;
    TRY(limit_sets(reader, sets->count * factors->count, position));
    GroupingSets product = {0};
    FOR_EACH (set, sets) {
        FOR_EACH (factor, factors)
            LIST_APPEND(arena, &product, unite_sets(arena, set, factor));
        if (sets->count > 1)
            TRY(charge_repeats(reader->binder, set->count * factors->count, position));
    }
    *sets = product;
    return STATUS_OK;
}

static GroupingSets only_empty_set(Arena *arena)
{
    GroupingSets sets = {0};
    LIST_APPEND(arena, &sets, (KeyPositions){0});
    return sets;
}

static Status read_rollup(const SetReader *reader, const AstExpr *tree, GroupingSets *out)
{
    Arena *arena = reader->binder->arena;
    TRY(limit_sets(reader, tree->arguments.count + 1, tree->position));
    *out = only_empty_set(arena);
    FOR_EACH (argument, &tree->arguments) {
        KeyPositions added = {0};
        TRY(read_keys(reader, *argument, &added));
        const KeyPositions longer = unite_sets(arena, &out->items[out->count - 1], &added);
        TRY(charge_repeats(reader->binder, longer.count, tree->position));
        LIST_APPEND(arena, out, longer);
    }
    return STATUS_OK;
}

static Status read_cube(const SetReader *reader, const AstExpr *tree, GroupingSets *out)
{
    *out = only_empty_set(reader->binder->arena);
    FOR_EACH (argument, &tree->arguments) {
        KeyPositions with_or_without[2] = {{0}};
        TRY(read_keys(reader, *argument, &with_or_without[0]));
        TRY(multiply(reader, out, &(GroupingSets){.items = with_or_without, .count = 2},
                     tree->position));
    }
    return STATUS_OK;
}

static Status read_item(const SetReader *reader, const AstExpr *tree, GroupingSets *out)
{
    if (is_call_of(tree, "rollup"))
        return read_rollup(reader, tree, out);
    if (is_call_of(tree, "cube"))
        return read_cube(reader, tree, out);
    if (!is_call_of(tree, AST_GROUPING_SETS)) {
        *out = only_empty_set(reader->binder->arena);
        return read_keys(reader, tree, &out->items[0]);
    }
    *out = (GroupingSets){0};
    FOR_EACH (argument, &tree->arguments) {
        GroupingSets listed;
        TRY(read_item(reader, *argument, &listed));
        TRY(limit_sets(reader, out->count + listed.count, tree->position));
        LIST_EXTEND(reader->binder->arena, out, &listed);
    }
    return STATUS_OK;
}

Status bind_grouping_sets(Binder *binder, KeyBinder keys, const AstExprList *items, PlanNode *node)
{
    const SetReader reader = {binder, keys, &node->aggregate.keys};
    GroupingSets sets = only_empty_set(binder->arena);
    FOR_EACH (item, items) {
        /* Plain keys, of which there may be thousands, go straight into the one set. */
        if (sets.count == 1 && !lists_sets(*item)) {
            TRY(read_keys(&reader, *item, &sets.items[0]));
            continue;
        }
        GroupingSets factors;
        TRY(read_item(&reader, *item, &factors));
        TRY(multiply(&reader, &sets, &factors, (*item)->position));
    }
    if (sets.count == 1)
        return STATUS_OK;
    add_assignment(binder, &node->aggregate.keys, expr_integer(binder->arena, 0));
    node->aggregate.sets = arena_copy(binder->arena, &sets, sizeof sets);
    return STATUS_OK;
}

bool is_grouping_call(const AstExpr *tree)
{
    return is_call_of(tree, "grouping") || is_call_of(tree, "grouping_id");
}

/* `weight` in the rows of the sets that lack the key, and 0 in the others. */
static const Expr *weight_if_absent(Binder *binder, const AggregateNode *node, size_t key,
                                    int64_t weight)
{
    Arena *arena = binder->arena;
    ExprList numbers = {0};
    for (size_t number = 0; node->sets != NULL && number < node->sets->count; number++)
        if (!grouping_set_has(&node->sets->items[number], key))
            LIST_APPEND(arena, &numbers, expr_integer(arena, (int64_t)number));
    if (numbers.count == 0)
        return expr_integer(arena, 0);
    const ColumnId set_number = node->keys.items[node->keys.count - 1].column;
    return expr_if(arena, expr_in_list(arena, plan_column_expr(binder->plan, set_number), &numbers),
                   expr_integer(arena, weight), expr_integer(arena, 0));
}

/* Finds the innermost grouped query that has the value as a key. */
static const AggregateNode *find_key(const Scope *scope, const Expr *value, size_t *position)
{
    for (; scope != NULL && value->kind == EXPR_COLUMN; scope = scope->parent) {
        if (scope->grouping == NULL)
            continue;
        const AggregateNode *node = &scope->grouping->node->aggregate;
        *position = key_position(&node->keys, value->column);
        if (*position != SIZE_MAX)
            return node;
    }
    return NULL;
}

Status bind_grouping_call(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out)
{
    const size_t count = tree->arguments.count;
    if (count == 0 || count > MAX_GROUPING_ARGUMENTS)
        return bind_error(binder, tree->position, UNDEFINED_FUNCTION, "%s takes 1 to %d arguments",
                          tree->name.text, MAX_GROUPING_ARGUMENTS);
    for (size_t index = 0; index < count; index++) {
        const AstExpr *argument = tree->arguments.items[index];
        const Expr *value;
        TRY(bind_expr(binder, scope, argument, &value));
        size_t key = 0;
        const AggregateNode *node = find_key(scope, value, &key);
        if (node == NULL)
            return bind_error(binder, argument->position, GROUPING_ERROR,
                              "%s takes keys of GROUP BY, after the rows have been grouped",
                              tree->name.text);
        const Expr *bit = weight_if_absent(binder, node, key, INT64_C(1) << (count - 1 - index));
        *out = index == 0 ? bit : expr_call(binder->arena, "+", *out, bit);
    }
    *out = expr_cast(binder->arena, *out, type_of(TYPE_BIGINT));
    return STATUS_OK;
}
