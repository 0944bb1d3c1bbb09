#include "coordinator/bind/files/parquet_digests.h"

#include "common/hash.h"
#include "coordinator/bind/queries/query.h"
#include "proto/external_scan.h"
#include "storage/files/memo.h"

enum {
    LEAST_SHARED_FILES = 16, /* the coordinator reads fewer sooner than it could ask */
    EXTENT_COUNT = 1024
};

typedef struct Gathering {
    Arena *arena;
    const ParquetDigest **digests;
    SourceFileList unknown;
    LIST(size_t) positions; /* of those among all the files */
} Gathering;

static uint64_t key_of(const SourceFile *file)
{
    return hash_integer(file->version);
}

/* A failure is not remembered, since it may pass. */
static void accept_digest(Gathering *gathering, size_t index, const ParquetDigest *digest)
{
    gathering->digests[gathering->positions.items[index]] = digest;
    if (digest->is_unreadable)
        return;
    const void *memo = memcpy(memo_create(digest->bytes), digest, digest->bytes);
    memo_keep(key_of(&gathering->unknown.items[index]), memo);
    memo_release(memo);
}

static Table *table_of_digests(Arena *arena, size_t file_count)
{
    Table *table = ARENA_NEW(arena, Table);
    *table = (Table){.name = "footers", .degree = TABLE_DEGREE_DEFAULT, .row_count = file_count};
    LIST_APPEND(arena, &table->columns,
                (TableColumn){.name = "digest", .type = type_of(TYPE_BINARY), .is_required = true});
    LIST_APPEND(arena, &table->store.layouts, (Layout){.id_place = NO_SOURCE});
    const size_t step = file_count / EXTENT_COUNT + 1;
    for (size_t first = 0; first < file_count; first += step) {
        const size_t count = MIN(step, file_count - first);
        LIST_APPEND(arena, &table->extents,
                    (ExtentRef){.file_id = EXTERNAL_FILE_BIT,
                                .index = (uint32_t)first,
                                .row_count = (uint32_t)count,
                                .least_id = (RowId)first,
                                .most_id = (RowId)(first + count - 1)});
    }
    return table;
}

static Status bind_digest_scan(Binder *binder, const void *context, BoundStatement *out)
{
    const Gathering *gathering = context;
    const Table *table = table_of_digests(binder->arena, gathering->unknown.count);
    PlanNode *scan = scan_table(binder, table, table->name).node;
    scan->scan.external = ARENA_NEW(binder->arena, ExternalScan);
    *scan->scan.external = (ExternalScan){.files = gathering->unknown, .gives_digests = true};
    scan_add_column(binder, scan, ORDINAL_ROW_ID);
    binder->plan->root = plan_node_new(binder->plan, PLAN_RESULT, scan, NULL);
    LIST_EXTEND(binder->arena, &binder->plan->root->outputs, &scan->scan.columns);
    out->kind = BOUND_QUERY;
    return STATUS_OK;
}

static Status take_digests(void *context, const Batch *batch, bool *is_done, Error *err)
{
    (void)err;
    Gathering *gathering = context;
    *is_done = false;
    for (size_t row = 0; row < batch->row_count; row++) {
        const Text bytes = vector_value(&batch->columns[0], row).text;
        accept_digest(gathering, (size_t)vector_value(&batch->columns[1], row).exact,
                      arena_copy(gathering->arena, bytes.bytes, bytes.length));
    }
    return STATUS_OK;
}

Status gather_digests(Binder *binder, Arena *arena, const SourceFileList *files,
                      const ParquetDigest ***out)
{
    *out = ARENA_ZEROED(arena, const ParquetDigest *, files->count);
    Gathering gathering = {.arena = arena, .digests = *out};
    for (size_t index = 0; index < files->count; index++) {
        const void *memo = memo_find(key_of(&files->items[index]));
        if (memo != NULL) {
            gathering.digests[index] = arena_copy(arena, memo, memo_bytes(memo));
            memo_release(memo);
        } else {
            LIST_APPEND(arena, &gathering.unknown, files->items[index]);
            LIST_APPEND(arena, &gathering.positions, index);
        }
    }
    const BindCatalog *catalog = binder->catalog;
    if (gathering.unknown.count >= LEAST_SHARED_FILES && catalog->run_inner != NULL)
        return catalog->run_inner(catalog->context, arena, bind_digest_scan, take_digests,
                                  &gathering, binder->err);
    for (size_t index = 0; index < gathering.unknown.count; index++)
        accept_digest(&gathering, index, parquet_digest(arena, &gathering.unknown.items[index]));
    return STATUS_OK;
}
