#include "worker/aggregate/text_states.h"

#include "common/aggregates/distinct_sketch.h"
#include "common/aggregates/moments.h"
#include "common/memory.h"
#include "common/short_text.h"

enum { LIST_MAX_BYTES = 1 << 30, LIST_FIRST_BYTES = 32, ADMITTED_BYTES = 1 << 20 };
enum { PREFETCH_DISTANCE = 16, CACHED_LISTS = 4096, INLINE_BYTES = 24 };

/* A list or a sketch. */
typedef struct TextState {
    Text text; /* bytes is NULL until there is one */
    char *storage;
    size_t capacity;
} TextState;

typedef enum { EXTREME_ABSENT, EXTREME_INLINE, EXTREME_APART } ExtremePlace;

/* The least, greatest or any text of a group. Short ones lie in the state, which spares many groups
 * a cache miss each. Once a text has lain apart all do, so that the storage is used again. */
typedef struct Extreme {
    uint32_t length;
    ExtremePlace place;
    union {
        char inline_bytes[INLINE_BYTES];
        struct {
            const char *bytes;
            char *storage; /* for copies of text that is not stable; its capacity lies before it */
            uint64_t prefix;
        };
    };
} Extreme;
_Static_assert(sizeof(Extreme) == sizeof(TextState), "text_state_bytes gives one size for both");

static const MomentKind *moment_kind(AggregateKind kind)
{
    switch (kind) {
    case AGGREGATE_MOMENTS:
        return &moments_kind;
    case AGGREGATE_COMOMENTS:
        return &comoments_kind;
    default:
        return kind == AGGREGATE_HIGHER_MOMENTS ? &higher_moments_kind : NULL;
    }
}

size_t text_state_bytes(AggregateKind kind)
{
    return moment_kind(kind) != NULL ? moment_kind(kind)->state_bytes : sizeof(TextState);
}

static inline Text extreme_text(const Extreme *state)
{
    return (Text){state->place == EXTREME_APART ? state->bytes : state->inline_bytes,
                  state->length};
}

static void copy_text(Accumulator *accumulator, Extreme *state)
{
    const Text text = extreme_text(state);
    const size_t capacity = state->storage != NULL ? ((size_t *)state->storage)[-1] : 0;
    if (state->storage == NULL || text.length > capacity) {
        const size_t grown = MAX(text.length, 2 * capacity);
        size_t *block = arena_allocate(&accumulator->text_bytes, sizeof(size_t) + grown);
        block[0] = grown;
        state->storage = (char *)(block + 1);
    }
    text_extend(&(Text){state->storage, 0}, text);
    state->bytes = state->storage;
}

static ALWAYS_INLINE bool replaces(Text text, uint64_t prefix, const Extreme *state,
                                   AggregateKind kind)
{
    if (state->place == EXTREME_ABSENT || kind == AGGREGATE_ANY)
        return state->place == EXTREME_ABSENT;
    const uint64_t best_prefix =
        state->place == EXTREME_APART ? state->prefix : text_ordered_prefix(extreme_text(state));
    if (prefix != best_prefix)
        return (prefix < best_prefix) == (kind == AGGREGATE_MIN);
    const int order = text_compare(text, extreme_text(state));
    return kind == AGGREGATE_MIN ? order < 0 : order > 0;
}

/* Returns whether the state only refers to the text. */
static ALWAYS_INLINE bool set_extreme(Extreme *state, Text text, uint64_t prefix)
{
    state->length = (uint32_t)text.length;
    if (state->place != EXTREME_APART) {
        if (text.length <= INLINE_BYTES) {
            state->place = EXTREME_INLINE;
            text_extend(&(Text){state->inline_bytes, 0}, text);
            return false;
        }
        state->place = EXTREME_APART;
        state->storage = NULL;
    }
    state->bytes = text.bytes;
    state->prefix = prefix;
    PREFETCH(state->storage);
    return true;
}

/* In sorted input every row is a new extreme, so texts are copied only when the batch has ended. */
static void add_extremes(Accumulator *accumulator, const Text *texts, bool is_stable,
                         Grouping grouping, Arena *scratch)
{
    Extreme *states = (Extreme *)accumulator->states.bytes;
    const AggregateKind kind = accumulator->kind;
    uint32_t *winners = ARENA_ARRAY(scratch, uint32_t, grouping.row_count);
    size_t winner_count = 0;
    for (uint32_t row = 0; row < grouping.row_count; row++) {
        PREFETCH(&states[grouping.groups[MIN(row + PREFETCH_DISTANCE, grouping.row_count - 1)]]);
        Extreme *state = &states[grouping.groups[row]];
        const uint64_t prefix = kind == AGGREGATE_ANY ? 0 : text_ordered_prefix(texts[row]);
        if (replaces(texts[row], prefix, state, kind) && set_extreme(state, texts[row], prefix))
            winners[winner_count++] = row;
    }
    for (size_t index = 0; !is_stable && index < winner_count; index++) {
        Extreme *state = &states[grouping.groups[winners[index]]];
        if (state->bytes == texts[winners[index]].bytes)
            copy_text(accumulator, state);
    }
}

static inline Text packed_text(const Vector *values, size_t row)
{
    const uint32_t *offsets = values->values;
    return (Text){values->heap + offsets[row], offsets[row + 1] - offsets[row]};
}

/* The least or greatest of packed texts, with the best so far in registers. */
static Text packed_extreme(const Vector *values, size_t count, bool is_min)
{
    const uint64_t flip = is_min ? UINT64_MAX : 0;
    Text best = packed_text(values, 0);
    uint64_t best_prefix = text_ordered_prefix(best) ^ flip;
    for (size_t row = 1; row < count; row++) {
        const Text text = packed_text(values, row);
        const uint64_t prefix = text_ordered_prefix(text) ^ flip;
        if (prefix > best_prefix ||
            (prefix == best_prefix && (text_compare(text, best) < 0) == is_min)) {
            best = text;
            best_prefix = prefix;
        }
    }
    return best;
}

static NEVER_INLINE Status grow_list(Accumulator *accumulator, TextState *state, size_t length,
                                     Error *err)
{
    if (length > LIST_MAX_BYTES)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "the values that an aggregate gathers for one group take more than 1 GiB");
    /* Not powers of two, or the ends of lists that grow alike would share a set of the cache. */
    const size_t capacity = MAX(length, 2 * state->capacity + LIST_FIRST_BYTES);
    if (capacity >= ADMITTED_BYTES)
        TRY(memory_admit(capacity, err));
    state->capacity = capacity;
    state->storage = arena_allocate(&accumulator->text_bytes, capacity);
    if (state->text.length > 0)
        memcpy(state->storage, state->text.bytes, state->text.length);
    state->text.bytes = state->storage;
    return STATUS_OK;
}

static inline Status extend_list(Accumulator *accumulator, TextState *state, Text text, Error *err)
{
    if (UNLIKELY(state->text.length + text.length >= state->capacity))
        TRY(grow_list(accumulator, state, state->text.length + text.length + 1, err));
    text_extend(&state->text, text);
    return STATUS_OK;
}

static Status add_to_lists(Accumulator *accumulator, const Text *texts, Grouping grouping,
                           Error *err)
{
    TextState *states = (TextState *)accumulator->states.bytes;
    const size_t last = grouping.row_count - 1;
    for (size_t row = 0; row <= last; row++) {
        const Text ahead = states[grouping.groups[MIN(row + PREFETCH_DISTANCE, last)]].text;
        PREFETCH((const void *)((uintptr_t)ahead.bytes + ahead.length));
        TRY(extend_list(accumulator, &states[grouping.groups[row]], texts[row], err));
    }
    return STATUS_OK;
}

/* The ends of few lists stay in the cache. */
static Status add_packed_to_few_lists(Accumulator *accumulator, const Vector *values,
                                      Grouping grouping, Error *err)
{
    TextState *states = (TextState *)accumulator->states.bytes;
    const Vector packed = *values;
    for (size_t row = 0; row < grouping.row_count; row++) {
        TextState *state = &states[grouping.groups[row]];
        const Text text = packed_text(&packed, row);
        if (LIKELY(state->text.length + text.length + SHORT_TEXT_BYTES < state->capacity))
            text_extend_padded(&state->text, text);
        else
            TRY(extend_list(accumulator, state, text, err));
    }
    return STATUS_OK;
}

static Status add_to_sketches(Accumulator *accumulator, const Text *texts, Grouping grouping,
                              Error *err)
{
    TextState *states = (TextState *)accumulator->states.bytes;
    for (size_t row = 0; row < grouping.row_count; row++) {
        TextState *state = &states[grouping.groups[row]];
        if (state->text.length + texts[row].length < SKETCH_BYTES) {
            TRY(extend_list(accumulator, state, texts[row], err));
            continue;
        }
        if (state->text.length != SKETCH_BYTES) {
            state->storage = arena_allocate_zeroed(&accumulator->text_bytes, SKETCH_BYTES);
            sketch_merge((uint8_t *)state->storage, state->text);
            state->text = (Text){state->storage, SKETCH_BYTES};
        }
        sketch_merge((uint8_t *)state->storage, texts[row]);
    }
    return STATUS_OK;
}

Status text_states_add(Accumulator *accumulator, const Vector *values, Grouping grouping,
                       Arena *scratch, Error *err)
{
    const size_t count = grouping.row_count;
    const MomentKind *moments = moment_kind(accumulator->kind);
    if (moments != NULL) {
        moments_add(moments, accumulator->states.bytes, grouping.groups, grouping.group_count,
                    values, count, scratch);
        return STATUS_OK;
    }
    const bool is_run = values->form == FORM_PACKED && values->rows == NULL;
    const bool is_one_run = is_run && grouping.group_count == 1;
    if (is_one_run && (accumulator->kind == AGGREGATE_MIN || accumulator->kind == AGGREGATE_MAX)) {
        const Text best = packed_extreme(values, count, accumulator->kind == AGGREGATE_MIN);
        grouping.row_count = 1;
        add_extremes(accumulator, &best, values->is_stable, grouping, scratch);
        return STATUS_OK;
    }
    if (is_one_run && accumulator->kind == AGGREGATE_CONCATENATE) {
        const uint32_t *offsets = values->values;
        return extend_list(accumulator, (TextState *)accumulator->states.bytes,
                           (Text){values->heap + offsets[0], offsets[count] - offsets[0]}, err);
    }
    if (is_run && accumulator->kind == AGGREGATE_CONCATENATE &&
        grouping.group_count <= CACHED_LISTS)
        return add_packed_to_few_lists(accumulator, values, grouping, err);
    const Text *texts = vector_texts(scratch, values, count);
    if (accumulator->kind == AGGREGATE_CONCATENATE)
        return add_to_lists(accumulator, texts, grouping, err);
    if (accumulator->kind == AGGREGATE_SKETCH)
        return add_to_sketches(accumulator, texts, grouping, err);
    add_extremes(accumulator, texts, values->is_stable, grouping, scratch);
    return STATUS_OK;
}

Vector text_states_results(const Accumulator *accumulator, size_t first, size_t count, Arena *arena)
{
    Text *texts = ARENA_ARRAY(arena, Text, count);
    Vector results = vector_of_texts(texts);
    const MomentKind *moments = moment_kind(accumulator->kind);
    results.is_stable = moments == NULL;
    if (moments != NULL) {
        const size_t bytes = moments->state_bytes;
        for (size_t group = 0; group < count; group++)
            texts[group] = (Text){accumulator->states.bytes + (first + group) * bytes, bytes};
        return results;
    }
    if (accumulator->kind != AGGREGATE_CONCATENATE && accumulator->kind != AGGREGATE_SKETCH) {
        const Extreme *extremes = (const Extreme *)accumulator->states.bytes + first;
        for (size_t group = 0; group < count; group++) {
            const Extreme *state = &extremes[group];
            texts[group] = extreme_text(state);
            results.is_stable &= state->place == EXTREME_APART && state->storage == NULL;
        }
        return results;
    }
    const TextState *states = (const TextState *)accumulator->states.bytes + first;
    for (size_t group = 0; group < count; group++) {
        texts[group] = states[group].text.bytes != NULL ? states[group].text : text_of("");
        results.is_stable &= states[group].storage == NULL;
    }
    return results;
}
