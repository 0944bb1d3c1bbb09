libpartitioning_a_SOURCES =
nodist_libpartitioning_a_SOURCES =

libpartitioning_a_SOURCES += partitioning/affinity.c partitioning/affinity.h
libpartitioning_a_SOURCES += partitioning/distribution.c partitioning/distribution.h
libpartitioning_a_SOURCES += partitioning/granules.c partitioning/granules.h
libpartitioning_a_SOURCES += partitioning/heavy_keys.c partitioning/heavy_keys.h
libpartitioning_a_SOURCES += partitioning/key_source.c partitioning/key_source.h
libpartitioning_a_SOURCES += partitioning/range_bounds.c partitioning/range_bounds.h
libpartitioning_a_SOURCES += partitioning/row_order.c partitioning/row_order.h

include partitioning/partitions/local.mk
