libcoordinator_a_SOURCES +=
libcoordinator_a_SOURCES += coordinator/px/dispatch.h
