libcoordinator_a_SOURCES +=
