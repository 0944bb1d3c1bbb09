libworker_a_SOURCES += worker/recursion/backlog.c worker/recursion/backlog.h
libworker_a_SOURCES += worker/recursion/recursion.c worker/recursion/recursion.h
