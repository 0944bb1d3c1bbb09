libcoordinator_a_SOURCES += coordinator/tasks/chunking.c coordinator/tasks/chunking.h
libcoordinator_a_SOURCES += coordinator/tasks/hold.c coordinator/tasks/hold.h
libcoordinator_a_SOURCES += coordinator/tasks/procedures.c
libcoordinator_a_SOURCES += coordinator/tasks/run.c coordinator/tasks/run.h
libcoordinator_a_SOURCES += coordinator/tasks/store.c coordinator/tasks/store.h
libcoordinator_a_SOURCES += coordinator/tasks/views.c
