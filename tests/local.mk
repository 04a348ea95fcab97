# `make check` runs the unit tests, then those below. docs/testing.md describes each kind.
check_PROGRAMS += tests/runner/judge
tests_runner_judge_SOURCES = tests/runner/device.c tests/runner/function.c tests/runner/kernel.c \
	tests/runner/ports.c tests/runner/main.c \
	tests/runner/messages.c tests/runner/reports.c tests/runner/runner.h tests/runner/source.c tests/runner/spirv.c \
	tests/runner/tools.c tests/runner/verdict.c
tests_runner_judge_CPPFLAGS = $(host_cppflags) $(VULKAN_CFLAGS) $(GLIB_CFLAGS)
# It has none of the product in it, and sanitizers would mostly slow the Vulkan driver that it loads.
tests_runner_judge_CFLAGS = $(plain_cflags)
tests_runner_judge_LDADD = $(host_libs) $(GLIB_LIBS)

EXTRA_DIST += tests/cli tests/commands.sh tests/dxc.c tests/golden tests/platforms tests/random tests/run tests/shaders tests/toolchain
EXTRA_DIST += tests/examples tests/examples.py tests/install tests/limits.py tests/reports.py tests/windows

EXTRA_DIST += tests/leaks.c
if SANITIZERS
CLEANFILES += tests/leaks.o
tests/leaks.o: tests/leaks.c
	$(AM_V_CC)$(MKDIR_P) tests && $(CC) $(plain_cflags) $(CFLAGS) -c $< -o $@
$(bin_PROGRAMS) $(noinst_PROGRAMS) $(check_PROGRAMS) $(EXTRA_PROGRAMS): | tests/leaks.o
endif

test_tools = DSHADE=dshade$(EXEEXT) JUDGE=tests/runner/judge$(EXEEXT)
run_tests = $(test_tools) $(srcdir)/tests/run

.PHONY: check-tools update-golden
check-tools: dshade$(EXEEXT) dshade-fit$(EXEEXT) dshade-vulkan$(EXEEXT) tests/runner/judge$(EXEEXT) tests/spirv/picture$(EXEEXT)

check-local: check-TESTS check-tools check-runtime check-library check-running
	@DSHADE=dshade$(EXEEXT) $(srcdir)/tests/cli
	@DSHADE=dshade$(EXEEXT) $(srcdir)/tests/limits.py
	@DSHADE=dshade$(EXEEXT) $(srcdir)/tests/examples.py
	@CC='$(CC) $(SANITIZER_CFLAGS)' $(srcdir)/tests/install
	@$(run_tests)
	@DSHADE=dshade$(EXEEXT) PICTURE=tests/spirv/picture$(EXEEXT) $(srcdir)/tests/spirv/run
	@$(test_tools) $(srcdir)/tests/random/run.py

update-golden: check-tools
	@$(run_tests) --update $(srcdir)/tests/golden
	@DSHADE=dshade$(EXEEXT) $(srcdir)/tests/examples.py --update
