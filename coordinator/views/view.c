#include "coordinator/views/view.h"

#include "common/object_name.h"
#include "common/types/utf8.h"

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

void put_name(RowWriter *writer, const char *name)
{
    if (name == NULL) {
        put_null(writer);
        return;
    }
    const Text text = text_of(object_own_name(name));
    const bool is_lower = text_equal(utf8_lower(writer->arena, text), text);
    const Text shown = is_lower ? utf8_upper(writer->arena, text) : text;
    put_text(writer, arena_string(writer->arena, shown.bytes, shown.length));
}

void put_exact_if(RowWriter *writer, bool is_known, Int128 exact)
{
    if (is_known)
        put_exact(writer, exact);
    else
        put_null(writer);
}

void put_nulls_to_end(RowWriter *writer, size_t column_count)
{
    while (writer->values.count % column_count != 0)
        put_null(writer);
}

void rows_belong_to(RowWriter *writer, uint32_t inst_id)
{
    LIST_APPEND(writer->arena, &writer->marks, (InstanceMark){writer->values.count, inst_id});
}
