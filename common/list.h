/* list.h: growable arrays in an arena. A zeroed list is empty.
 * Assigning a list shares its items: use LIST_EXTEND for a copy that may grow on its own. */
#pragma once
#include "common/arena.h"

#include <string.h>

#define LIST(type)              \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Returns `items`, moved if need be to where one more fits. */
RETURNS_NONNULL void *list_make_room(Arena *arena, void *items, size_t count, size_t *capacity,
                                     size_t item_bytes);

/* The item is evaluated first, so computing it may append to the same list. */
#define LIST_APPEND(arena, list, ...)                                                          \
    __extension__({                                                                            \
        __typeof__(*(list)->items) appended_ = (__VA_ARGS__);                                  \
        (list)->items = list_make_room(arena, (list)->items, (list)->count, &(list)->capacity, \
                                       sizeof(__typeof__(appended_)));                         \
        (void)((list)->items[(list)->count++] = appended_);                                    \
    })

#define LIST_EXTEND(arena, list, source) \
    FOR_EACH (extension_, source)        \
    LIST_APPEND(arena, list, *extension_)

/* `item` points at each element in turn. The list must not grow meanwhile. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared. */
#define FOR_EACH(item, list)                               \
    for (__typeof__(&*(list)->items) item = (list)->items; \
         (item) != NULL && (item) < (list)->items + (list)->count; (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef LIST(const char *) NameList;

static inline bool names_have(const NameList *names, const char *wanted)
{
    FOR_EACH (name, names)
        if (strcmp(*name, wanted) == 0)
            return true;
    return false;
}
