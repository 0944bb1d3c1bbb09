libcoordinator_a_SOURCES += coordinator/admission/admission.c coordinator/admission/admission.h
libcoordinator_a_SOURCES += coordinator/admission/admission_views.c
libcoordinator_a_SOURCES += coordinator/admission/caching.c coordinator/admission/caching.h
libcoordinator_a_SOURCES += coordinator/admission/services.c coordinator/admission/services.h
libcoordinator_a_SOURCES += coordinator/admission/statement_queue.c coordinator/admission/statement_queue.h
