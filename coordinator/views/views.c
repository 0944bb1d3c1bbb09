#include "coordinator/views/views.h"

#include "proto/control.h"

#include <strings.h>

extern const ViewFamily admission_views;
extern const ViewFamily counter_views;
extern const ViewFamily dictionary_views;
extern const ViewFamily calibration_views;
extern const ViewFamily listing_views;
extern const ViewFamily partition_views;
extern const ViewFamily function_views;
extern const ViewFamily process_views;
extern const ViewFamily progress_views;
extern const ViewFamily session_views;
extern const ViewFamily space_views;
extern const ViewFamily statement_views;
extern const ViewFamily task_views;

static const ViewFamily *const families[] = {
    &admission_views, &calibration_views, &counter_views,  &dictionary_views, &partition_views,
    &function_views,  &process_views,     &progress_views, &session_views,    &space_views,
    &statement_views, &task_views,        &listing_views,
};

static const SystemView *view_find(const char *name)
{
    for (size_t family = 0; family < COUNT_OF(families); family++)
        for (size_t row = 0; row < families[family]->count; row++)
            if (strcasecmp(families[family]->rows[row].name, name) == 0)
                return &families[family]->rows[row];
    return NULL;
}

const SystemView *view_at(size_t index)
{
    for (size_t family = 0; family < COUNT_OF(families); index -= families[family++]->count)
        if (index < families[family]->count)
            return &families[family]->rows[index];
    return NULL;
}

static Value *values_with_instances(const RowWriter *writer, size_t column_count)
{
    RowWriter widened = {.arena = writer->arena};
    size_t mark = 0;
    for (size_t index = 0; index < writer->values.count; index++) {
        while (mark + 1 < writer->marks.count && writer->marks.items[mark + 1].first_value <= index)
            mark++;
        if (index % column_count == 0)
            put_exact(&widened, writer->marks.items[mark].inst_id);
        LIST_APPEND(widened.arena, &widened.values, writer->values.items[index]);
    }
    return widened.values.items;
}

Status view_expand_named(const char *name, Session *session, Arena *arena, ViewRows *out,
                         Error *err)
{
    const bool is_global = strncasecmp(name, "gv$", strlen("gv$")) == 0;
    const SystemView *view = view_find(name + is_global);
    if (view == NULL)
        return STATUS_OK;
    RowWriter writer = {.arena = arena, .shows_instances = is_global};
    rows_belong_to(&writer, cluster_instance_of(session->instance->cluster, COORDINATOR_RANK));
    TRY(view->scan(session, &writer, err));
    assert(view->column_count > 0 && writer.values.count % view->column_count == 0);

    const bool adds_instance = is_global && strcmp(view->columns[0].name, "inst_id") != 0;
    if (adds_instance) {
        LIST_APPEND(arena, &out->column_names, "inst_id");
        LIST_APPEND(arena, &out->column_types, type_of(TYPE_INTEGER));
    }
    for (size_t column = 0; column < view->column_count; column++) {
        LIST_APPEND(arena, &out->column_names, view->columns[column].name);
        LIST_APPEND(arena, &out->column_types, type_of(view->columns[column].type));
    }
    out->row_count = writer.values.count / view->column_count;
    out->values =
        adds_instance ? values_with_instances(&writer, view->column_count) : writer.values.items;
    return STATUS_OK;
}
