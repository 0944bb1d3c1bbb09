/* One server writes at a time, as a file system would have it anyway, and the rest go on encoding.
 * A block whose turn has not come is held, in memory while there is room and then in a spool. */
#include "worker/export/ordered_file.h"

#include "common/memory.h"
#include "worker/exchange/all_gather.h"
#include "worker/export/layout.h"
#include "worker/export/lineup.h"

#include <libgen.h>
#include <pthread.h>

typedef struct Spool {
    File file;
    uint64_t length;
} Spool;

typedef struct Piece {
    LineupEntry entry;
    Block block;
    const Spool *spool; /* NULL while the block has its bytes */
    uint64_t spool_offset, length;
} Piece;

struct OrderedFile {
    const ExportJob *job;
    bool is_shared;   /* with other workers */
    bool has_head;    /* and the tail: it is the only worker, or the first */
    bool is_deferred; /* no offset is known until every worker has encoded its blocks */
    Spool *spools;    /* by server */

    pthread_mutex_t lock; /* for the next two */
    Lineup lineup;
    size_t held_bytes;

    pthread_mutex_t writing; /* for the rest; it is taken first */
    File output;
    uint64_t offset;
    Buffer contents;
    LIST(Piece *) deferred;
};

OrderedFile *ordered_file_create(const ExportJob *job)
{
    Operator *op = job->op;
    const ScanReaders workers = operator_workers(op);
    OrderedFile *file = ARENA_NEW(op->arena, OrderedFile);
    file->job = job;
    file->is_shared = job->node->target == EXPORT_TO_FILE && workers.worker_count > 1;
    file->has_head = !file->is_shared || workers.own_index == 0;
    const bool goes_by_worker = job->is_sorted || job->node->group_rows > 0;
    file->is_deferred = file->is_shared && !(file->has_head && goes_by_worker);
    file->spools = ARENA_ZEROED(op->arena, Spool, op->team_size);
    file->lineup = lineup_create(op->arena, op->team_size);
    pthread_mutex_init(&file->lock, NULL);
    pthread_mutex_init(&file->writing, NULL);
    return file;
}

static void piece_destroy(Piece *piece)
{
    block_destroy(&piece->block);
    memory_free(piece, sizeof(Piece));
}

void ordered_file_destroy(OrderedFile *file)
{
    lineup_finish(&file->lineup);
    for (Piece *piece; (piece = lineup_take(&file->lineup)) != NULL;)
        piece_destroy(piece);
    FOR_EACH (piece, &file->deferred)
        piece_destroy(*piece);
    for (size_t index = 0; index < file->lineup.lane_count; index++)
        file_close(&file->spools[index].file);
    file_close(&file->output);
    buffer_destroy(&file->contents);
    pthread_mutex_destroy(&file->lock);
    pthread_mutex_destroy(&file->writing);
}

void ordered_file_advance(OrderedFile *file, const Server *server, uint64_t sequence)
{
    pthread_mutex_lock(&file->lock);
    file->lineup.lanes[server->index].sequence = sequence;
    pthread_mutex_unlock(&file->lock);
}

static Status write_bytes(OrderedFile *file, const Buffer *bytes, Error *err)
{
    const uint64_t offset = file->offset;
    file->offset += bytes->length;
    if (file->job->node->target == EXPORT_TO_STREAM)
        return file_append(&file->output, bytes->bytes, bytes->length, err);
    return file_write(&file->output, offset, bytes->bytes, bytes->length, err);
}

static Status open_output(OrderedFile *file, Arena *arena, Error *err)
{
    const ExportJob *job = file->job;
    const ExportNode *node = job->node;
    if (node->target != EXPORT_TO_FOLDER)
        return file_open_output(node->path, node->name, OUTPUT_EXISTING, &file->output, err);
    const char *part = arena_format(arena, "%s%s", export_part_name(job, arena), node->extension);
    return export_open_part(job, arena, part, OUTPUT_NEW, &file->output, err);
}

static Status start_output(OrderedFile *file, const Server *server, Error *err)
{
    if (file_is_open(&file->output))
        return STATUS_OK;
    TRY(open_output(file, operator_scratch(file->job->op, server), err));
    Buffer head = {0};
    if (file->has_head)
        encoder_write_head(file->job->encoders[server->index], &head);
    const Status status = write_bytes(file, &head, err);
    buffer_destroy(&head);
    return status;
}

static Status write_piece(OrderedFile *file, const Server *server, const Piece *piece, Error *err)
{
    TRY(statement_check(server->statement, err));
    TRY(start_output(file, server, err));
    contents_add(&file->contents, &piece->block, file->offset);
    if (piece->spool == NULL)
        return write_bytes(file, &piece->block.bytes, err);
    TRY(file_copy(&piece->spool->file, (ByteRange){piece->spool_offset, piece->length},
                  &file->output, file->offset, err));
    file->offset += piece->length;
    return STATUS_OK;
}

static Piece *take_due_piece(OrderedFile *file)
{
    pthread_mutex_lock(&file->lock);
    Piece *piece = lineup_take(&file->lineup);
    if (piece != NULL)
        file->held_bytes -= piece->block.bytes.capacity;
    pthread_mutex_unlock(&file->lock);
    return piece;
}

/* Unless it must wait, it leaves them to a server that is writing already. */
static Status write_due_pieces(OrderedFile *file, const Server *server, bool must_wait, Error *err)
{
    if (file->is_deferred ||
        (must_wait ? pthread_mutex_lock : pthread_mutex_trylock)(&file->writing) != 0)
        return STATUS_OK;
    Status status = STATUS_OK;
    for (Piece *piece; status == STATUS_OK && (piece = take_due_piece(file)) != NULL;) {
        status = write_piece(file, server, piece, err);
        piece_destroy(piece);
    }
    pthread_mutex_unlock(&file->writing);
    return status;
}

/* The spool lies beside the output, which is where there is known to be room. */
static Status spool_piece(OrderedFile *file, const Server *server, Piece *piece, Error *err)
{
    Spool *spool = &file->spools[server->index];
    if (!file_is_open(&spool->file)) {
        const ExportNode *node = file->job->node;
        char *path = arena_format(operator_scratch(file->job->op, server), "%s", node->path);
        TRY(file_open_unnamed(dirname(path), &spool->file, err));
        file_call(&spool->file, node->name);
    }
    TRY(file_write(&spool->file, spool->length, piece->block.bytes.bytes, piece->length, err));
    buffer_destroy(&piece->block.bytes);
    piece->spool = spool;
    piece->spool_offset = spool->length;
    spool->length += piece->length;
    return STATUS_OK;
}

static Status make_room(OrderedFile *file, const Server *server, Piece *piece, Error *err)
{
    if (file->is_deferred)
        return spool_piece(file, server, piece, err);
    pthread_mutex_lock(&file->lock);
    const bool is_full = file->held_bytes > file->job->server_bytes * file->lineup.lane_count;
    const bool is_due = lineup_is_due(&file->lineup, server->index);
    pthread_mutex_unlock(&file->lock);
    if (!is_full)
        return STATUS_OK;
    return is_due ? write_due_pieces(file, server, true, err)
                  : spool_piece(file, server, piece, err);
}

/* Spooled text joins the piece before it, so that there are few however long the file is. */
static void line_up(OrderedFile *file, size_t server_index, Piece *piece)
{
    enum { MOST_JOINED_BYTES = 64 << 20 }; /* a cancel is noticed between pieces */
    pthread_mutex_lock(&file->lock);
    const Lane *lane = &file->lineup.lanes[server_index];
    Piece *last = lane->first != NULL ? (Piece *)lane->last : NULL;
    if (last != NULL && last->spool != NULL && piece->spool != NULL &&
        last->entry.sequence == lane->sequence && piece->block.description.length == 0 &&
        last->length < MOST_JOINED_BYTES) {
        last->length += piece->length;
        piece_destroy(piece);
    } else {
        file->held_bytes += piece->block.bytes.capacity;
        lineup_add(&file->lineup, server_index, &piece->entry);
    }
    pthread_mutex_unlock(&file->lock);
}

Status ordered_file_add(OrderedFile *file, const Server *server, RowPlace place, Error *err)
{
    Piece *piece = memory_allocate_zeroed(sizeof(Piece));
    piece->block.place = place;
    Status status = encoder_finish_block(file->job->encoders[server->index], &piece->block, err);
    piece->length = piece->block.bytes.length;
    if (status == STATUS_OK)
        status = make_room(file, server, piece, err);
    if (status != STATUS_OK) {
        piece_destroy(piece);
        return status;
    }
    line_up(file, server->index, piece);
    return write_due_pieces(file, server, false, err);
}

static Status write_tail(OrderedFile *file, const Server *server, Text contents, Error *err)
{
    Buffer tail = {0};
    Status status = encoder_write_tail(file->job->encoders[server->index], contents, &tail, err);
    if (status == STATUS_OK)
        status = write_bytes(file, &tail, err);
    buffer_destroy(&tail);
    return status;
}

/* Copies the spooled pieces to their places, and leaves the offset at the end of every worker's. */
static Status write_share(OrderedFile *file, Server *server, Error *err)
{
    Arena *arena = &server->arena;
    Operator *op = file->job->op;
    StretchList stretches = {0};
    LIST_APPEND(arena, &stretches, (Stretch){.length = file->offset});
    for (Piece *piece; (piece = lineup_take(&file->lineup)) != NULL;) {
        LIST_APPEND(arena, &file->deferred, piece);
        LIST_APPEND(arena, &stretches,
                    (Stretch){.sequence = piece->entry.sequence, .length = piece->length});
    }
    uint64_t length;
    TRY(layout_agree(op, server, &stretches, &length, err));

    /* An NFS client pads a page past the end of a file with zeros, over its neighbour's bytes. So
     * the file has its whole length before the others open it. */
    if (file->has_head) {
        TRY(file_truncate(&file->output, length, err));
        TRY(file_close_checked(&file->output, err));
    }
    const Text *unused = NULL;
    TRY(all_gather(op, server, text_of(""), &unused, err));
    TRY(open_output(file, arena, err));
    for (size_t index = 0; index < file->deferred.count; index++) {
        file->offset = stretches.items[1 + index].offset;
        TRY(write_piece(file, server, file->deferred.items[index], err));
    }
    file->offset = length;
    return STATUS_OK;
}

static Text contents_of(OrderedFile *file)
{
    return (Text){buffer_string(&file->contents), file->contents.length};
}

static Status gather_contents(OrderedFile *file, Server *server, Error *err)
{
    const Text *parts = NULL;
    TRY(all_gather(file->job->op, server, contents_of(file), &parts, err));
    const size_t worker_count = operator_workers(file->job->op).worker_count;
    for (size_t worker = 1; file->has_head && worker < worker_count; worker++)
        buffer_append(&file->contents, parts[worker].bytes, parts[worker].length);
    return STATUS_OK;
}

Status ordered_file_finish(OrderedFile *file, Server *server, Error *err)
{
    ordered_file_advance(file, server, LINEUP_FINISHED);
    TRY(write_due_pieces(file, server, true, err));
    TRY(operator_barrier(file->job->op, server, err));
    if (server->index > 0)
        return STATUS_OK;
    /* With no rows, the first worker's file still says what the columns are. */
    if (operator_workers(file->job->op).own_index == 0)
        TRY(start_output(file, server, err));
    if (file->is_shared) {
        TRY(write_share(file, server, err));
        TRY(gather_contents(file, server, err));
    }
    if (!file_is_open(&file->output))
        return STATUS_OK;
    if (file->has_head)
        TRY(write_tail(file, server, contents_of(file), err));
    return file_close_checked(&file->output, err);
}
