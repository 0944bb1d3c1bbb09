libcoordinator_a_SOURCES += coordinator/explain/explain.c coordinator/explain/explain.h
libcoordinator_a_SOURCES += coordinator/explain/index_steps.c coordinator/explain/index_steps.h
libcoordinator_a_SOURCES += coordinator/explain/partition_steps.c coordinator/explain/partition_steps.h
libcoordinator_a_SOURCES += coordinator/explain/plan_lines.c coordinator/explain/plan_lines.h
libcoordinator_a_SOURCES += coordinator/explain/plan_table.c coordinator/explain/plan_table.h
libcoordinator_a_SOURCES += coordinator/explain/predicates.c coordinator/explain/predicates.h
libcoordinator_a_SOURCES += coordinator/explain/steps.c coordinator/explain/steps.h
