/* radix_sort.h: sorts unsigned words. */
#pragma once
#include "common/compiler.h"

/* Orders the items by all but their lowest `ignored_bits`; ties end up in any order. `spare` has
 * room for as many items, of which there are fewer than 2^32. */
void radix_sort(uint64_t *items, uint64_t *spare, size_t count, unsigned ignored_bits);
