libcoordinator_a_SOURCES += coordinator/ddl/partitions/changes.c coordinator/ddl/partitions/changes.h
libcoordinator_a_SOURCES += coordinator/ddl/partitions/dependents.c coordinator/ddl/partitions/dependents.h
libcoordinator_a_SOURCES += coordinator/ddl/partitions/exchange.c coordinator/ddl/partitions/exchange.h
libcoordinator_a_SOURCES += coordinator/ddl/partitions/operations.c coordinator/ddl/partitions/operations.h
libcoordinator_a_SOURCES += coordinator/ddl/partitions/schemes.c coordinator/ddl/partitions/schemes.h
libcoordinator_a_SOURCES += coordinator/ddl/partitions/values.c coordinator/ddl/partitions/values.h
