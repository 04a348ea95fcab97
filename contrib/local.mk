# What lets CMake and bash know dshade.
cmakedir = $(datadir)/cmake/dshade
dist_cmake_DATA = contrib/dshade-config.cmake

completionsdir = $(datadir)/bash-completion/completions
dist_completions_DATA = contrib/bash/dshade
