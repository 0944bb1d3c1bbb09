/* object_views.c: USER_OBJECTS, ALL_OBJECTS and DBA_OBJECTS. */
#include "common/object_name.h"
#include "coordinator/views/dictionary/partition_views.h"
#include "coordinator/views/owners.h"
#include "coordinator/views/relations.h"
#include "storage/transactions/transaction.h"

typedef struct Listing {
    Session *session;
    RowWriter *writer;
    bool has_all_owners;
} Listing;

typedef struct Object {
    const char *type, *name;
    const char *partition; /* or NULL */
    uint32_t id;           /* or 0 */
    bool is_unusable, is_invalid;
} Object;

static void put_object(const Listing *listing, Object object)
{
    RowWriter *writer = listing->writer;
    if (listing->has_all_owners)
        put_owner(writer, listing->session, object.name);
    else if (!is_in_user_views(listing->session, writer->arena, object.name))
        return;
    put_name(writer, object.name);
    if (object.partition != NULL)
        put_name(writer, object.partition);
    else
        put_null(writer);
    put_exact_if(writer, object.id != 0, object.id);
    put_text(writer, object.type);
    put_text(writer, object.is_unusable ? "UNUSABLE" : object.is_invalid ? "INVALID" : "VALID");
    put_text(writer, object_is_temporary(object.name) ? "Y" : "N");
}

static void put_table(const Listing *listing, const Table *table)
{
    put_object(listing, (Object){"TABLE", table->name, .id = table->id});
    const PartitionSegmentList segments = partition_segments(listing->writer->arena, table);
    FOR_EACH (segment, &segments)
        if (segment->partition.name != NULL)
            put_object(listing, (Object){"TABLE PARTITION", table->name,
                                         .partition = segment->partition.name});
    FOR_EACH (index, &table->definition->indexes)
        put_object(listing, (Object){"INDEX", index->name, .id = index->id,
                                     .is_unusable = index->is_unusable});
}

static void put_view(const Listing *listing, const CatalogScan *scan, const CatalogRelation *view)
{
    const char *name = object_name(scan->writer->arena, view->schema.name, view->name);
    put_object(listing,
               (Object){"VIEW", name, .id = view->oid,
                        .is_invalid = !scan->is_nested && relation_columns(scan, view).count == 0});
}

static void put_objects(const CatalogScan *scan, bool has_all_owners)
{
    const Listing listing = {scan->session, scan->writer, has_all_owners};
    Transaction *transaction = scan->session->transaction;
    const TableList tables = list_owned_tables(scan->session, scan->writer->arena, true);
    FOR_EACH (table, &tables)
        put_table(&listing, *table);
    const CatalogRelationList relations = list_relations(scan);
    FOR_EACH (relation, &relations)
        if (relation->definition != NULL)
            put_view(&listing, scan, relation);
    NameList functions = {0};
    transaction_list_entries(transaction, ENTRY_FUNCTION, scan->writer->arena, &functions);
    FOR_EACH (name, &functions)
        put_object(&listing, (Object){"FUNCTION", .name = *name});
}

static void scan_user_objects(const CatalogScan *scan)
{
    put_objects(scan, false);
}

static void scan_all_objects(const CatalogScan *scan)
{
    put_objects(scan, true);
}

#define OBJECT_COLUMNS                                                                  \
    "object_name:text subobject_name:text object_id:int8 object_type:text status:text " \
    "temporary:text"

static const CatalogView views[] = {
    {"user_objects", 0, OBJECT_COLUMNS, scan_user_objects,
     "Each table, table partition, index, view and function."},
    {"all_objects", 0, "owner:text " OBJECT_COLUMNS, scan_all_objects,
     "Each table, table partition, index, view and function."},
    {"dba_objects", 0, "owner:text " OBJECT_COLUMNS, scan_all_objects,
     "Each table, table partition, index, view and function."},
};

const CatalogFamily object_views = {views, COUNT_OF(views)};
