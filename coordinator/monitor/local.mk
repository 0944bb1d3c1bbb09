libcoordinator_a_SOURCES += coordinator/monitor/cursors.c coordinator/monitor/cursors.h
libcoordinator_a_SOURCES += coordinator/monitor/monitor.c coordinator/monitor/monitor.h
libcoordinator_a_SOURCES += coordinator/monitor/monitor_state.h
libcoordinator_a_SOURCES += coordinator/monitor/monitored.c coordinator/monitor/monitored.h
libcoordinator_a_SOURCES += coordinator/monitor/observation.c coordinator/monitor/observation.h
libcoordinator_a_SOURCES += coordinator/monitor/outline.c coordinator/monitor/outline.h
libcoordinator_a_SOURCES += coordinator/monitor/trace.c coordinator/monitor/trace.h
libcoordinator_a_SOURCES += coordinator/monitor/xplan.c coordinator/monitor/xplan.h
