/* DICTIONARY: the system views themselves. */
#include "coordinator/views/catalog_view.h"
#include "coordinator/views/views.h"

static const ViewColumn dictionary_columns[] = {{"table_name", TYPE_TEXT}, {"comments", TYPE_TEXT}};

static Status scan_dictionary(Session *session, RowWriter *writer, Error *err)
{
    (void)session;
    (void)err;
    const SystemView *plain;
    for (size_t index = 0; (plain = view_at(index)) != NULL; index++) {
        put_name(writer, plain->name);
        put_text(writer, plain->summary);
    }
    const CatalogView *declared;
    for (size_t index = 0; (declared = catalog_view_at(index)) != NULL; index++) {
        if (declared->name[0] == '$')
            continue;
        put_name(writer, declared->name);
        put_text(writer, declared->summary);
    }
    return STATUS_OK;
}

static const SystemView rows[] = {
    {"dictionary", dictionary_columns, COUNT_OF(dictionary_columns), scan_dictionary,
     "Each system view."},
};

const ViewFamily listing_views = {rows, COUNT_OF(rows)};
