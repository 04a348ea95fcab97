# pip builds and installs the package, by pyproject.toml. These targets run it from the tree, on this build's libraries.
EXTRA_DIST += pyproject.toml python/build_native.py python/dshade python/tests samples/python bench/edges bench/python

python_needs = dshade$(EXEEXT) $(soname) $(run_soname)
on_this_build = eval "$$($(srcdir)/tests/toolchain)" && DSHADE_BUILD=$(abs_builddir)
without_sanitizers = test -z "$(SANITIZER_CFLAGS)" || { echo "make $@ needs a build without --enable-sanitizers" >&2; exit 1; }

.PHONY: check-python bench-edges bench-python
check-python: $(python_needs)
	@$(without_sanitizers)
	@$(on_this_build) $(srcdir)/python/tests/run

bench-python: $(python_needs)
	@$(without_sanitizers)
	@$(on_this_build) $(srcdir)/bench/python/run

bench-edges: $(python_needs)
	@$(without_sanitizers)
	@$(on_this_build) PYTHONPATH=$(srcdir)/python "$$($(srcdir)/tools/venv numpy==2.2.6)/bin/python" -B $(srcdir)/bench/edges/measure.py
