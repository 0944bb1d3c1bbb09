#include "coordinator/bind/files/csv.h"

#include "coordinator/bind/copy_options.h"
#include "storage/csv/csv_source.h"

Status bind_csv_read(Binder *binder, const FileRead *read, FileRows *out)
{
    if (read->targets == NULL)
        return bind_refuse(binder, read->position, "a CSV file in FROM");
    PlanNode *node = plan_node_new(binder->plan, PLAN_CSV, NULL, NULL);
    *out = (FileRows){.relation.node = node};
    node->csv.options = csv_default_options();
    node->csv.options.is_for_client = read->files.count == 0;
    node->csv.options.is_text_format = read->is_text_format;
    TRY(bind_csv_dialect(read->options, &node->csv.options));
    FOR_EACH (target, read->targets) {
        const ColumnId column = plan_add_column(binder->plan, target->name, target->type);
        LIST_APPEND(binder->arena, &node->csv.columns, column);
        LIST_APPEND(binder->arena, &node->csv.is_required, target->is_required);
        LIST_APPEND(binder->arena, &out->relation.columns,
                    (NamedColumn){.name = target->name, .column = column});
    }
    FOR_EACH (file, &read->files)
        TRY(csv_add_file(binder->arena, file->name, &node->csv, binder->err));
    return STATUS_OK;
}
