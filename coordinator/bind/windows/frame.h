/* frame.h: binds what stands after OVER. */
#pragma once
#include "coordinator/bind/windows/steps.h"

typedef struct BoundWindow {
    WindowKeys keys;
    FrameShape frame;
    const Expr *operands[OPERAND_COUNT]; /* those of the frame; the others are NULL */
} BoundWindow;

MUST_CHECK Status bind_window(Binder *binder, Scope *scope, const AstWindowList *definitions,
                              const AstWindow *tree, BoundWindow *out);

/* Whether every row's frame is its partition, in no particular order. */
bool window_is_whole_partition(const BoundWindow *window);

MUST_CHECK Status check_window_definitions(Binder *binder, const AstWindowList *definitions);
