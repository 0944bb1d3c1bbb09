libcoordinator_a_SOURCES += coordinator/upkeep/analysis.c coordinator/upkeep/analysis.h
libcoordinator_a_SOURCES += coordinator/upkeep/compaction.c coordinator/upkeep/compaction.h
libcoordinator_a_SOURCES += coordinator/upkeep/compactor.c coordinator/upkeep/compactor.h
libcoordinator_a_SOURCES += coordinator/upkeep/survey.c coordinator/upkeep/survey.h
libcoordinator_a_SOURCES += coordinator/upkeep/tiers.c coordinator/upkeep/tiers.h
libcoordinator_a_SOURCES += coordinator/upkeep/vacuum.c
