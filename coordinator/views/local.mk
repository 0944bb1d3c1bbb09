libcoordinator_a_SOURCES += coordinator/views/views.c coordinator/views/views.h
libcoordinator_a_SOURCES += coordinator/views/session_views.c coordinator/views/view.h
libcoordinator_a_SOURCES += coordinator/views/dictionary_views.c
