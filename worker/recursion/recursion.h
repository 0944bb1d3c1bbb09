/* recursion.h: what other operators must know of recursive WITH. */
#pragma once
#include "worker/operator.h"

/* For a join that will put probe rows off, before it runs its probe input. A recursion that was to
 * stream through it would end without them, and so goes round by round instead. */
void recursion_hold_up(const Operator *join);
