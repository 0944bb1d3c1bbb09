#include "common/spelling.h"

#include "common/types/characters.h"

#include <strings.h>

enum { WORD_BITS = 64, LONGEST_NAME_BYTES = 128 };

/* Myers's method: a column of the table is two words of the steps up and down between its cells.
 * The pattern is ASCII, and has from 1 to 64 characters. */
static size_t distance_in_bits(Text pattern, Text text)
{
    uint64_t places[UINT8_MAX + 1];
    for (size_t index = 0; index < text.length; index++)
        places[(uint8_t)text.bytes[index]] = 0;
    for (size_t index = 0; index < pattern.length; index++)
        places[(uint8_t)pattern.bytes[index]] = 0;
    for (size_t index = 0; index < pattern.length; index++)
        places[(uint8_t)pattern.bytes[index]] |= UINT64_C(1) << index;
    uint64_t ups = UINT64_MAX;
    uint64_t downs = 0;
    size_t distance = pattern.length;
    for (size_t index = 0; index < text.length; index++) {
        if (utf8_is_continuation(text.bytes[index]))
            continue;
        const uint64_t equal = places[(uint8_t)text.bytes[index]];
        const uint64_t level = (((equal & ups) + ups) ^ ups) | equal | downs;
        const uint64_t rises = downs | ~(level | ups);
        const uint64_t falls = ups & level;
        distance += (rises >> (pattern.length - 1) & 1) - (falls >> (pattern.length - 1) & 1);
        ups = falls << 1 | ~(level | rises << 1 | 1);
        downs = (rises << 1 | 1) & level;
    }
    return distance;
}

size_t edit_distance(Arena *scratch, Text left, Text right)
{
    if (left.length > right.length)
        return edit_distance(scratch, right, left);
    if (left.length > 0 && left.length <= WORD_BITS && utf8_is_ascii(left))
        return distance_in_bits(left, right);
    int32_t *characters = ARENA_ARRAY(scratch, int32_t, left.length);
    uint32_t *costs = ARENA_ARRAY(scratch, uint32_t, left.length);
    uint32_t count = 0;
    for (; left.length > 0; count++) {
        characters[count] = take_code_point(&left);
        costs[count] = count + 1;
    }
    uint32_t cost = count;
    for (uint32_t taken = 0; right.length > 0; taken++) {
        const int32_t next = take_code_point(&right);
        uint32_t diagonal = taken;
        cost = taken + 1;
        for (size_t index = 0; index < count; index++) {
            const uint32_t replacing = diagonal + (characters[index] != next);
            diagonal = costs[index];
            cost = MIN(cost, diagonal) + 1;
            costs[index] = cost = MIN(cost, replacing);
        }
    }
    return cost;
}

static bool differ_by_a_swap(Text left, Text right)
{
    size_t same = 0;
    while (same < left.length && left.bytes[same] == right.bytes[same] && same < right.length)
        same++;
    return left.length == right.length && same + 2 <= left.length &&
           left.bytes[same] == right.bytes[same + 1] && left.bytes[same + 1] == right.bytes[same] &&
           text_equal(text_after(left, same + 2), text_after(right, same + 2));
}

void suggestion_offer(Suggestion *suggestion, const char *name)
{
    enum { MOST_EDITS = 3, BYTES_PER_EDIT = 3 };
    if (name == NULL || strlen(name) > LONGEST_NAME_BYTES ||
        strlen(suggestion->written) > LONGEST_NAME_BYTES || strcmp(name, suggestion->written) == 0)
        return;
    Arena arena = {0};
    const Text written = utf8_lower(&arena, text_of(suggestion->written));
    const Text offered = utf8_lower(&arena, text_of(name));
    const size_t distance =
        differ_by_a_swap(written, offered) ? 1 : edit_distance(&arena, written, offered);
    const size_t allowed =
        MIN(MAX(written.length, offered.length) / BYTES_PER_EDIT, (size_t)MOST_EDITS);
    if (distance <= allowed && (suggestion->best == NULL || distance < suggestion->distance))
        *suggestion = (Suggestion){suggestion->written, name, distance};
    arena_destroy(&arena);
}

Status suggestion_hint(const Suggestion *suggestion, Error *err)
{
    if (suggestion->best == NULL)
        return STATUS_FAILED;
    return error_hint(err, "Did you mean \"%s\"?", suggestion->best);
}

bool spellings_have(const char *spellings, const char *name)
{
    for (const char *spelling = spellings;; spelling++) {
        const size_t length = strcspn(spelling, "|");
        if (strncasecmp(spelling, name, length) == 0 && name[length] == '\0')
            return true;
        spelling += length;
        if (*spelling == '\0')
            return false;
    }
}
