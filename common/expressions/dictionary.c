/* Runs a node that depends on one coded column once per dictionary entry.
 *
 * A node keeps the results for one dictionary. It works them out once it has seen enough rows to
 * pay for that, and goes row by row for a dictionary in which some entry makes it fail. */
#include "common/expressions/node.h"
#include "common/kernels/movement.h"
#include "common/kernels/predicates.h"

enum { ENTRIES_PER_ROW_SEEN = 2, ENTRIES_ALWAYS_WORTH_IT = 64 };

/* The codes for which a condition gives one answer, if they are consecutive. */
typedef struct CodeRun {
    bool exists, is_negated;
    Interval codes;
} CodeRun;

struct DictionaryCache {
    uint64_t id;
    size_t rows_seen;
    bool has_failed;
    size_t entry_count; /* 0 until there are results */
    Vector results;     /* per entry, and then one for NULL */
    bool passes_nulls;  /* the last result is the only NULL */
    bool has_null_entries;
    Dictionary texts; /* the results, if they are text */
    CodeRun run;
    ByteSet true_codes;
    char *space; /* holds the results, and is used again for the next dictionary */
    size_t space_bytes;
};

static char *reserve_space(DictionaryCache *cache, Arena *arena, size_t bytes)
{
    if (bytes > cache->space_bytes) {
        cache->space_bytes = MAX(bytes, 2 * cache->space_bytes);
        cache->space = arena_allocate(arena, cache->space_bytes);
    }
    return cache->space;
}

/* Copies flat results out of the scratch arena. */
static void keep_results(DictionaryCache *cache, Arena *arena, Vector results, size_t count)
{
    const size_t value_bytes = count * results.width;
    const bool is_text = results.form == FORM_VIEWS;
    const Text *texts = results.values;
    size_t bytes = value_bytes + count;
    for (size_t entry = 0; is_text && entry < count; entry++)
        bytes += texts[entry].length;

    char *space = reserve_space(cache, arena, bytes);
    uint8_t *nulls = (uint8_t *)space + value_bytes;
    vector_copy_nulls(&results, count, nulls);
    cache->results = results;
    cache->results.values = memcpy(space, results.values, value_bytes);
    cache->results.nulls = nulls;
    cache->has_null_entries = memchr(nulls, 1, count - 1) != NULL;
    cache->passes_nulls = !cache->has_null_entries && nulls[count - 1] != 0;
    if (!is_text)
        return;

    Text *kept = (Text *)space;
    char *cursor = space + value_bytes + count;
    for (size_t entry = 0; entry < count; cursor += texts[entry++].length)
        kept[entry].bytes = memcpy(cursor, texts[entry].bytes, texts[entry].length);
    cache->texts = (Dictionary){dictionary_new_id(), count, kept};
}

static CodeRun find_run(const uint8_t *answers, size_t count, bool answer)
{
    const uint8_t *first = memchr(answers, answer, count);
    if (first == NULL)
        return (CodeRun){true, !answer, {0, -1}};
    const uint8_t *last = memrchr(answers, answer, count);
    const bool is_unbroken = memchr(first, !answer, (size_t)(last - first)) == NULL;
    return (CodeRun){is_unbroken, !answer, {first - answers, last - answers}};
}

static void summarize_answers(DictionaryCache *cache)
{
    const uint8_t *answers = cache->results.values;
    cache->run = find_run(answers, cache->entry_count, true);
    if (!cache->run.exists)
        cache->run = find_run(answers, cache->entry_count, false);
    cache->true_codes = (ByteSet){0};
    for (size_t code = 0; code < MIN(cache->entry_count, UINT8_MAX + 1); code++)
        cache->true_codes.bits[code / 8] |= (uint8_t)(answers[code] << code % 8);
}

/* The results without `rows`: text as views, and a condition's as plain bytes. */
static Vector flatten_results(Arena *scratch, const Node *node, const Vector *results, size_t count)
{
    Vector flat;
    if (type_class(node->expr->type) == CLASS_TEXT)
        flat = vector_of_texts(vector_texts(scratch, results, count));
    else if (node->expr->type.id == TYPE_BOOLEAN)
        flat = vector_of_exact(vector_integers(scratch, results, count, 1), 1, 0, 1);
    else
        return vector_flatten(scratch, results, count);
    flat.nulls = vector_nulls(scratch, results, count);
    return flat;
}

static bool compute_entries(Node *node, const Frame *frame, const Dictionary *dictionary)
{
    Arena *scratch = frame->scratch;
    const size_t count = dictionary->count + 1;
    Text *texts = memcpy(ARENA_ARRAY(scratch, Text, count), dictionary->entries,
                         dictionary->count * sizeof(Text));
    uint8_t *nulls = ARENA_ZEROED(scratch, uint8_t, count);
    texts[count - 1] = text_of("");
    nulls[count - 1] = 1;
    Vector entries = vector_of_texts(texts);
    entries.nulls = nulls;

    const Frame entry_frame = {.columns = &entries,
                               .is_dictionary = true,
                               .count = count,
                               .id = ++*frame->last_id,
                               .last_id = frame->last_id,
                               .scratch = scratch,
                               .arena = frame->arena};
    Vector results;
    Error unreached;
    if (node_compute(node, &entry_frame, &results, &unreached) != STATUS_OK)
        return false;
    keep_results(node->cache, frame->arena, flatten_results(scratch, node, &results, count), count);
    node->cache->entry_count = dictionary->count;
    node->cache->rows_seen = 0;
    if (node->expr->type.id == TYPE_BOOLEAN)
        summarize_answers(node->cache);
    return true;
}

static bool prepare_results(Node *node, const Frame *frame, const Dictionary *dictionary)
{
    if (dictionary->count == 0 || dictionary->count >= BATCH_MAX_ROWS)
        return false;
    if (node->cache == NULL)
        node->cache = ARENA_NEW(frame->arena, DictionaryCache);
    DictionaryCache *cache = node->cache;
    if (cache->id != dictionary->id)
        *cache = (DictionaryCache){dictionary->id, .space = cache->space,
                                   .space_bytes = cache->space_bytes};
    if (dictionary->count <= cache->entry_count)
        return true;
    cache->rows_seen += frame->count;
    if (cache->has_failed ||
        dictionary->count > ENTRIES_ALWAYS_WORTH_IT + ENTRIES_PER_ROW_SEEN * cache->rows_seen)
        return false;
    cache->has_failed = !compute_entries(node, frame, dictionary);
    return !cache->has_failed;
}

static Vector mark_codes(const DictionaryCache *cache, Arena *scratch, const Vector *codes,
                         size_t count)
{
    uint8_t *marks = ARENA_ARRAY(scratch, uint8_t, count);
    if (cache->run.exists)
        exact_mark_interval(scratch, codes, cache->run.codes, cache->run.is_negated, count, marks);
    else if (codes->width == 1 && codes->max <= UINT8_MAX)
        predicate_kernels()->mark_byte_members(exact_stored(scratch, codes, count), count,
                                               (uint8_t)codes->base, &cache->true_codes, marks);
    else
        movement_kernels()->gather[0](cache->results.values,
                                      vector_integers(scratch, codes, count, sizeof(uint32_t)),
                                      count, marks);
    return vector_of_exact(marks, 1, 0, 1);
}

/* For each row, where its result lies. */
static const uint32_t *result_positions(const DictionaryCache *cache, Arena *scratch,
                                        const Vector *codes, size_t count)
{
    uint32_t *positions = ARENA_ARRAY(scratch, uint32_t, count);
    vector_copy_integers(codes, count, sizeof(uint32_t), positions);
    const uint32_t null_position = (uint32_t)cache->entry_count;
    if (codes->nulls != NULL)
        arithmetic_kernels()->blend_one[width_index(sizeof(uint32_t))](
            vector_nulls(scratch, codes, count), &null_position, count, positions);
    return positions;
}

static Vector look_up(const DictionaryCache *cache, Arena *scratch, const Vector *codes,
                      size_t count)
{
    const uint32_t *positions = result_positions(cache, scratch, codes, count);
    Vector selected = vector_select(scratch, &cache->results, positions, count);
    if (!cache->has_null_entries && codes->nulls == NULL)
        selected.nulls = NULL;
    if (selected.form != FORM_VIEWS)
        return selected;
    Vector coded = vector_of_exact(positions, sizeof(uint32_t), 0, (Int128)cache->entry_count);
    coded.form = FORM_CODED;
    coded.dictionary = &cache->texts;
    coded.nulls = vector_nulls(scratch, &selected, count);
    return coded;
}

bool node_run_by_dictionary(Node *node, const Frame *frame, const Vector *codes, Vector *out)
{
    if (!prepare_results(node, frame, codes->dictionary))
        return false;
    const DictionaryCache *cache = node->cache;
    const TypeId type = node->expr->type.id;
    const bool keeps_nulls = codes->nulls == NULL ? !cache->has_null_entries : cache->passes_nulls;
    if (keeps_nulls && type_class(node->expr->type) == CLASS_TEXT) {
        *out = *codes;
        out->dictionary = &cache->texts;
        out->is_stable = false;
    } else if (keeps_nulls && type == TYPE_BOOLEAN) {
        *out = mark_codes(cache, frame->scratch, codes, frame->count);
        out->nulls = vector_nulls(frame->scratch, codes, frame->count);
    } else {
        *out = look_up(cache, frame->scratch, codes, frame->count);
    }
    return true;
}
