/* entry_fields.h: numbers and texts as the value of an entry. Each field is followed by a blank. A
 * text is its length, or -1 for NULL, and its bytes. Reading never passes the end. */
#pragma once
#include "common/arena.h"
#include "common/buffer.h"

void entry_put_number(Buffer *out, int64_t number);
void entry_put_string(Buffer *out, const char *string);

int64_t entry_take_number(const char **next);
const char *entry_take_string(Arena *arena, const char **next);
