#include "coordinator/session/constant_insert.h"

#include "coordinator/px/constant_row.h"
#include "partitioning/partitions/router.h"

enum { MOST_ROWS = 256, MOST_ROW_BYTES = 16 << 10 };

/* A row that is refused takes the usual path, which has the error for it. */
static bool pack_row(const PlanNode *load, size_t row, Buffer *packed)
{
    packed->length = 0;
    FOR_EACH (column, &load->load.columns) {
        const Value value = constant_rows_value(load->inputs.items[0], row, column->source);
        if (value.is_null && column->is_required)
            return false;
        packed_row_append(packed, type_class(column->type), value);
    }
    return packed->length <= MOST_ROW_BYTES;
}

static bool tag_row(Arena *arena, const PlanNode *node, size_t row, uint32_t *tag)
{
    const LoadNode *load = &node->load;
    if (load->partitioning == NULL)
        return true;
    Value keys[MOST_PARTITION_KEYS];
    Value *next = keys;
    FOR_EACH (key, &load->partitioning->keys)
        *next++ = constant_rows_value(node->inputs.items[0], row,
                                      load->columns.items[key->ordinal].source);
    Error refusal;
    return partition_admit(arena, load->partitioning, load->table_name, keys, load->only_partition,
                           tag, &refusal) == STATUS_OK;
}

bool constant_insert_rows(const Plan *plan, LooseRowList *out)
{
    const PlanNode *load = plan->root->inputs.items[0];
    if (load->kind != PLAN_LOAD || !load->load.may_stay_loose || plan->shared.count > 0 ||
        load->load.checks.count > 0)
        return false;
    const ValuesNode *values = constant_rows_source(load->inputs.items[0]);
    if (values == NULL || values->row_count > MOST_ROWS)
        return false;
    Buffer packed = {0};
    *out = (LooseRowList){0};
    uint32_t tag = 0;
    while (out->count < values->row_count && pack_row(load, out->count, &packed) &&
           tag_row(plan->arena, load, out->count, &tag))
        LIST_APPEND(
            plan->arena, out,
            (LooseRow){.partition = tag,
                       .values = text_copy(plan->arena, (Text){packed.bytes, packed.length})});
    buffer_destroy(&packed);
    return out->count == values->row_count;
}
