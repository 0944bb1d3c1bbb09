libcoordinator_a_SOURCES += coordinator/optimize/optimizer.h
libcoordinator_a_SOURCES += coordinator/optimize/plan_columns.c coordinator/optimize/plan_columns.h
libcoordinator_a_SOURCES += coordinator/optimize/plan_copy.c coordinator/optimize/plan_copy.h
