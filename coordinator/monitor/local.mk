libcoordinator_a_SOURCES += coordinator/monitor/monitor.c coordinator/monitor/monitor.h
