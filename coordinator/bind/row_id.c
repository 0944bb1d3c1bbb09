#include "coordinator/bind/row_id.h"

#include "coordinator/bind/queries/query.h"

static const Expr *scan_pseudo_column(Binder *binder, PlanNode *scan, uint32_t ordinal)
{
    ScanNode *node = &scan->scan;
    for (size_t index = 0; index < node->columns.count; index++)
        if (node->ordinals.items[index] == ordinal)
            return plan_column_expr(binder->plan, node->columns.items[index]);
    return plan_column_expr(binder->plan, scan_add_column(binder, scan, ordinal));
}

void row_ids_note_scan(Binder *binder, const AstTable *tree, PlanNode *scan)
{
    LIST_APPEND(binder->arena, &binder->scans, scan);
    if (tree != binder->changed.tree)
        return;
    binder->changed.id = scan_pseudo_column(binder, scan, ORDINAL_ROW_ID);
    binder->changed.address = scan_pseudo_column(binder, scan, ORDINAL_ADDRESS);
}

void row_ids_forget_scans(Binder *binder, const PlanNode *subtree)
{
    FOR_EACH (input, &subtree->inputs)
        row_ids_forget_scans(binder, *input);
    PlanNodeList *scans = &binder->scans;
    for (size_t index = 0; subtree->kind == PLAN_SCAN && index < scans->count; index++)
        if (scans->items[index] == subtree)
            scans->items[index] = scans->items[--scans->count];
}

/* The scan whose first column this is, under the name that the scan itself gave it. Comparing the
 * names' addresses tells it from the same column as a subquery gives it. */
static PlanNode *scan_of_column(const Binder *binder, const NamedColumn *named)
{
    FOR_EACH (scan, &binder->scans)
        if ((*scan)->kind == PLAN_SCAN && (*scan)->scan.columns.items[0] == named->column &&
            (named->table == (*scan)->scan.alias || named->table == (*scan)->scan.table_name))
            return *scan;
    return NULL;
}

static Lookup find_row_id(Binder *binder, const Scope *scope, const AstName *qualifier)
{
    Lookup lookup = {0};
    FOR_EACH (named, &scope->columns) {
        const bool is_meant = qualifier->text == NULL || qualifier_matches(qualifier, named->table);
        PlanNode *scan = is_meant ? scan_of_column(binder, named) : NULL;
        if (scan == NULL || lookup.match_count++ > 0)
            continue;
        const NamedColumn row_id = {.table = named->table,
                                    .name = "rowid",
                                    .column =
                                        scan_pseudo_column(binder, scan, ORDINAL_ROW_ID)->column};
        lookup.column = arena_copy(binder->arena, &row_id, sizeof row_id);
    }
    return lookup;
}

const Scope *scope_find_row_id(Binder *binder, const Scope *scope, const AstExpr *reference,
                               Lookup *out)
{
    const AstName *qualifier = &reference->qualifier;
    *out = (Lookup){0};
    for (; scope != NULL; scope = scope->parent) {
        *out = find_row_id(binder, scope, qualifier);
        if (qualifier->text != NULL ? columns_have_table(&scope->columns, qualifier)
                                    : scope->columns.count > 0)
            break;
    }
    return scope;
}
