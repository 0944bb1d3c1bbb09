WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wvla -Wformat=2 -Wmissing-prototypes
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_builddir) $(LIBRARIES_CFLAGS:-I%=-isystem %)
AM_CFLAGS = -std=c11 -pthread -ffp-contract=off $(WARNINGS) $(WERROR_FLAGS) $(SANITIZE_FLAGS)
ARFLAGS = cr

BUILT_SOURCES =
CLEANFILES = $(BUILT_SOURCES)
EXTRA_DIST = autogen.sh .clang-format .clang-tidy pyproject.toml
KERNEL_ARCHIVES =

# In link order, which is the order of the include layers.
LAYERS = libcoordinator.a libworker.a libpartitioning.a libstorage.a libproto.a libcommon.a
noinst_LIBRARIES = $(LAYERS) $(KERNEL_ARCHIVES)
LDADD = $(LAYERS) $(KERNEL_ARCHIVES) $(LIBRARIES_LIBS) -lm

bin_PROGRAMS = pxq
pxq_SOURCES = main.c
# Ranks compare this id as they start.
pxq_LDFLAGS = -Wl,--build-id

include common/local.mk
include proto/local.mk
include storage/local.mk
include partitioning/local.mk
include worker/local.mk
include coordinator/local.mk
include tests/local.mk
include deploy/local.mk

# EXTRA_DIST would add the build folder's namesakes, and the benchmark keeps its data in one.
WHOLE_FOLDERS = bench deploy docs tests
dist-hook:
	cp -pRf $(addprefix $(srcdir)/,$(WHOLE_FOLDERS)) $(distdir)
	chmod -R u+w $(distdir)
	find $(distdir) \( -name __pycache__ -o -name .deps -o -name .dirstamp -o -name '*.o' \) \
		-prune -exec rm -r {} +

# A folder lists dir/name.proto in EXTRA_DIST, dir/name.pb-c.c in its library's nodist sources,
# and both dir/name.pb-c.c and dir/name.pb-c.h in BUILT_SOURCES.
%.pb-c.c %.pb-c.h: %.proto
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(top_srcdir) --c_out=$(top_builddir) $<
