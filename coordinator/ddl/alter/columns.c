#include "coordinator/ddl/alter/columns.h"

#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/load.h"
#include "coordinator/bind/table_statements.h"
#include "coordinator/ddl/constraints/declare.h"
#include "coordinator/ddl/constraints/links.h"
#include "coordinator/ddl/constraints/references.h"
#include "coordinator/dml/run.h"
#include "coordinator/dml/target.h"
#include "storage/catalog/definition.h"

static uint32_t *same_sources(Arena *arena, size_t count)
{
    uint32_t *sources = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t ordinal = 0; ordinal < count; ordinal++)
        sources[ordinal] = ordinal;
    return sources;
}

/* Stages the definition's last column, which is new. It has `value` in every row. */
static Status stage_last_column(Alteration *alteration, Value value)
{
    Arena *arena = alteration->binder->arena;
    TableDefinition *definition = &alteration->definition;
    const size_t last = definition->columns.count - 1;
    Buffer packed = {0};
    Text old = definition->missing_values;
    FOR_EACH (column, &definition->columns) {
        const TypeClass class = type_class(column->type);
        const bool is_new = column == &definition->columns.items[last];
        packed_row_append(&packed, class, is_new ? value : packed_row_next(&old, class));
    }
    definition->missing_values = text_copy(arena, (Text){packed.bytes, packed.length});
    buffer_destroy(&packed);
    uint32_t *sources = same_sources(arena, last + 1);
    sources[last] = NO_SOURCE;
    return alteration_stage(alteration, sources);
}

/* Stages a definition that has fewer columns: column i is what was sources[i]. */
static Status stage_fewer_columns(Alteration *alteration, const uint32_t *sources)
{
    TableDefinition *definition = &alteration->definition;
    definition->missing_values =
        packed_row_rearrange(alteration->binder->arena, definition->missing_values, sources,
                             definition->columns.count, text_of(""));
    return alteration_stage(alteration, sources);
}

/* What an UPDATE puts in a table's last column: the first of these that is given. */
typedef struct Filling {
    const Table *table;
    const AstExpr *expression;
    uint32_t source; /* a column, or NO_SOURCE for the default */
} Filling;

static Status bind_filling(Binder *binder, const void *context, BoundStatement *out)
{
    const Filling *filling = context;
    Target target;
    const Relation relation = target_scan(binder, filling->table, BOUND_UPDATE, &target, out);
    const size_t last = target.columns.count - 1;
    const TableColumn *column = &filling->table->columns.items[last];
    const Expr **updated = ARENA_ZEROED(binder->arena, const Expr *, last + 1);
    Rows rows = rows_of(relation.node);
    if (filling->expression != NULL) {
        Scope scope = {
            .columns = {target.columns.items, last, last}, .clause = "USING", .rows = &rows};
        TRY(bind_column_value(binder, &scope, column, filling->expression, &updated[last]));
    } else if (filling->source != NO_SOURCE) {
        updated[last] =
            plan_column_expr(binder->plan, target.columns.items[filling->source].column);
        if (cast_for_column(binder, column, 0, &updated[last]) != STATUS_OK)
            return error_hint(binder->err, "Say how to convert it with USING.");
    } else {
        TRY(bind_column_default(binder, column, &updated[last]));
    }
    return target_change(binder, &target,
                         (RequestedChanges){VERB_UPDATE, rows.node,
                                            .updates = expr_boolean(binder->arena, true),
                                            .updated = updated});
}

static Status fill_last_column(Alteration *alteration, const AstExpr *expression, uint32_t source)
{
    TRY(run_inner_change(alteration->command, bind_filling,
                         &(Filling){alteration->table, expression, source},
                         alteration->binder->err));
    alteration_reload(alteration);
    return STATUS_OK;
}

Status alter_add_column(Alteration *alteration, const AstColumnDefinition *tree)
{
    TableColumnList *columns = &alteration->definition.columns;
    const size_t last = columns->count;
    TRY(bind_column_definition(alteration->binder, tree, &(ListIndex){0}, &alteration->definition));
    const Expr *initial;
    TRY(bind_column_default(alteration->binder, &columns->items[last], &initial));
    const bool is_constant = initial->kind == EXPR_CONSTANT;
    columns->items[last].is_required = false;
    TRY(stage_last_column(alteration, is_constant ? initial->value : (Value){.is_null = true}));
    if (!is_constant)
        TRY(fill_last_column(alteration, NULL, NO_SOURCE));
    columns->items[last].is_required = tree->is_required;
    return tree->is_required ? alteration_apply(alteration) : STATUS_OK;
}

static bool has_ordinal(const OrdinalList *ordinals, uint32_t ordinal)
{
    return ordinal_position(ordinals, ordinal) != SIZE_MAX;
}

static Status drop_users(Alteration *alteration, uint32_t ordinal, bool cascades)
{
    const Command *command = alteration->command;
    const TableDefinition *old = alteration->table->definition;
    FOR_EACH (constraint, &old->constraints)
        if (has_ordinal(&constraint->columns, ordinal))
            definition_drop_constraint(&alteration->definition, constraint->name);
    FOR_EACH (index, &old->indexes)
        if (has_ordinal(&index->columns, ordinal))
            definition_drop_index(&alteration->definition, index->name);
    TRY(alteration_stage(alteration, NULL));
    TRY(links_require_keys(command->session->transaction, command->arena, alteration->table->id,
                           cascades, alteration->binder->err));
    alteration_reload(alteration);
    return STATUS_OK;
}

static void close_gap(const OrdinalList *ordinals, uint32_t dropped)
{
    FOR_EACH (ordinal, ordinals)
        *ordinal -= *ordinal > dropped;
}

static Status renumber_children(Alteration *alteration, uint32_t dropped)
{
    Transaction *transaction = alteration->command->session->transaction;
    FOR_EACH (id, &alteration->table->definition->child_ids) {
        const Table *child = transaction_find_table_by_id(transaction, *id);
        const TableDefinition definition =
            definition_copy(alteration->binder->arena, child->definition);
        FOR_EACH (constraint, &definition.constraints)
            if (constraint->parent_id == alteration->table->id)
                close_gap(&constraint->parent_columns, dropped);
        TRY(transaction_redefine_table(transaction, child->name, &definition, NULL,
                                       alteration->binder->err));
    }
    alteration_reload(alteration);
    return STATUS_OK;
}

static Status refuse_partition_key(Alteration *alteration, uint32_t ordinal, const AstName *name)
{
    if (!partition_scheme_has_key(alteration->definition.partitioning, ordinal))
        return STATUS_OK;
    return bind_error(alteration->binder, name->position, INVALID_TABLE_DEFINITION,
                      "column \"%s\" is part of the partition key of table \"%s\"", name->text,
                      alteration->table->name);
}

Status alter_drop_column(Alteration *alteration, const AstName *name, bool cascades)
{
    TableDefinition *definition = &alteration->definition;
    uint32_t dropped;
    TRY(alteration_find_column(alteration, name, &dropped));
    TRY(refuse_partition_key(alteration, dropped, name));
    if (definition->columns.count == 1)
        return bind_error(alteration->binder, name->position, INVALID_TABLE_DEFINITION,
                          "\"%s\" is the only column of table \"%s\"", name->text,
                          definition->name);
    TRY(drop_users(alteration, dropped, cascades));
    TRY(renumber_children(alteration, dropped));
    uint32_t *sources = same_sources(alteration->binder->arena, --definition->columns.count);
    for (size_t ordinal = dropped; ordinal < definition->columns.count; ordinal++)
        definition->columns.items[ordinal] = definition->columns.items[++sources[ordinal]];
    FOR_EACH (index, &definition->indexes)
        close_gap(&index->columns, dropped);
    FOR_EACH (constraint, &definition->constraints)
        close_gap(&constraint->columns, dropped);
    if (definition->partitioning != NULL)
        FOR_EACH (key, &definition->partitioning->keys)
            key->ordinal -= key->ordinal > dropped;
    return stage_fewer_columns(alteration, sources);
}

/* The last column takes the place of another, whose indexes start again. */
static Status replace_column(Alteration *alteration, uint32_t ordinal, int32_t position)
{
    TableDefinition *definition = &alteration->definition;
    const size_t last = --definition->columns.count;
    uint32_t *sources = same_sources(alteration->binder->arena, last);
    sources[ordinal] = (uint32_t)last;
    definition->columns.items[ordinal] = definition->columns.items[last];
    FOR_EACH (index, &definition->indexes) {
        const size_t place = ordinal_position(&index->columns, ordinal);
        if (place == SIZE_MAX)
            continue;
        if (partition_scheme_has_key(index->partitioning, (uint32_t)place))
            return bind_refuse(alteration->binder, position,
                               "changing the type of an index's partition key");
        index->id = 0;
    }
    return stage_fewer_columns(alteration, sources);
}

static Status validate_converted(Alteration *alteration, uint32_t ordinal)
{
    const Command *command = alteration->command;
    Transaction *transaction = command->session->transaction;
    Error *err = alteration->binder->err;
    const TableDefinition *definition = &alteration->definition;
    const LinkList links = links_to(transaction, command->arena, alteration->table->id);
    bool is_referred_to = false;
    FOR_EACH (link, &links) {
        TRY(check_reference_types(link->child->definition, definition, link->reference, err));
        is_referred_to |= has_ordinal(&link->reference->parent_columns, ordinal);
    }
    FOR_EACH (constraint, &definition->constraints) {
        const Table *parent = transaction_find_table_by_id(transaction, constraint->parent_id);
        if (parent != NULL)
            TRY(check_reference_types(definition, parent->definition, constraint, err));
        if (has_ordinal(&constraint->columns, ordinal))
            TRY(alteration_validate(alteration, constraint));
    }
    if (!is_referred_to)
        return STATUS_OK;
    return references_check_children(command->session, command->arena, alteration->table->id, err);
}

/* The converted values go to a new column, so the other columns can stay in their files. */
Status alter_column_type(Alteration *alteration, uint32_t ordinal, const AstColumnDefinition *tree)
{
    Binder *binder = alteration->binder;
    const TableColumn old = alteration->definition.columns.items[ordinal];
    TableColumn converted = old;
    converted.is_required = false;
    TRY(bind_type(binder, &tree->type, &converted.type));
    if (tree->conversion == NULL && type_equal(converted.type, old.type))
        return STATUS_OK;
    if (converted.type.id == TYPE_ARRAY)
        return bind_refuse(binder, tree->name.position, "an array column in a table");
    TRY(refuse_partition_key(alteration, ordinal, &tree->name));
    const Expr *unused;
    if (tree->default_value.expr == NULL)
        TRY(bind_column_default(binder, &converted, &unused));
    LIST_APPEND(binder->arena, &alteration->definition.columns, converted);
    TRY(stage_last_column(alteration, (Value){.is_null = true}));
    TRY(fill_last_column(alteration, tree->conversion, ordinal));
    TRY(replace_column(alteration, ordinal, tree->name.position));
    alteration->definition.columns.items[ordinal].is_required =
        old.is_required && !tree->is_nullable;
    TRY(alteration_apply(alteration));
    return validate_converted(alteration, ordinal);
}
