#include "coordinator/views/views.h"

#include <strings.h>

extern const ViewFamily admission_views;
extern const ViewFamily dictionary_views;
extern const ViewFamily calibration_views;
extern const ViewFamily session_views;

static const ViewFamily *const families[] = {
    &admission_views,
    &dictionary_views,
    &calibration_views,
    &session_views,
};

void put_null(RowWriter *writer)
{
    LIST_APPEND(writer->arena, &writer->values, (Value){.is_null = true});
}

void put_exact(RowWriter *writer, Int128 exact)
{
    LIST_APPEND(writer->arena, &writer->values, (Value){.exact = exact});
}

void put_real(RowWriter *writer, double real)
{
    LIST_APPEND(writer->arena, &writer->values, (Value){.real = real});
}

void put_text(RowWriter *writer, const char *text)
{
    if (text == NULL)
        put_null(writer);
    else
        LIST_APPEND(writer->arena, &writer->values,
                    (Value){.text = text_copy(writer->arena, text_of(text))});
}

const SystemView *view_find(const char *name)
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

Status view_expand(const SystemView *view, Session *session, Arena *arena, ViewRows *out,
                   Error *err)
{
    for (size_t column = 0; column < view->column_count; column++) {
        LIST_APPEND(arena, &out->column_names, view->columns[column].name);
        LIST_APPEND(arena, &out->column_types, type_of(view->columns[column].type));
    }
    RowWriter writer = {.arena = arena};
    TRY(view->scan(session, &writer, err));
    assert(view->column_count > 0 && writer.values.count % view->column_count == 0);
    out->row_count = writer.values.count / view->column_count;
    out->values = writer.values.items;
    return STATUS_OK;
}
