libworker_a_SOURCES += worker/window/calls.c worker/window/calls.h
libworker_a_SOURCES += worker/window/compute.c worker/window/compute.h
libworker_a_SOURCES += worker/window/exact_sums.c worker/window/exact_sums.h
libworker_a_SOURCES += worker/window/frames.c worker/window/frames.h
libworker_a_SOURCES += worker/window/navigation.c worker/window/navigation.h
libworker_a_SOURCES += worker/window/neighbours.c worker/window/neighbours.h
libworker_a_SOURCES += worker/window/parts.c worker/window/parts.h
libworker_a_SOURCES += worker/window/presence.c worker/window/presence.h
libworker_a_SOURCES += worker/window/range_fold.c worker/window/range_fold.h
libworker_a_SOURCES += worker/window/rank_filter.c worker/window/rank_filter.h
libworker_a_SOURCES += worker/window/ranking.c worker/window/ranking.h
libworker_a_SOURCES += worker/window/sheet.c worker/window/sheet.h
libworker_a_SOURCES += worker/window/sliding_frames.c worker/window/sliding_frames.h
libworker_a_SOURCES += worker/window/spilled_window.c worker/window/spilled_window.h
libworker_a_SOURCES += worker/window/text_runs.c worker/window/text_runs.h
libworker_a_SOURCES += worker/window/window.c

EXTRA_DIST += worker/window/README.md
