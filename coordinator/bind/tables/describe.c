#include "coordinator/bind/tables/describe.h"

#include "coordinator/bind/queries/query.h"

/* Whether it is a table's column, declared NOT NULL. */
static bool is_required(const PlanNode *node, ColumnId column)
{
    if (node->kind != PLAN_SCAN)
        return false;
    const size_t position = column_position(&node->scan.columns, column);
    return table_column(node->scan.table, node->scan.ordinals.items[position])->is_required;
}

Status bind_description(Binder *binder, Scope *parent, const AstQuery *described, Relation *out)
{
    static const char *const headings[] = {"column_name", "column_type", "null"};
    Relation subject;
    TRY(bind_query(binder, parent, described, &subject));
    *out = (Relation){.node = plan_node_new(binder->plan, PLAN_VALUES, NULL, NULL)};
    ValuesNode *rows = &out->node->values;
    for (size_t index = 0; index < COUNT_OF(headings); index++) {
        const ColumnId column = plan_add_column(binder->plan, headings[index], type_of(TYPE_TEXT));
        LIST_APPEND(binder->arena, &rows->columns, column);
        LIST_APPEND(binder->arena, &out->columns,
                    (NamedColumn){.name = headings[index], .column = column});
    }
    rows->row_count = subject.columns.count;
    rows->values = ARENA_ZEROED(binder->arena, Value, rows->row_count * COUNT_OF(headings));
    Value *cell = rows->values;
    FOR_EACH (named, &subject.columns) {
        const Type type = plan_column_type(binder->plan, named->column);
        const char *nullable = is_required(subject.node, named->column) ? "NO" : "YES";
        (cell++)->text = text_copy(binder->arena, text_of(named->name));
        (cell++)->text = text_copy(binder->arena, text_of(type_name(type).text));
        (cell++)->text = text_copy(binder->arena, text_of(nullable));
    }
    return STATUS_OK;
}
