libcoordinator_a_SOURCES += coordinator/ddl/integrity.c coordinator/ddl/integrity.h
libcoordinator_a_SOURCES += coordinator/ddl/indexes/entries.c coordinator/ddl/indexes/entries.h
libcoordinator_a_SOURCES += coordinator/ddl/indexes/maintenance.c coordinator/ddl/indexes/maintenance.h
libcoordinator_a_SOURCES += coordinator/ddl/indexes/statements.c coordinator/ddl/indexes/statements.h
libcoordinator_a_SOURCES += coordinator/ddl/indexes/uniqueness.c coordinator/ddl/indexes/uniqueness.h
libcoordinator_a_SOURCES += coordinator/ddl/constraints/declare.c coordinator/ddl/constraints/declare.h
