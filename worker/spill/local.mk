libworker_a_SOURCES += worker/spill/spill_file.h worker/spill/work_area.h
