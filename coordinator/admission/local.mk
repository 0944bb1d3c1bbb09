libcoordinator_a_SOURCES += coordinator/admission/admission.h
libcoordinator_a_SOURCES += coordinator/admission/statement_queue.c coordinator/admission/statement_queue.h
