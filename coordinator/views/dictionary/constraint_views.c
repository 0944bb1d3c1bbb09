/* constraint_views.c: the standard's views of constraints, and Oracle's of those and of columns. */
#include "common/object_name.h"
#include "common/types/type_rules.h"
#include "coordinator/views/constraints.h"
#include "coordinator/views/owners.h"

static void put_constraint_name(RowWriter *writer, const CatalogConstraint *constraint)
{
    put_text(writer, constraint->owner->schema.name);
    put_text(writer, constraint->name);
}

static void put_constraint_and_table(RowWriter *writer, const CatalogConstraint *constraint)
{
    put_constraint_name(writer, constraint);
    put_text(writer, constraint->owner->schema.name);
    put_text(writer, constraint->owner->name);
}

static void scan_table_constraints(const CatalogScan *scan)
{
    const CatalogConstraintList constraints = list_constraints(scan);
    FOR_EACH (constraint, &constraints) {
        put_constraint_and_table(scan->writer, constraint);
        put_text(scan->writer, constraint_kind_name(constraint->definition->kind));
    }
}

static void put_key_column(RowWriter *writer, const CatalogConstraint *constraint, size_t key)
{
    const ConstraintDefinition *definition = constraint->definition;
    put_constraint_and_table(writer, constraint);
    put_text(writer, constraint->owner->table->columns.items[definition->columns.items[key]].name);
    put_exact(writer, key + 1);
    if (constraint->parent == NULL)
        put_null(writer);
    else
        put_exact(writer, ordinal_position(&constraint->index->columns,
                                           definition->parent_columns.items[key]) +
                              1);
}

static void scan_key_column_usage(const CatalogScan *scan)
{
    const CatalogConstraintList constraints = list_constraints(scan);
    FOR_EACH (constraint, &constraints)
        for (size_t key = 0;
             constraint->index != NULL && key < constraint->definition->columns.count; key++)
            put_key_column(scan->writer, constraint, key);
}

/* A reference uses the columns of its parent. */
static void scan_constraint_column_usage(const CatalogScan *scan)
{
    const CatalogConstraintList constraints = list_constraints(scan);
    FOR_EACH (constraint, &constraints) {
        const bool refers = constraint->parent != NULL;
        const CatalogRelation *used = refers ? constraint->parent : constraint->owner;
        const ConstraintDefinition *definition = constraint->definition;
        const OrdinalList *ordinals = refers ? &definition->parent_columns : &definition->columns;
        FOR_EACH (ordinal, ordinals) {
            put_text(scan->writer, used->schema.name);
            put_text(scan->writer, used->name);
            put_text(scan->writer, used->table->columns.items[*ordinal].name);
            put_constraint_name(scan->writer, constraint);
        }
    }
}

static void scan_referential_constraints(const CatalogScan *scan)
{
    const CatalogConstraintList constraints = list_constraints(scan);
    FOR_EACH (constraint, &constraints) {
        if (constraint->parent == NULL)
            continue;
        put_constraint_name(scan->writer, constraint);
        put_text(scan->writer, constraint->parent->schema.name);
        put_text(scan->writer, object_own_name(constraint->index->name));
        put_text(scan->writer, reference_action_name(constraint->definition->on_update));
        put_text(scan->writer, reference_action_name(constraint->definition->on_delete));
    }
}

static void scan_check_constraints(const CatalogScan *scan)
{
    const CatalogConstraintList constraints = list_constraints(scan);
    FOR_EACH (constraint, &constraints) {
        if (constraint->definition->kind != CONSTRAINT_CHECK)
            continue;
        put_constraint_name(scan->writer, constraint);
        put_text(scan->writer, constraint->definition->condition);
    }
}

static bool is_shown(const CatalogScan *scan, const char *object, bool has_all_owners)
{
    return has_all_owners || is_in_user_views(scan->session, scan->writer->arena, object);
}

static void put_constraint(const CatalogScan *scan, const CatalogConstraint *constraint)
{
    static const char *const kinds[] = {[CONSTRAINT_PRIMARY_KEY] = "P",
                                        [CONSTRAINT_UNIQUE] = "U",
                                        [CONSTRAINT_CHECK] = "C",
                                        [CONSTRAINT_REFERENCES] = "R"};
    RowWriter *writer = scan->writer;
    const ConstraintDefinition *definition = constraint->definition;
    put_owner(writer, scan->session, constraint->owner->table->name);
    put_name(writer, definition->name);
    put_text(writer, kinds[definition->kind]);
    put_name(writer, constraint->owner->name);
    put_text(writer, definition->condition);
    if (constraint->parent != NULL) {
        put_owner(writer, scan->session, constraint->parent->table->name);
        put_name(writer, constraint->index->name);
        put_text(writer, reference_action_name(definition->on_delete));
    } else {
        put_null(writer);
        put_null(writer);
        put_null(writer);
    }
    if (constraint_is_key(definition))
        put_name(writer, definition->name);
    else
        put_null(writer);
}

static void put_constraint_columns(const CatalogScan *scan, const CatalogConstraint *constraint)
{
    const Table *table = constraint->owner->table;
    const OrdinalList *ordinals = &constraint->definition->columns;
    FOR_EACH (ordinal, ordinals) {
        put_owner(scan->writer, scan->session, table->name);
        put_name(scan->writer, constraint->name);
        put_name(scan->writer, table->name);
        put_name(scan->writer, table->columns.items[*ordinal].name);
        put_exact_if(scan->writer, constraint->index != NULL, ordinal - ordinals->items + 1);
    }
}

static void put_each_constraint(const CatalogScan *scan, bool has_all_owners,
                                void (*put_rows)(const CatalogScan *, const CatalogConstraint *))
{
    const CatalogConstraintList constraints = list_constraints(scan);
    FOR_EACH (constraint, &constraints)
        if (is_shown(scan, constraint->owner->table->name, has_all_owners))
            put_rows(scan, constraint);
}

static void scan_user_constraints(const CatalogScan *scan)
{
    put_each_constraint(scan, false, put_constraint);
}

static void scan_all_constraints(const CatalogScan *scan)
{
    put_each_constraint(scan, true, put_constraint);
}

static void scan_user_constraint_columns(const CatalogScan *scan)
{
    put_each_constraint(scan, false, put_constraint_columns);
}

static void scan_all_constraint_columns(const CatalogScan *scan)
{
    put_each_constraint(scan, true, put_constraint_columns);
}

/* From DATA_TYPE to DATA_SCALE. */
static void put_type(RowWriter *writer, Type type)
{
    const bool is_number = type_is_exact_number(type);
    const bool has_digits = type.id == TYPE_DECIMAL && !type.trims_zeros;
    put_name(writer, is_number              ? "number"
                     : type.id == TYPE_TEXT ? "varchar2"
                                            : type_name(type).text);
    put_exact_if(writer, type.id == TYPE_TEXT && type.max_length > 0, type.max_length);
    put_exact_if(writer, has_digits, type.precision);
    put_exact_if(writer, has_digits || type_is_integer(type), type.scale);
}

static void put_columns(const CatalogScan *scan, bool has_all_owners)
{
    RowWriter *writer = scan->writer;
    const CatalogRelationList relations = list_relations(scan);
    FOR_EACH (relation, &relations) {
        const char *name = object_name(writer->arena, relation->schema.name, relation->name);
        if ((relation->table == NULL && relation->definition == NULL) ||
            !is_shown(scan, name, has_all_owners))
            continue;
        const TableColumnList columns = relation_columns(scan, relation);
        FOR_EACH (column, &columns) {
            if (has_all_owners)
                put_owner(writer, scan->session, name);
            put_name(writer, name);
            put_name(writer, column->name);
            put_type(writer, column->type);
            put_text(writer, column->is_required ? "N" : "Y");
            put_exact(writer, column - columns.items + 1);
            put_text(writer, column->default_value);
        }
    }
}

static void scan_user_columns(const CatalogScan *scan)
{
    put_columns(scan, false);
}

static void scan_all_columns(const CatalogScan *scan)
{
    put_columns(scan, true);
}

#define NAME_OF(object) \
    object "_catalog:text=" CATALOG_DATABASE_NAME " " object "_schema:text " object "_name:text"
#define CONSTRAINT_COLUMNS                                                                        \
    "owner:text constraint_name:text constraint_type:text table_name:text search_condition:text " \
    "r_owner:text r_constraint_name:text delete_rule:text status:text=ENABLED "                   \
    "validated:text=VALIDATED index_name:text"
#define KEY_COLUMNS "owner:text constraint_name:text table_name:text column_name:text position:int4"
#define COLUMN_COLUMNS                                                                      \
    "table_name:text column_name:text data_type:text data_length:int4 data_precision:int4 " \
    "data_scale:int4 nullable:text column_id:int4 data_default:text"

static const CatalogView views[] = {
    {"information_schema.table_constraints", 0,
     NAME_OF("constraint") " " NAME_OF("table") " constraint_type:text is_deferrable:text=NO "
                                                "initially_deferred:text=NO enforced:text=YES",
     scan_table_constraints, "Each constraint."},
    {"information_schema.key_column_usage", 0,
     NAME_OF("constraint") " " NAME_OF(
         "table") " column_name:text ordinal_position:int4 position_in_unique_constraint:int4",
     scan_key_column_usage, "Each column of a key."},
    {"information_schema.constraint_column_usage", 0,
     NAME_OF("table") " column_name:text " NAME_OF("constraint"), scan_constraint_column_usage,
     "Each column that a constraint uses."},
    {"information_schema.referential_constraints", 0,
     NAME_OF("constraint") " " NAME_OF(
         "unique_constraint") " match_option:text=NONE update_rule:text delete_rule:text",
     scan_referential_constraints, "Each foreign key."},
    {"information_schema.check_constraints", 0, NAME_OF("constraint") " check_clause:text",
     scan_check_constraints, "Each CHECK constraint."},
    {"user_constraints", 0, CONSTRAINT_COLUMNS, scan_user_constraints, "Each constraint."},
    {"all_constraints", 0, CONSTRAINT_COLUMNS, scan_all_constraints, "Each constraint."},
    {"dba_constraints", 0, CONSTRAINT_COLUMNS, scan_all_constraints, "Each constraint."},
    {"user_cons_columns", 0, KEY_COLUMNS, scan_user_constraint_columns,
     "Each column of a constraint."},
    {"all_cons_columns", 0, KEY_COLUMNS, scan_all_constraint_columns,
     "Each column of a constraint."},
    {"dba_cons_columns", 0, KEY_COLUMNS, scan_all_constraint_columns,
     "Each column of a constraint."},
    {"user_tab_columns", 0, COLUMN_COLUMNS, scan_user_columns, "Each column of a table or view."},
    {"all_tab_columns", 0, "owner:text " COLUMN_COLUMNS, scan_all_columns,
     "Each column of a table or view."},
    {"dba_tab_columns", 0, "owner:text " COLUMN_COLUMNS, scan_all_columns,
     "Each column of a table or view."},
};

const CatalogFamily constraint_views = {views, COUNT_OF(views)};
