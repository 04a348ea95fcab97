# What lets CMake, pkg-config and bash know dshade.
cmakedir = $(datadir)/cmake/dshade
dist_cmake_DATA = contrib/dshade-config.cmake

# Its paths go from its own folder, so an installed tree can be moved.
pkgconfigdir = $(libdir)/pkgconfig
nodist_pkgconfig_DATA = contrib/dshade.pc
EXTRA_DIST += contrib/dshade.pc.in contrib/dshade-run.pc.in
CLEANFILES += contrib/dshade.pc contrib/dshade-run.pc
contrib/%.pc: contrib/%.pc.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|%VERSION%|$(VERSION)|; s|%LIBS%|$(subst -l:libstdc++.a,-lstdc++,$(library_libs))|' \
		-e 's|%RUN_LIBS%|$(run_libs)|' \
		-e "s|%INCLUDES%|$$(perl -MFile::Spec -e 'print File::Spec->abs2rel(@ARGV)' '$(includedir)' '$(pkgconfigdir)')|" $< >$@

completionsdir = $(datadir)/bash-completion/completions
dist_completions_DATA = contrib/bash/dshade
