libpartitioning_a_SOURCES =
nodist_libpartitioning_a_SOURCES =

