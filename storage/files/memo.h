/* memo.h: what a process has learnt about users' files, such as their footers, kept from statement
 * to statement. A key includes the file's version, so nothing goes stale. The least recently used
 * make way once memos take a sixteenth of the memory limit. Thread-safe. */
#pragma once
#include "common/compiler.h"

/* Each of these gives bytes that the caller holds until memo_release. */
RETURNS_NONNULL void *memo_create(size_t bytes);
/* NULL if there is none. */
const void *memo_find(uint64_t key);

/* Lets others find it, unless they already can find another. It must not change any more. */
void memo_keep(uint64_t key, const void *memo);
/* NULL is allowed. */
void memo_release(const void *memo);
size_t memo_bytes(const void *memo);
