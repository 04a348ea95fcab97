# Tests of libdshade. docs/testing.md describes them.
EXTRA_DIST += tests/library/run tests/library/threads.c

check_PROGRAMS += tests/library/jobs
tests_library_jobs_LDADD = tests/unit/libmain.a libdshade.a $(library_libs) $(CHECK_LIBS)
tests_library_jobs_LDFLAGS = -Wl,--wrap=calloc,--wrap=free

# The program as --without-spirv-tools would make it.
check_PROGRAMS += tests/library/bare
tests_library_bare_SOURCES = $(dshade_SOURCES) src/driver/tools/no_glslang.c src/driver/tools/no_spirv_tools.c
tests_library_bare_LDADD = libcore.a -lm -lpthread

# ThreadSanitizer cannot share a program with AddressSanitizer, so it gets objects of its own, unoptimized for speed.
tsan_flags = -O0 -g1 -fsanitize=thread
tsan_sources = tests/library/threads.c $(libcore_a_SOURCES) $(nodist_libcore_a_SOURCES) $(libtools_a_SOURCES)
tsan_objects = $(addsuffix .tsan.o,$(basename $(filter %.c %.cpp,$(tsan_sources))))
CLEANFILES += tests/library/threads $(tsan_objects) $(tsan_objects:.o=.d)

%.tsan.o: %.c
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(CC) $(DEFS) $(AM_CPPFLAGS) $(CPPFLAGS) -std=c11 $(tsan_flags) -MMD -MP -c $< -o $@
%.tsan.o: %.cpp
	@$(MKDIR_P) $(@D)
	$(AM_V_CXX)$(CXX) $(AM_CPPFLAGS) $(CPPFLAGS) -std=c++17 $(tsan_flags) -MMD -MP -c $< -o $@
tests/library/threads: $(tsan_objects)
	$(AM_V_CCLD)$(CC) $(tsan_flags) $(LDFLAGS) $(tsan_objects) $(subst -l:libstdc++.a,-lstdc++,$(library_libs)) -o $@

-include $(tsan_objects:.o=.d)

.PHONY: check-library
check-library: all-local dshade$(EXEEXT) tests/library/jobs$(EXEEXT) tests/library/bare$(EXEEXT) tests/library/threads
	@$(srcdir)/tests/library/run
