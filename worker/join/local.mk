libworker_a_SOURCES +=
