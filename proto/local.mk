libproto_a_SOURCES =
nodist_libproto_a_SOURCES =

libproto_a_SOURCES += proto/batch_codec.c proto/batch_codec.h
libproto_a_SOURCES += proto/control.c proto/control.h
libproto_a_SOURCES += proto/csv_input.c proto/csv_input.h
libproto_a_SOURCES += proto/csv_options.h
libproto_a_SOURCES += proto/export_node.c proto/export_node.h
libproto_a_SOURCES += proto/external_scan.h
libproto_a_SOURCES += proto/index_access.h
libproto_a_SOURCES += proto/join_bounds.c proto/join_bounds.h
libproto_a_SOURCES += proto/node_state.c proto/node_state.h
libproto_a_SOURCES += proto/partition_scheme.c proto/partition_scheme.h
libproto_a_SOURCES += proto/plan.c proto/plan.h
libproto_a_SOURCES += proto/plan_codec.h
libproto_a_SOURCES += proto/plan_decode.c
libproto_a_SOURCES += proto/plan_encode.c
libproto_a_SOURCES += proto/plan_relay.c proto/plan_relay.h
libproto_a_SOURCES += proto/protobuf.c proto/protobuf.h
libproto_a_SOURCES += proto/server_codec.c proto/server_codec.h
libproto_a_SOURCES += proto/source_files.h
libproto_a_SOURCES += proto/statistics.h
libproto_a_SOURCES += proto/stored_codec.c proto/stored_codec.h
libproto_a_SOURCES += proto/stored_rows.h
libproto_a_SOURCES += proto/window_call.c proto/window_call.h

nodist_libproto_a_SOURCES += proto/stored.pb-c.c
BUILT_SOURCES += proto/stored.pb-c.c proto/stored.pb-c.h
EXTRA_DIST += proto/stored.proto
nodist_libproto_a_SOURCES += proto/control.pb-c.c proto/plan.pb-c.c
BUILT_SOURCES += proto/control.pb-c.c proto/control.pb-c.h proto/plan.pb-c.c proto/plan.pb-c.h
EXTRA_DIST += proto/control.proto proto/plan.proto
nodist_libproto_a_SOURCES += proto/export.pb-c.c
BUILT_SOURCES += proto/export.pb-c.c proto/export.pb-c.h
EXTRA_DIST += proto/export.proto
nodist_libproto_a_SOURCES += proto/csv.pb-c.c
BUILT_SOURCES += proto/csv.pb-c.c proto/csv.pb-c.h
EXTRA_DIST += proto/csv.proto

include proto/steps/local.mk
include proto/transport/local.mk
