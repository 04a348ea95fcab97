# The runtime's optimizers and native form, and a short run of each sample. Its other tests are in tests/shaders/runtime.
check_PROGRAMS += tests/runtime/optimizers
tests_runtime_optimizers_CPPFLAGS = $(host_cppflags)
tests_runtime_optimizers_LDADD = $(host_libs)
EXTRA_DIST += tests/runtime/emulated.glsl tests/runtime/emulated-range.glsl \
	tests/runtime/emulated.inc tests/runtime/native.comp tests/runtime/run

.PHONY: check-runtime
check-runtime: all-am check-tools tests/runtime/optimizers$(EXEEXT)
	@$(srcdir)/tests/runtime/run
