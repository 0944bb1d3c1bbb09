/* Three workers on both sides of one queue, over a seeded network that delays messages but keeps
 * each pair's order. A parcel carries only a number: how many its producer had put before it. That
 * is its sequence, or its message's length. */
#include "proto/control.h"
#include "tests/unit/random_batch.h"
#include "tests/unit/unit.h"
#include "worker/exchange/table_queue.h"

enum {
    WORKERS = 3,
    PARCELS = 60,              /* from each worker to each */
    WINDOW = 16 / WORKERS + 2, /* as README.md gives it, for one server */
    MOST_STEPS = 100000
};

static const PlanWorker workers[WORKERS] = {{0, 1}, {1, 1}, {2, 1}};

typedef struct Network {
    Random random;
    TableQueue *ends[WORKERS];
    MessageQueue wires[WORKERS][WORKERS];
    Traffic traffic[WORKERS];
    size_t signal_count;
    uint64_t put[WORKERS][WORKERS], taken[WORKERS][WORKERS]; /* by producer and consumer */
    bool has_ended[WORKERS];
    size_t last_producer[WORKERS];
    bool has_gone_back; /* some consumer took from an earlier producer than before */
} Network;

static void send_on_wire(void *context, uint32_t rank, Message *message)
{
    Network *network = context;
    CU_ASSERT_NOT_EQUAL(rank, message->header.source);
    message_queue_push(&network->wires[message->header.source][rank], message);
}

static void count_signal(void *context)
{
    ((Network *)context)->signal_count++;
}

static void network_open(Network *network, uint64_t seed, bool is_ordered)
{
    *network = (Network){.random.state = seed};
    const QueueShape shape = {
        .producers = {workers, WORKERS}, .consumers = {workers, WORKERS}, .is_ordered = is_ordered};
    for (uint32_t rank = 0; rank < WORKERS; rank++)
        network->ends[rank] =
            table_queue_create(&shape, &(PeerLink){.statement_id = 1,
                                                   .rank = rank,
                                                   .send = send_on_wire,
                                                   .signal = count_signal,
                                                   .context = network,
                                                   .traffic = &network->traffic[rank]});
}

static void network_close(Network *network)
{
    for (size_t rank = 0; rank < WORKERS; rank++) {
        table_queue_destroy(network->ends[rank]);
        for (size_t other = 0; other < WORKERS; other++)
            message_queue_clear(&network->wires[rank][other]);
    }
}

static bool carry(Network *network, size_t source, size_t target)
{
    Message *message = message_queue_pop(&network->wires[source][target]);
    Error err;
    CU_ASSERT(message == NULL ||
              table_queue_deliver(network->ends[target], message, &err) == STATUS_OK);
    return message != NULL;
}

static bool put(Network *network, size_t producer, size_t consumer)
{
    TableQueue *queue = network->ends[producer];
    uint64_t *count = &network->put[producer][consumer];
    if (*count == PARCELS || !table_queue_try_claim(queue, consumer))
        return false;
    const uint64_t number = (*count)++;
    if (producer == consumer)
        table_queue_put_rows(queue, table_queue_new_buffer(queue), number);
    else
        table_queue_put_message(queue, consumer,
                                message_create(table_queue_rows_header(queue), number));
    return true;
}

static void end_if_finished(Network *network, size_t producer)
{
    for (size_t consumer = 0; consumer < WORKERS; consumer++)
        if (network->put[producer][consumer] < PARCELS)
            return;
    if (!network->has_ended[producer])
        table_queue_end_server(network->ends[producer]);
    network->has_ended[producer] = true;
}

static void take(Network *network, size_t consumer)
{
    Parcel *parcel = table_queue_take(network->ends[consumer]);
    if (parcel == NULL)
        return;
    const uint64_t number = parcel->rows != NULL ? parcel->sequence : parcel->message->length;
    const uint64_t expected = network->taken[parcel->producer][consumer]++;
    CU_ASSERT_EQUAL(number, expected);
    network->has_gone_back |= parcel->producer < network->last_producer[consumer];
    network->last_producer[consumer] = parcel->producer;
    table_queue_release(network->ends[consumer], parcel);
}

static bool is_over(const Network *network)
{
    for (size_t rank = 0; rank < WORKERS; rank++)
        if (!network->has_ended[rank] ||
            table_queue_inbox_state(network->ends[rank]) != INBOX_EXHAUSTED)
            return false;
    return true;
}

static void take_random_step(Network *network)
{
    const size_t first = random_below(&network->random, WORKERS);
    const size_t second = random_below(&network->random, WORKERS);
    const uint64_t action = random_below(&network->random, 3);
    if (action == 0)
        put(network, first, second);
    else if (action == 1)
        carry(network, first, second);
    else
        take(network, first);
    end_if_finished(network, first);
    CU_ASSERT(table_queue_has_stopped(network->ends[first], second) ||
              network->put[first][second] - network->taken[first][second] <= WINDOW);
}

static void run_to_the_end(Network *network)
{
    for (size_t step = 0; step < MOST_STEPS && !is_over(network); step++)
        take_random_step(network);
    CU_ASSERT(is_over(network));
}

static bool has_taken_all(const Network *network, size_t consumer)
{
    for (size_t producer = 0; producer < WORKERS; producer++)
        if (network->taken[producer][consumer] != PARCELS)
            return false;
    return true;
}

UNIT_TEST(table_queue, every_parcel_arrives_once_within_the_window)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        const bool is_ordered = seed % 2 == 0;
        Network network;
        network_open(&network, seed, is_ordered);
        run_to_the_end(&network);
        for (size_t consumer = 0; consumer < WORKERS; consumer++)
            CU_ASSERT(has_taken_all(&network, consumer));
        CU_ASSERT_EQUAL(network.has_gone_back, !is_ordered);
        network_close(&network);
    }
}

UNIT_TEST(table_queue, a_stopped_consumer_holds_nobody_up)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        Network network;
        network_open(&network, seed, false);
        for (size_t step = 0; step < seed * 20; step++)
            take_random_step(&network);
        table_queue_stop(network.ends[1]);
        run_to_the_end(&network);
        CU_ASSERT(has_taken_all(&network, 0) && has_taken_all(&network, 2));
        CU_ASSERT_FALSE(has_taken_all(&network, 1));
        CU_ASSERT_FALSE(table_queue_have_all_stopped(network.ends[0]));
        network_close(&network);
    }
}

UNIT_TEST(table_queue, a_stop_frees_and_wakes_producers_without_credit)
{
    Network network;
    network_open(&network, 1, false);
    for (size_t consumer = 0; consumer < WORKERS; consumer++) {
        while (put(&network, 0, consumer))
            continue;
        CU_ASSERT_EQUAL(network.put[0][consumer], WINDOW);
    }
    const size_t signal_count = network.signal_count;
    table_queue_stop(network.ends[0]);
    CU_ASSERT(network.signal_count > signal_count);
    CU_ASSERT_PTR_NULL(table_queue_take(network.ends[0]));
    for (size_t consumer = 1; consumer < WORKERS; consumer++) {
        table_queue_stop(network.ends[consumer]);
        CU_ASSERT_FALSE(table_queue_try_claim(network.ends[0], consumer));
        CU_ASSERT(carry(&network, consumer, 0));
        CU_ASSERT(table_queue_try_claim(network.ends[0], consumer));
    }
    CU_ASSERT(table_queue_have_all_stopped(network.ends[0]));
    network_close(&network);
}

UNIT_TEST(table_queue, a_message_from_a_stranger_is_refused)
{
    Network network;
    network_open(&network, 1, false);
    Message *message = message_create(control_header(MESSAGE_ROWS, WORKERS, 1), 0);
    Error err;
    CU_ASSERT(table_queue_deliver(network.ends[0], message, &err) == STATUS_FAILED);
    CU_ASSERT_EQUAL(table_queue_inbox_state(network.ends[0]), INBOX_EMPTY);
    network_close(&network);
}
