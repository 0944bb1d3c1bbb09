libpartitioning_a_SOURCES += partitioning/partitions/intervals.c partitioning/partitions/intervals.h
libpartitioning_a_SOURCES += partitioning/partitions/listing.c partitioning/partitions/listing.h
libpartitioning_a_SOURCES += partitioning/partitions/pruning.c partitioning/partitions/pruning.h
libpartitioning_a_SOURCES += partitioning/partitions/router.c partitioning/partitions/router.h
