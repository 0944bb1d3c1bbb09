libproto_a_SOURCES = \
	proto/csv_options.h \
	proto/plan.c proto/plan.h
nodist_libproto_a_SOURCES =

include proto/transport/local.mk
libproto_a_SOURCES += proto/statistics.h
nodist_libproto_a_SOURCES += proto/stored.pb-c.c
BUILT_SOURCES += proto/stored.pb-c.c proto/stored.pb-c.h
EXTRA_DIST += proto/stored.proto
