libcoordinator_a_SOURCES += coordinator/dml/assignments.c coordinator/dml/assignments.h
libcoordinator_a_SOURCES += coordinator/dml/merge.c coordinator/dml/merge.h
libcoordinator_a_SOURCES += coordinator/dml/target.c coordinator/dml/target.h
libcoordinator_a_SOURCES += coordinator/dml/update.c coordinator/dml/update.h
libcoordinator_a_SOURCES += coordinator/dml/placement.c coordinator/dml/placement.h
libcoordinator_a_SOURCES += coordinator/dml/patching.c coordinator/dml/patching.h
libcoordinator_a_SOURCES += coordinator/dml/run.c coordinator/dml/run.h
libcoordinator_a_SOURCES += coordinator/dml/returning.c coordinator/dml/returning.h
