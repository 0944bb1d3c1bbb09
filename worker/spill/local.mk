libworker_a_SOURCES += worker/spill/spill_file.c worker/spill/spill_file.h
libworker_a_SOURCES += worker/spill/work_area.c worker/spill/work_area.h
