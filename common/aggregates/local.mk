libcommon_a_SOURCES += common/aggregates/distinct_sketch.c common/aggregates/distinct_sketch.h
libcommon_a_SOURCES += common/aggregates/items.c common/aggregates/items.h
libcommon_a_SOURCES += common/aggregates/lists.c
libcommon_a_SOURCES += common/aggregates/moments.c common/aggregates/moments.h
libcommon_a_SOURCES += common/aggregates/packing.c common/aggregates/packing.h
libcommon_a_SOURCES += common/aggregates/quantiles.c
libcommon_a_SOURCES += common/aggregates/ranked.c
libcommon_a_SOURCES += common/aggregates/short_ranked.c common/aggregates/short_ranked.h
libcommon_a_SOURCES += common/aggregates/statistics.c common/aggregates/statistics.h

EXTRA_DIST += common/aggregates/README.md
