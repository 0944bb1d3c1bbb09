/* Pieces are numbered as they are added, and piece n has slot n % slot_count.
 *
 * Invariants:
 * 1. delivered <= claimed <= added <= delivered + slot_count.
 * 2. A slot belongs to the thread that claimed it until is_printed is set, and else to the session.
 * 3. The lock guards added, claimed, is_printed and is_closing. */
#include "coordinator/printing/print_ring.h"

#include "common/memory.h"
#include "common/thread.h"
#include "proto/batch_codec.h"

#include <sched.h>

enum {
    MOST_THREADS = 7, /* with more, they would wait for the session to deliver */
    SLOTS_PER_THREAD = 4
};

typedef struct Slot {
    Message *rows;
    uint64_t earlier_rows;
    Buffer printed;
    bool is_printed;
    Status status;
    Error error;
} Slot;

struct PrintRing {
    RowPrinter printer;
    ResultColumns columns;
    Slot *slots;
    size_t slot_count;
    uint64_t added, claimed, delivered;
    bool is_closing;
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_printed;
    pthread_t threads[MOST_THREADS];
    size_t thread_count;
    Arena arena;
    Arena scratch; /* the session's */
};

static Slot *slot_of(const PrintRing *ring, uint64_t number)
{
    return &ring->slots[number % ring->slot_count];
}

static Status print_slot(const PrintRing *ring, Arena *scratch, Slot *slot, Error *err)
{
    ResultPiece piece = {.columns = &ring->columns, .earlier_rows = slot->earlier_rows};
    arena_reset(scratch);
    TRY(batch_decode(scratch, message_text(slot->rows), slot->rows->header.source,
                     ring->columns.count, &piece.batch, err));
    slot->printed.length = 0;
    return ring->printer.print(ring->printer.context, &piece, &slot->printed, err);
}

/* Called with the lock, which it lets go meanwhile. Sleeps on `event` if no piece is unclaimed. */
static void print_or_sleep(PrintRing *ring, Arena *scratch, pthread_cond_t *event)
{
    if (ring->claimed == ring->added) {
        pthread_cond_wait(event, &ring->lock);
        return;
    }
    Slot *slot = slot_of(ring, ring->claimed++);
    pthread_mutex_unlock(&ring->lock);
    slot->status = print_slot(ring, scratch, slot, &slot->error);
    pthread_mutex_lock(&ring->lock);
    slot->is_printed = true;
    pthread_cond_signal(&ring->has_printed);
}

static void *run_thread(void *argument)
{
    PrintRing *ring = argument;
    Arena scratch = {0};
    pthread_mutex_lock(&ring->lock);
    while (!ring->is_closing)
        print_or_sleep(ring, &scratch, &ring->has_work);
    pthread_mutex_unlock(&ring->lock);
    arena_destroy(&scratch);
    return NULL;
}

static size_t count_spare_cores(const RowPrinter *printer)
{
    size_t cores = printer->cpu_count;
    cpu_set_t mask;
    if (cores == 0 && sched_getaffinity(0, sizeof mask, &mask) == 0)
        cores = (size_t)CPU_COUNT(&mask);
    const size_t taken = printer->has_busy_client ? 2 : 1;
    return cores > taken ? cores - taken : 0;
}

static void start_threads(PrintRing *ring, size_t wanted)
{
    Error ignored; /* the session does the work of a thread that cannot start */
    while (ring->thread_count < wanted &&
           thread_start("pxq_print", run_thread, ring, &ring->threads[ring->thread_count],
                        &ignored) == STATUS_OK)
        ring->thread_count++;
}

PrintRing *print_ring_create(RowPrinter printer, const ResultColumns *columns)
{
    const size_t spare_cores = count_spare_cores(&printer);
    if (spare_cores == 0)
        return NULL;
    PrintRing *ring = memory_allocate(sizeof *ring);
    *ring = (PrintRing){.printer = printer,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .has_work = PTHREAD_COND_INITIALIZER,
                        .has_printed = PTHREAD_COND_INITIALIZER};
    Arena *arena = &ring->arena;
    ring->columns =
        (ResultColumns){.count = columns->count,
                        .names = result_copy_names(arena, columns),
                        .types = arena_copy(arena, columns->types, columns->count * sizeof(Type))};
    start_threads(ring, MIN(spare_cores, (size_t)MOST_THREADS));
    ring->slot_count = (ring->thread_count + 1) * SLOTS_PER_THREAD;
    ring->slots = ARENA_ZEROED(arena, Slot, ring->slot_count);
    return ring;
}

void print_ring_destroy(PrintRing *ring)
{
    if (ring == NULL)
        return;
    pthread_mutex_lock(&ring->lock);
    ring->is_closing = true;
    pthread_cond_broadcast(&ring->has_work);
    pthread_mutex_unlock(&ring->lock);
    for (size_t index = 0; index < ring->thread_count; index++)
        pthread_join(ring->threads[index], NULL);
    for (size_t index = 0; index < ring->slot_count; index++) {
        message_release(ring->slots[index].rows);
        buffer_destroy(&ring->slots[index].printed);
    }
    arena_destroy(&ring->arena);
    arena_destroy(&ring->scratch);
    memory_free(ring, sizeof *ring);
}

/* The oldest piece, or NULL if it is not printed and no more than `most_left` are in the ring. */
static Slot *take_printed(PrintRing *ring, size_t most_left)
{
    Slot *slot = slot_of(ring, ring->delivered);
    pthread_mutex_lock(&ring->lock);
    while (!slot->is_printed && ring->added - ring->delivered > most_left)
        print_or_sleep(ring, &ring->scratch, &ring->has_printed);
    const bool is_printed = slot->is_printed;
    slot->is_printed = false;
    pthread_mutex_unlock(&ring->lock);
    return is_printed ? slot : NULL;
}

static Status deliver_pieces(PrintRing *ring, size_t most_left, Error *err)
{
    for (Slot *slot; (slot = take_printed(ring, most_left)) != NULL; ring->delivered++) {
        message_release(slot->rows);
        slot->rows = NULL;
        if (slot->status != STATUS_OK) {
            *err = slot->error;
            return STATUS_FAILED;
        }
        TRY(ring->printer.deliver(ring->printer.context, &slot->printed, err));
    }
    return STATUS_OK;
}

Status print_ring_add(PrintRing *ring, const ResultPiece *piece, Error *err)
{
    Slot *slot = slot_of(ring, ring->added);
    slot->earlier_rows = piece->earlier_rows;
    arena_reset(&ring->scratch);
    TRY(batch_encode(&ring->scratch, &piece->batch, (MessageHeader){0}, &slot->rows, err));
    pthread_mutex_lock(&ring->lock);
    ring->added++;
    pthread_mutex_unlock(&ring->lock);
    pthread_cond_signal(&ring->has_work);
    return deliver_pieces(ring, ring->slot_count - 1, err);
}

Status print_ring_drain(PrintRing *ring, Error *err)
{
    return deliver_pieces(ring, 0, err);
}
