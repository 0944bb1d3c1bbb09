libworker_a_SOURCES += worker/index/duplicates.c worker/index/duplicates.h
libworker_a_SOURCES += worker/index/index_load.c worker/index/index_load.h
libworker_a_SOURCES += worker/index/index_search.c worker/index/index_search.h
