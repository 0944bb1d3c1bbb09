libcoordinator_a_SOURCES += coordinator/ddl/drop_view.c coordinator/ddl/drop_view.h
libcoordinator_a_SOURCES += coordinator/ddl/integrity.c coordinator/ddl/integrity.h

libcoordinator_a_SOURCES += coordinator/ddl/alter/alteration.c coordinator/ddl/alter/alteration.h
libcoordinator_a_SOURCES += coordinator/ddl/alter/columns.c coordinator/ddl/alter/columns.h
libcoordinator_a_SOURCES += coordinator/ddl/alter/statement.c coordinator/ddl/alter/statement.h

libcoordinator_a_SOURCES += coordinator/ddl/constraints/actions.c coordinator/ddl/constraints/actions.h
libcoordinator_a_SOURCES += coordinator/ddl/constraints/declare.c coordinator/ddl/constraints/declare.h
libcoordinator_a_SOURCES += coordinator/ddl/constraints/expressions.c coordinator/ddl/constraints/expressions.h
libcoordinator_a_SOURCES += coordinator/ddl/constraints/links.c coordinator/ddl/constraints/links.h
libcoordinator_a_SOURCES += coordinator/ddl/constraints/references.c coordinator/ddl/constraints/references.h
libcoordinator_a_SOURCES += coordinator/ddl/constraints/validation.c coordinator/ddl/constraints/validation.h

libcoordinator_a_SOURCES += coordinator/ddl/indexes/entries.c coordinator/ddl/indexes/entries.h
libcoordinator_a_SOURCES += coordinator/ddl/indexes/maintenance.c coordinator/ddl/indexes/maintenance.h
libcoordinator_a_SOURCES += coordinator/ddl/indexes/statements.c coordinator/ddl/indexes/statements.h
libcoordinator_a_SOURCES += coordinator/ddl/indexes/uniqueness.c coordinator/ddl/indexes/uniqueness.h

libcoordinator_a_SOURCES += coordinator/ddl/partitions/changes.c coordinator/ddl/partitions/changes.h
libcoordinator_a_SOURCES += coordinator/ddl/partitions/dependents.c coordinator/ddl/partitions/dependents.h
libcoordinator_a_SOURCES += coordinator/ddl/partitions/exchange.c coordinator/ddl/partitions/exchange.h
libcoordinator_a_SOURCES += coordinator/ddl/partitions/operations.c coordinator/ddl/partitions/operations.h
libcoordinator_a_SOURCES += coordinator/ddl/partitions/schemes.c coordinator/ddl/partitions/schemes.h
libcoordinator_a_SOURCES += coordinator/ddl/partitions/values.c coordinator/ddl/partitions/values.h

libcoordinator_a_SOURCES += coordinator/ddl/tablespaces/statements.c coordinator/ddl/tablespaces/statements.h
libcoordinator_a_SOURCES += coordinator/ddl/tablespaces/tablespace.c coordinator/ddl/tablespaces/tablespace.h
