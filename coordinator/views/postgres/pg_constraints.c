/* pg_constraints.c: pg_catalog's views of constraints, indexes and defaults. */
#include "common/types/array.h"
#include "coordinator/sql/identifiers.h"
#include "coordinator/views/constraints.h"

/* Columns count from 1 here. With a `factor` of 0 it is an array of as many zeros. */
static void put_columns(RowWriter *writer, const OrdinalList *ordinals, uint32_t factor)
{
    ElementList numbers = {0};
    FOR_EACH (ordinal, ordinals)
        LIST_APPEND(writer->arena, &numbers, (Value){.exact = (Int128)(*ordinal + 1) * factor});
    Value array = {.is_null = numbers.count == 0};
    if (!array.is_null)
        array.text =
            array_write(writer->arena, type_of(TYPE_SMALLINT), numbers.items, numbers.count);
    LIST_APPEND(writer->arena, &writer->values, array);
}

static const char *quoted_column(Arena *arena, const TableDefinition *table, uint32_t ordinal)
{
    return identifier_quote_if_needed(arena, table->columns.items[ordinal].name);
}

static const char *column_list(Arena *arena, const TableDefinition *table,
                               const OrdinalList *ordinals)
{
    const char *list = quoted_column(arena, table, ordinals->items[0]);
    for (size_t place = 1; place < ordinals->count; place++)
        list = arena_format(arena, "%s, %s", list,
                            quoted_column(arena, table, ordinals->items[place]));
    return list;
}

static const char *action_clause(Arena *arena, const char *event, ReferenceAction action)
{
    return action == ACTION_NONE
               ? ""
               : arena_format(arena, " ON %s %s", event, reference_action_name(action));
}

static const char *constraint_text(Arena *arena, const CatalogConstraint *constraint)
{
    const ConstraintDefinition *definition = constraint->definition;
    const char *head = arena_format(
        arena, "%s (%s)", constraint_kind_name(definition->kind),
        definition->kind == CONSTRAINT_CHECK
            ? definition->condition
            : column_list(arena, constraint->owner->table->definition, &definition->columns));
    const CatalogRelation *parent = constraint->parent;
    if (parent == NULL)
        return head;
    return arena_format(arena, "%s REFERENCES %s(%s)%s%s", head,
                        relation_sql_name(arena, parent, !parent->is_visible),
                        column_list(arena, parent->table->definition, &definition->parent_columns),
                        action_clause(arena, "UPDATE", definition->on_update),
                        action_clause(arena, "DELETE", definition->on_delete));
}

static void scan_constraints(const CatalogScan *scan)
{
    static const char *const kinds[] = {[CONSTRAINT_PRIMARY_KEY] = "p",
                                        [CONSTRAINT_UNIQUE] = "u",
                                        [CONSTRAINT_CHECK] = "c",
                                        [CONSTRAINT_REFERENCES] = "f"};
    static const char *const actions[] = {[ACTION_NONE] = "a",
                                          [ACTION_RESTRICT] = "r",
                                          [ACTION_CASCADE] = "c",
                                          [ACTION_SET_NULL] = "n",
                                          [ACTION_SET_DEFAULT] = "d"};
    RowWriter *writer = scan->writer;
    const CatalogConstraintList constraints = list_constraints(scan);
    FOR_EACH (constraint, &constraints) {
        const ConstraintDefinition *definition = constraint->definition;
        const bool refers = constraint->parent != NULL;
        put_exact(writer, constraint->oid);
        put_text(writer, constraint->name);
        put_exact(writer, constraint->owner->schema.oid);
        put_text(writer, kinds[definition->kind]);
        put_exact(writer, constraint->owner->oid);
        put_exact(writer, constraint->index != NULL ? constraint->index->id : 0);
        put_exact(writer, definition->parent_id);
        put_text(writer, refers ? actions[definition->on_update] : " ");
        put_text(writer, refers ? actions[definition->on_delete] : " ");
        put_text(writer, refers ? "s" : " ");
        put_columns(writer, &definition->columns, 1);
        put_columns(writer, &definition->parent_columns, 1);
        put_text(writer, definition->condition);
    }
}

static void scan_constraint_texts(const CatalogScan *scan)
{
    const CatalogConstraintList constraints = list_constraints(scan);
    FOR_EACH (constraint, &constraints) {
        put_exact(scan->writer, constraint->oid);
        put_text(scan->writer, constraint_text(scan->writer->arena, constraint));
    }
}

static const char *index_text(Arena *arena, const CatalogRelation *relation)
{
    const Table *entries = relation->table;
    return arena_format(arena, "CREATE %sINDEX %s ON %s USING btree (%s)",
                        entries->index->is_unique ? "UNIQUE " : "",
                        identifier_quote_if_needed(arena, relation->name),
                        relation_sql_name(arena, relation->indexed, true),
                        column_list(arena, entries->definition, &entries->index->columns));
}

/* Clients read this one as an int2vector, which is numbers with blanks between them. */
static void put_options(RowWriter *writer, size_t key_count)
{
    const char *zeros = "0";
    for (size_t key = 1; key < key_count; key++)
        zeros = arena_format(writer->arena, "%s 0", zeros);
    put_text(writer, zeros);
}

static void scan_index_facts(const CatalogScan *scan)
{
    RowWriter *writer = scan->writer;
    const CatalogRelationList relations = list_indexes(scan);
    FOR_EACH (relation, &relations) {
        const IndexDefinition *index = relation->table->index;
        bool is_primary = false;
        FOR_EACH (key, &relation->table->definition->constraints)
            is_primary |=
                key->kind == CONSTRAINT_PRIMARY_KEY && strcmp(key->name, index->name) == 0;
        put_exact(writer, relation->oid);
        put_exact(writer, relation->indexed->oid);
        put_exact(writer, index->columns.count);
        put_exact(writer, index->columns.count);
        put_exact(writer, index->is_unique);
        put_exact(writer, is_primary);
        put_exact(writer, !index->is_unusable);
        put_columns(writer, &index->columns, 1);
        put_columns(writer, &index->columns, 0);
        put_columns(writer, &index->columns, 0);
        put_options(writer, index->columns.count);
    }
}

static void scan_indexes(const CatalogScan *scan)
{
    const CatalogRelationList relations = list_indexes(scan);
    FOR_EACH (relation, &relations) {
        put_text(scan->writer, relation->schema.name);
        put_text(scan->writer, relation->indexed->name);
        put_text(scan->writer, relation->name);
        put_text(scan->writer, index_text(scan->writer->arena, relation));
    }
}

/* The key is the OID and, after a blank, 0 for the whole index or the number of one column. */
static void scan_index_texts(const CatalogScan *scan)
{
    RowWriter *writer = scan->writer;
    const CatalogRelationList relations = list_indexes(scan);
    FOR_EACH (relation, &relations) {
        const TableColumnList *columns = &relation->table->columns;
        for (size_t part = 0; part <= columns->count; part++) {
            put_text(writer, arena_format(writer->arena, "%u %zu", relation->oid, part));
            put_text(writer, part == 0 ? index_text(writer->arena, relation)
                                       : identifier_quote_if_needed(writer->arena,
                                                                    columns->items[part - 1].name));
        }
    }
}

static void scan_defaults(const CatalogScan *scan)
{
    RowWriter *writer = scan->writer;
    const CatalogRelationList relations = list_relations(scan);
    TextSet claimed = {0};
    FOR_EACH (relation, &relations) {
        const TableColumnList columns =
            relation->table != NULL ? relation->table->columns : (TableColumnList){0};
        FOR_EACH (column, &columns) {
            if (column->default_value == NULL)
                continue;
            put_exact(writer, claim_oid(&claimed, arena_format(writer->arena, "%u %s",
                                                               relation->oid, column->name)));
            put_exact(writer, relation->oid);
            put_exact(writer, column - columns.items + 1);
            put_text(writer, column->default_value);
        }
    }
    text_set_destroy(&claimed);
}

static const CatalogView views[] = {
    {"pg_attrdef", 2604, "oid:oid adrelid:oid adnum:int2 adbin:text", scan_defaults,
     "Each default of a column."},
    {"pg_constraint", 2606,
     "oid:oid conname:text connamespace:oid contype:text condeferrable:bool=f condeferred:bool=f "
     "convalidated:bool=t conrelid:oid contypid:oid=0 conindid:oid conparentid:oid=0 confrelid:oid "
     "confupdtype:text confdeltype:text confmatchtype:text conislocal:bool=t coninhcount:int4=0 "
     "connoinherit:bool=f conkey:int2[] confkey:int2[] conpfeqop:oid[]=null conppeqop:oid[]=null "
     "conffeqop:oid[]=null confdelsetcols:int2[]=null conexclop:oid[]=null conbin:text",
     scan_constraints, "Each constraint."},
    {"pg_index", 2610,
     "indexrelid:oid indrelid:oid indnatts:int2 indnkeyatts:int2 indisunique:bool "
     "indnullsnotdistinct:bool=f indisprimary:bool indisexclusion:bool=f indimmediate:bool=t "
     "indisclustered:bool=f indisvalid:bool indcheckxmin:bool=f indisready:bool=t indislive:bool=t "
     "indisreplident:bool=f indkey:int2[] indcollation:oid[] indclass:oid[] indoption:text "
     "indexprs:text=null indpred:text=null",
     scan_index_facts, "Each index."},
    {"pg_indexes", 0,
     "schemaname:text tablename:text indexname:text tablespace:text=null indexdef:text",
     scan_indexes, "Each index, with its definition."},
    {"$constraints", 0, "oid:oid definition:text", scan_constraint_texts,
     "The text of each constraint."},
    {"$indexes", 0, "key:text definition:text", scan_index_texts, "The text of each index."},
};

const CatalogFamily pg_constraint_views = {views, COUNT_OF(views)};
