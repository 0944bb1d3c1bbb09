# Each release lays out and judges code a little differently, so the version is pinned.
CLANG_FORMAT = clang-format-14
CLANG_TIDY = clang-tidy-14

# Relative to the source folder. Generated code is ignored by git, and so left out.
HANDWRITTEN_C = $(shell git -C $(srcdir) ls-files --cached --others --exclude-standard '*.[ch]')

format:
	cd $(srcdir) && $(CLANG_FORMAT) -i $(HANDWRITTEN_C)

check-format:
	cd $(srcdir) && $(CLANG_FORMAT) --dry-run --Werror $(HANDWRITTEN_C)

# `make -j2 tidy` checks every file, and `make tidy/worker/foo.c` one.
tidy: $(BUILT_SOURCES)
	$(MAKE) --keep-going $(addprefix tidy/,$(filter %.c,$(HANDWRITTEN_C)))

if X86_64
TIDY_KERNEL_FLAGS = -DKERNEL_LEVEL=v4 -march=x86-64-v4
else
TIDY_KERNEL_FLAGS = -DKERNEL_LEVEL=v1
endif

# Generated headers count as the system's, so that nothing in them is reported.
TIDY_CPPFLAGS = $(AM_CPPFLAGS:-I$(top_builddir)=-isystem $(top_builddir))

# The analyzer chases pointers through a large heap, so huge pages save it a tenth of its time.
tidy/%: export GLIBC_TUNABLES = glibc.malloc.hugetlb=1
tidy/%: $(BUILT_SOURCES)
	$(AM_V_at)$(CLANG_TIDY) --quiet $(srcdir)/$* -- $(DEFS) $(TIDY_CPPFLAGS) \
		-std=c11 -fno-caret-diagnostics $(if $(filter $*,$(KERNEL_SOURCES)),$(TIDY_KERNEL_FLAGS))

.PHONY: format check-format tidy
