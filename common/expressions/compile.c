/* Turns expressions into nodes, and picks each node's method. */
#include "common/expressions/construct.h"
#include "common/expressions/function.h"
#include "common/expressions/node.h"
#include "common/expressions/walk.h"
#include "common/hash.h"
#include "common/types/decimal.h"

/* Beyond every value, including those that rescaling has clamped. */
#define UNBOUNDED (DECIMAL_MAX + 3)

/* The nodes so far, by operation and arguments, in an open-addressed table. */
typedef struct Entry {
    uint64_t hash;
    Node *node;
    Node **operands; /* its arguments before any were replaced */
} Entry;

typedef struct Compiler {
    Arena *arena;
    const ColumnList *layout;
    Entry *entries;
    size_t capacity, count;
} Compiler;

static Node *compile(Compiler *compiler, const Expr *expr);

static Interval interval_of(Comparison comparison, const Expr *constant)
{
    const Int128 value = type_class(constant->type) == CLASS_REAL
                             ? real_to_ordered(constant->value.real)
                             : constant->value.exact;
    switch (comparison) {
    case COMPARE_LESS:
        return (Interval){-UNBOUNDED, value - 1};
    case COMPARE_LESS_EQUAL:
        return (Interval){-UNBOUNDED, value};
    case COMPARE_GREATER:
        return (Interval){value + 1, UNBOUNDED};
    case COMPARE_GREATER_EQUAL:
        return (Interval){value, UNBOUNDED};
    default:
        return (Interval){value, value};
    }
}

static void prepare_comparison(Compiler *compiler, Node *node)
{
    const Expr *expr = node->expr;
    const Expr *right = expr_argument(expr, 1);
    node->test = test_comparison;
    node->is_costly |= type_class(right->type) == CLASS_TEXT;
    if (!expr_is_value(right) || !expr_passes_nulls(expr))
        return;
    node->is_negated = expr->comparison == COMPARE_NOT_EQUAL;
    if (type_class(right->type) != CLASS_TEXT) {
        node->test = test_interval;
        node->interval = interval_of(expr->comparison, right);
    } else if (node->is_negated || expr->comparison == COMPARE_EQUAL) {
        node->test = test_membership;
        node->membership = membership_create(compiler->arena, expr);
    }
}

static bool is_plain_interval(const Node *node)
{
    return node->test == test_interval && !node->is_negated;
}

/* Folds the term into one of the last few that bounds the same value, if there is one. */
static bool fuse_interval(Arena *arena, const NodeList *terms, const Node *term)
{
    enum { LOOK_BACK = 32 };
    for (size_t back = 1; back <= MIN(terms->count, LOOK_BACK); back++) {
        Node **earlier = &terms->items[terms->count - back];
        if (!is_plain_interval(*earlier) ||
            (*earlier)->arguments.items[0] != term->arguments.items[0])
            continue;
        Node *fused = arena_copy(arena, *earlier, sizeof *fused);
        fused->is_shared = false;
        fused->interval.min = MAX(fused->interval.min, term->interval.min);
        fused->interval.max = MIN(fused->interval.max, term->interval.max);
        *earlier = fused;
        return true;
    }
    return false;
}

static void fuse_intervals(Arena *arena, Node *conjunction)
{
    NodeList terms = {0};
    FOR_EACH (term, &conjunction->arguments)
        if (!is_plain_interval(*term) || !fuse_interval(arena, &terms, *term))
            LIST_APPEND(arena, &terms, *term);
    conjunction->arguments = terms;
}

/* A CASE that chooses among constant texts chooses among their codes instead. */
static void prepare_labels(Compiler *compiler, Node *node)
{
    const Expr *expr = node->expr;
    for (size_t index = 0; index < expr->arguments.count; index++)
        if (case_is_result(expr, index) && !expr_is_text_constant(expr_argument(expr, index)))
            return;
    LIST(Text) labels = {0};
    NodeList arguments = node->arguments;
    arguments.items =
        arena_copy(compiler->arena, arguments.items, arguments.count * sizeof(Node *));
    for (size_t index = 0; index < expr->arguments.count; index++) {
        if (!case_is_result(expr, index))
            continue;
        const Value label = expr_argument(expr, index)->value;
        const Value code = {.is_null = label.is_null, .exact = (Int128)labels.count};
        arguments.items[index] =
            compile(compiler, expr_constant(compiler->arena, type_of(TYPE_INTEGER), code));
        LIST_APPEND(compiler->arena, &labels, label.is_null ? text_of("") : label.text);
    }
    node->arguments = arguments;
    node->labels = ARENA_NEW(compiler->arena, Dictionary);
    *node->labels = (Dictionary){dictionary_new_id(), labels.count, labels.items};
}

static void choose_method(Compiler *compiler, Node *node)
{
    const Expr *expr = node->expr;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        node->value = vector_constant(compiler->arena, type_class(expr->type), expr->value);
        break;
    case EXPR_COLUMN:
        node->position = column_any_position(compiler->layout, expr->column);
        assert(node->position != SIZE_MAX);
        node->has_columns = true;
        node->only_column = node;
        break;
    case EXPR_CAST:
        node->run = run_cast;
        node->is_costly |=
            expr->type.id == TYPE_TEXT || type_class(expr_argument(expr, 0)->type) != CLASS_EXACT;
        break;
    case EXPR_COMPARE:
        prepare_comparison(compiler, node);
        break;
    case EXPR_AND:
        fuse_intervals(compiler->arena, node);
        node->test = test_connective;
        break;
    case EXPR_OR:
        node->test = test_connective;
        break;
    case EXPR_NOT:
        node->test = test_not;
        break;
    case EXPR_IS_NULL:
        node->test = test_is_null;
        break;
    case EXPR_CASE:
        prepare_labels(compiler, node);
        node->run = run_case;
        break;
    case EXPR_COALESCE:
        node->run = run_coalesce;
        break;
    case EXPR_IN_LIST:
        node->test = test_membership;
        node->membership = membership_create(compiler->arena, expr);
        node->is_costly |= type_class(expr_argument(expr, 0)->type) == CLASS_TEXT;
        break;
    case EXPR_CALL:
        node->run = run_call;
        node->is_costly |= !expr->function->is_cheap;
        if (expr->function->is_volatile) {
            /* Neither it nor what is above it may run once per dictionary entry. */
            node->has_columns = true;
            node->only_column = NULL;
        }
        break;
    }
}

static Node *create_node(Compiler *compiler, const Expr *expr, NodeList arguments)
{
    Node *node = ARENA_NEW(compiler->arena, Node);
    node->expr = expr;
    node->arguments = arguments;
    node->can_fail = expr_operation_can_fail(expr);
    FOR_EACH (item, &arguments) {
        const Node *argument = *item;
        if (argument->has_columns) {
            const bool agrees = !node->has_columns || node->only_column == argument->only_column;
            node->only_column = agrees ? argument->only_column : NULL;
            node->has_columns = true;
        }
        node->can_fail |= argument->can_fail;
        node->is_costly |= argument->is_costly;
    }
    choose_method(compiler, node);
    return node;
}

/* An IN list's constants get no nodes. */
static size_t operand_count(const Expr *expr)
{
    return expr->kind == EXPR_IN_LIST ? 1 : expr->arguments.count;
}

static bool is_same_node(const Entry *entry, const Expr *expr, Node *const *operands)
{
    if (!expr_same_operation(entry->node->expr, expr))
        return false;
    for (size_t index = 0; index < operand_count(expr); index++)
        if (entry->operands[index] != operands[index])
            return false;
    return expr->kind != EXPR_IN_LIST || expr_equal(entry->node->expr, expr);
}

static void place_entry(Compiler *compiler, Entry entry)
{
    size_t slot = entry.hash & (compiler->capacity - 1);
    while (compiler->entries[slot].node != NULL)
        slot = (slot + 1) & (compiler->capacity - 1);
    compiler->entries[slot] = entry;
}

static void remember(Compiler *compiler, Entry entry)
{
    if (2 * ++compiler->count > compiler->capacity) {
        const Compiler old = *compiler;
        compiler->capacity *= 2;
        compiler->entries = ARENA_ZEROED(compiler->arena, Entry, compiler->capacity);
        for (size_t slot = 0; slot < old.capacity; slot++)
            if (old.entries[slot].node != NULL)
                place_entry(compiler, old.entries[slot]);
    }
    place_entry(compiler, entry);
}

static Node *compile(Compiler *compiler, const Expr *expr)
{
    const size_t count = operand_count(expr);
    const NodeList operands = {ARENA_ARRAY(compiler->arena, Node *, count), count, count};
    uint64_t hash = expr_operation_hash(expr);
    for (size_t index = 0; index < count; index++) {
        operands.items[index] = compile(compiler, expr_argument(expr, index));
        hash = hash_combine(hash, (uintptr_t)operands.items[index]);
    }
    hash = hash_integer(hash);

    const size_t mask = compiler->capacity - 1;
    for (size_t slot = hash & mask; compiler->entries[slot].node != NULL;
         slot = (slot + 1) & mask) {
        const Entry *entry = &compiler->entries[slot];
        if (entry->hash == hash && is_same_node(entry, expr, operands.items)) {
            entry->node->is_shared = true;
            return entry->node;
        }
    }
    Node *node = create_node(compiler, expr, operands);
    remember(compiler, (Entry){hash, node, operands.items});
    return node;
}

NodeList nodes_compile(Arena *arena, const ExprList *exprs, const ColumnList *layout)
{
    enum { FIRST_CAPACITY = 16 };
    Compiler compiler = {arena, layout, ARENA_ZEROED(arena, Entry, FIRST_CAPACITY), FIRST_CAPACITY,
                         0};
    NodeList nodes = {0};
    FOR_EACH (expr, exprs)
        LIST_APPEND(arena, &nodes, compile(&compiler, *expr));
    return nodes;
}
