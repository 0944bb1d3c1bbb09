libcoordinator_a_SOURCES += coordinator/admission/admission.h
