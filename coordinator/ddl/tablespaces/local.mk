libcoordinator_a_SOURCES += coordinator/ddl/tablespaces/statements.c coordinator/ddl/tablespaces/statements.h
libcoordinator_a_SOURCES += coordinator/ddl/tablespaces/tablespace.c coordinator/ddl/tablespaces/tablespace.h
