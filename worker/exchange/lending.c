/* Invariants:
 * 1. A worker sends each neighbour an ASK or a REFUSAL before it leaves the scan, and after either
 *    lends it nothing. So nobody waits for a worker that has left.
 * 2. A worker has at most one ASK unanswered at each neighbour, and leaves only when none may still
 *    bring a loan, or when no more rows are wanted. So no granule is lost. */
#include "worker/exchange/lending.h"

#include "common/clock.h"
#include "worker/exchange/exchange.h"
#include "worker/exchange/parts.h"

#include <pthread.h>

enum {
    FEWEST_EXTENTS_PER_WORKER = 4,
    /* A borrower reads from the disk, so it pays only for a worker that is well behind: one with
     * this fraction of its rows left, which will take this long. */
    LEAST_FRACTION_LEFT = 8,
    LEAST_TIME_LEFT_NS = 25000000
};

/* A part is one of these, or any number of LentGranules. */
typedef enum { NOTE_ASK, NOTE_REFUSAL } Note;

typedef struct LentGranule {
    uint64_t position, sequence;
    uint32_t first_row, row_count;
} LentGranule;

typedef struct Neighbour {
    size_t worker;
    bool awaits_answer; /* from this worker */
    bool owes_answer;
    bool lends_no_more, gets_no_more;
} Neighbour;

struct Lending {
    Operator *op;
    GranuleQueue *own;
    const ExtentList *extents;
    LIST(Neighbour) neighbours; /* none if nothing is lent */

    pthread_mutex_t lock; /* for the rest, and for the neighbours' flags */
    Arena arena;
    LIST(Granule) borrowed;
    size_t borrowed_taken;
    uint64_t rows_left, rows_begun; /* of its own */
    size_t granules_begun;
    uint64_t first_begun_ns, last_begun_ns, longest_gap_ns;
    bool has_lent, is_stopped;
};

typedef struct Request {
    Lending *lending;
    bool is_filling_cache;
    Granule *granule;
    bool has_granule;
    Status status;
    Error *err;
} Request;

/* Whether the steps above forget the order of the rows before anything could keep it. */
static bool is_order_unwanted(const Operator *op)
{
    for (op = op->parent; op != NULL; op = op->parent) {
        const PlanKind kind = op->node->kind;
        if (kind == PLAN_AGGREGATE || kind == PLAN_SORT || kind == PLAN_RESULT)
            return true;
        if (!plan_treats_rows_alone(op->node) && kind != PLAN_JOIN && kind != PLAN_WINDOW &&
            kind != PLAN_LIMIT && kind != PLAN_UNION_ALL && kind != PLAN_SEND &&
            kind != PLAN_RECEIVE)
            return false;
    }
    return false;
}

Lending *lending_create(Arena *arena, Operator *scan, GranuleQueue *own, const ExtentList *extents)
{
    Lending *lending = ARENA_NEW(arena, Lending);
    *lending = (Lending){
        .op = scan, .own = own, .extents = extents, .rows_left = granule_queue_row_count(own)};
    pthread_mutex_init(&lending->lock, NULL);
    const ScanReaders workers = operator_workers(scan);
    if (!scan->plan->options.lends_granules || scan->node->is_partition_wise ||
        workers.worker_count == 1 ||
        extents->count < workers.worker_count * FEWEST_EXTENTS_PER_WORKER ||
        !is_order_unwanted(scan))
        return lending;
    for (size_t bit = 1; bit < workers.worker_count; bit *= 2)
        if ((workers.own_index ^ bit) < workers.worker_count)
            LIST_APPEND(arena, &lending->neighbours,
                        (Neighbour){.worker = workers.own_index ^ bit});
    return lending;
}

void lending_destroy(Lending *lending)
{
    if (lending == NULL)
        return;
    pthread_mutex_destroy(&lending->lock);
    arena_destroy(&lending->arena);
}

static void count(const Lending *lending, TrafficCounter counter, size_t granule_count)
{
    link_count(exchange_link(statement_exchange(lending->op->statement)), counter, granule_count);
}

static void send_note(const Lending *lending, Neighbour *neighbour, Note note)
{
    part_send_bytes(lending->op, neighbour->worker, &note, sizeof note);
    neighbour->gets_no_more = true;
    neighbour->awaits_answer = false;
    neighbour->owes_answer = note == NOTE_ASK;
}

static bool accept_loan(Lending *lending, Text part)
{
    const LentGranule *loan = (const LentGranule *)part.bytes;
    for (const LentGranule *lent = loan; lent < loan + part.length / sizeof *loan; lent++) {
        if (lent->position >= lending->extents->count)
            return false;
        const ExtentRef extent = lending->extents->items[lent->position];
        if ((uint64_t)lent->first_row + lent->row_count > extent.row_count)
            return false;
        LIST_APPEND(&lending->arena, &lending->borrowed,
                    (Granule){.extent = extent,
                              .first_row = lent->first_row,
                              .row_count = lent->row_count,
                              .sequence = lent->sequence});
    }
    count(lending, TRAFFIC_BORROWED_GRANULES, part.length / sizeof *loan);
    return true;
}

static Status hear_from(Lending *lending, Neighbour *neighbour, Error *err)
{
    for (Message *part; (part = part_take(lending->op, neighbour->worker)) != NULL;) {
        neighbour->owes_answer = false;
        if (part->length == sizeof(Note)) {
            neighbour->lends_no_more = true;
            neighbour->awaits_answer =
                *(const Note *)part->body == NOTE_ASK && !neighbour->gets_no_more;
        } else if (accept_loan(lending, message_text(part))) {
            statement_signal(lending->op->statement);
        } else {
            return part_refuse(part, "loan of granules", err);
        }
        message_release(part);
    }
    return STATUS_OK;
}

/* The longest gap between two granules is left out, so that one stall does not count as slowness.
 */
static double estimate_time_left_ns(const Lending *lending)
{
    const uint64_t worked_ns =
        lending->last_begun_ns - lending->first_begun_ns - lending->longest_gap_ns;
    return (double)worked_ns * (double)lending->rows_left / (double)MAX(lending->rows_begun, 1U);
}

/* A loan is small, because the borrower's pace is unknown, and it will ask again. */
static void lend(Lending *lending, Neighbour *neighbour)
{
    const uint64_t kept_rows =
        lending->rows_left - lending->rows_left / (2 * lending->neighbours.count + 2);
    LIST(LentGranule) loan = {0};
    Granule granule;
    while ((loan.count == 0 || lending->rows_left > kept_rows) &&
           granule_queue_next(lending->own, &granule)) {
        LIST_APPEND(&lending->arena, &loan,
                    (LentGranule){granule.position, granule.sequence, granule.first_row,
                                  granule.row_count});
        lending->rows_left -= granule.row_count;
    }
    part_send_bytes(lending->op, neighbour->worker, loan.items, loan.count * sizeof *loan.items);
    count(lending, TRAFFIC_LENT_GRANULES, loan.count);
    neighbour->awaits_answer = false;
    lending->has_lent = true;
}

/* Until a few granules have shown this worker's pace, the answer waits. */
static void answer(Lending *lending, Neighbour *neighbour, bool is_filling_cache)
{
    const uint64_t least_rows =
        lending->has_lent ? 0 : granule_queue_row_count(lending->own) / LEAST_FRACTION_LEFT;
    const bool may_lend = !is_filling_cache && lending->rows_left > least_rows;
    if (may_lend && estimate_time_left_ns(lending) >= LEAST_TIME_LEFT_NS)
        lend(lending, neighbour);
    else if (!may_lend || lending->granules_begun > 2 * lending->op->team_size + 1)
        send_note(lending, neighbour, NOTE_REFUSAL);
}

static bool begin_own_granule(Lending *lending, Granule *granule)
{
    if (!granule_queue_next(lending->own, granule))
        return false;
    const uint64_t now_ns = clock_now_ns();
    if (lending->granules_begun++ == 0)
        lending->first_begun_ns = lending->last_begun_ns = now_ns;
    lending->longest_gap_ns = MAX(lending->longest_gap_ns, now_ns - lending->last_begun_ns);
    lending->last_begun_ns = now_ns;
    lending->rows_left -= granule->row_count;
    lending->rows_begun += granule->row_count;
    return true;
}

/* Returns whether a loan may yet come. */
static bool ask_neighbours(Lending *lending)
{
    bool may_borrow = false;
    FOR_EACH (neighbour, &lending->neighbours) {
        if (!neighbour->lends_no_more && !neighbour->owes_answer)
            send_note(lending, neighbour, NOTE_ASK);
        else if (!neighbour->gets_no_more)
            send_note(lending, neighbour, NOTE_REFUSAL);
        may_borrow |= !neighbour->lends_no_more;
    }
    return may_borrow;
}

static bool settle(Request *request)
{
    Lending *lending = request->lending;
    FOR_EACH (neighbour, &lending->neighbours)
        if ((request->status = hear_from(lending, neighbour, request->err)) != STATUS_OK)
            return true;
    if (begin_own_granule(lending, request->granule)) {
        FOR_EACH (neighbour, &lending->neighbours)
            if (neighbour->awaits_answer)
                answer(lending, neighbour, request->is_filling_cache);
        return request->has_granule = true;
    }
    if (lending->borrowed_taken == lending->borrowed.count)
        return !ask_neighbours(lending);
    *request->granule = lending->borrowed.items[lending->borrowed_taken++];
    return request->has_granule = true;
}

static bool is_settled(void *context)
{
    Request *request = context;
    pthread_mutex_lock(&request->lending->lock);
    const bool is_over = request->lending->is_stopped || settle(request);
    pthread_mutex_unlock(&request->lending->lock);
    return is_over;
}

Status lending_next(Lending *lending, Server *server, bool is_filling_cache, Granule *out,
                    bool *has_granule, Error *err)
{
    if (lending->neighbours.count == 0) {
        *has_granule = granule_queue_next(lending->own, out);
        return STATUS_OK;
    }
    /* A granule that is skipped does not poll. */
    TRY(statement_check(lending->op->statement, err));
    Request request = {
        .lending = lending, .is_filling_cache = is_filling_cache, .granule = out, .err = err};
    TRY(server_wait(server, WAIT_EXECUTION_MESSAGE, is_settled, &request, err));
    *has_granule = request.has_granule;
    return request.status;
}

void lending_stop(Lending *lending)
{
    if (lending->neighbours.count == 0)
        return;
    pthread_mutex_lock(&lending->lock);
    lending->is_stopped = true;
    FOR_EACH (neighbour, &lending->neighbours)
        if (!neighbour->gets_no_more)
            send_note(lending, neighbour, NOTE_REFUSAL);
    pthread_mutex_unlock(&lending->lock);
    statement_signal(lending->op->statement);
}
