# `make bench` measures dshade beside slangc. WORKLOADS may name some of the files; the default is all.
EXTRA_PROGRAMS += bench/probe bench/kernel_probe
CLEANFILES += bench/probe$(EXEEXT) bench/kernel_probe$(EXEEXT)
bench_probe_CPPFLAGS = $(host_cppflags)
bench_probe_LDADD = $(host_libs)
bench_kernel_probe_CPPFLAGS = $(host_cppflags)
bench_kernel_probe_LDADD = $(host_libs)

EXTRA_PROGRAMS += bench/training/step
CLEANFILES += bench/training/step$(EXEEXT)
bench_training_step_CPPFLAGS = $(host_cppflags)
bench_training_step_LDADD = $(host_libs)

EXTRA_DIST += bench/compare.py bench/kernels bench/kernels.py bench/large.py bench/shaders.py bench/spirv.py \
	bench/taichi bench/training/network.slang bench/training/run bench/with_taichi.py bench/workloads

.PHONY: bench bench-kernels bench-large bench-training
bench-training: dshade$(EXEEXT) bench/training/step$(EXEEXT)
	@$(srcdir)/tools/install-packages python3 python3-pip
	@eval "$$($(srcdir)/tests/toolchain)" && $(srcdir)/bench/training/run ./dshade$(EXEEXT) bench/training/step$(EXEEXT)

bench: dshade$(EXEEXT) bench/probe$(EXEEXT) bench/training/step$(EXEEXT)
	@test -z "$(SANITIZER_CFLAGS)" || { echo "make bench needs a build without --enable-sanitizers" >&2; exit 1; }
	@$(srcdir)/tools/install-packages time python3 python3-pip
	@eval "$$($(srcdir)/tests/toolchain)" && python3 -B $(srcdir)/bench/compare.py --probe bench/probe$(EXEEXT) \
		--tool ./dshade$(EXEEXT) --tool slangc $(WORKLOADS)
	@test -n "$(WORKLOADS)" || { echo && $(MAKE) --no-print-directory bench-large; }
	@test -n "$(WORKLOADS)" || { echo && $(MAKE) --no-print-directory bench-training; }
	@test -n "$(WORKLOADS)" || $(MAKE) --no-print-directory bench-python
	@test -n "$(WORKLOADS)" || { echo && $(MAKE) --no-print-directory bench-edges; }
	@test -n "$(WORKLOADS)" || $(MAKE) --no-print-directory bench-kernels

bench-large: dshade$(EXEEXT)
	@$(srcdir)/tools/install-packages time python3
	@python3 -B $(srcdir)/bench/large.py --tool ./dshade$(EXEEXT)

bench-kernels: dshade$(EXEEXT) bench/kernel_probe$(EXEEXT)
	@eval "$$($(srcdir)/tests/toolchain)" && echo && python3 -B $(srcdir)/bench/kernels.py --dshade ./dshade$(EXEEXT) \
		--probe bench/kernel_probe$(EXEEXT) && echo && $(srcdir)/bench/taichi

.PHONY: bench-spirv
bench-spirv: dshade$(EXEEXT) bench/probe$(EXEEXT)
	@$(srcdir)/tools/install-packages time python3 python3-pip
	@eval "$$($(srcdir)/tests/toolchain)" && python3 -B $(srcdir)/bench/spirv.py --probe bench/probe$(EXEEXT) \
		--dshade ./dshade$(EXEEXT) $(WORKLOADS)
