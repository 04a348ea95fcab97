# Tests of libdshade-run. docs/testing.md describes them.
EXTRA_DIST += tests/running/check tests/running/fit.py tests/running/run

check_PROGRAMS += tests/running/all.test
tests_running_all_test_SOURCES = tests/running/buffers.c tests/running/drawing.c tests/running/faults.c \
	tests/running/descriptors.c tests/running/fragments.c \
	tests/running/support.c tests/running/support.h tests/running/tapes.c tests/running/textures.c
tests_running_all_test_CPPFLAGS = $(run_cppflags) -I$(top_srcdir)/tests/unit
tests_running_all_test_LDADD = tests/unit/libmain.a libdshade-run.a libdshade.a $(run_libs) $(library_libs) $(CHECK_LIBS)
tests_running_all_test_LDFLAGS = -Wl,--wrap=dlsym,--wrap=calloc,--wrap=realloc

.PHONY: check-running
check-running: all-am tests/running/all.test$(EXEEXT)
	@$(srcdir)/tests/running/run
	@$(srcdir)/tests/running/check
	@$(srcdir)/tests/running/fit.py
