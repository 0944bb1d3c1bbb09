libcoordinator_a_SOURCES += coordinator/sql/ast.h
libcoordinator_a_SOURCES += coordinator/sql/hints.h
libcoordinator_a_SOURCES += coordinator/sql/parser.h
