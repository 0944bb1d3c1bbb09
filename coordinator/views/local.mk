libcoordinator_a_SOURCES += coordinator/views/views.c coordinator/views/views.h
