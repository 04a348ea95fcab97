# One non-recursive build: each folder adds to these variables in its own local.mk.

AM_CPPFLAGS = -I$(top_srcdir)/src $(SPIRV_HEADERS_CFLAGS) $(TOOLS_CFLAGS) -D_POSIX_C_SOURCE=200809L
# A fused multiply-add would round otherwise, and the output must be the same on every system.
common_flags = -Wall -Wextra -Werror=switch -fPIC -ffp-contract=off $(system_flags) $(WERROR_CFLAGS)
plain_cflags = -std=c11 $(common_flags)
AM_CFLAGS = $(plain_cflags) $(SANITIZER_CFLAGS)
# glslang has no run-time types, which UBSan would otherwise ask for.
AM_CXXFLAGS = -std=c++17 -fno-rtti $(common_flags) $(SANITIZER_CFLAGS)

# The whole compiler, with its inner names in view of the unit tests. src/driver/local.mk makes libdshade of it.
noinst_LIBRARIES = libcore.a
libcore_a_SOURCES =

bin_PROGRAMS = dshade
dshade_SOURCES =
dist_man1_MANS = man/dshade.1

check_LIBRARIES =
check_PROGRAMS =
EXTRA_LIBRARIES =
EXTRA_PROGRAMS =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md bootstrap docs tools samples/glow.hlsl samples/masking.hlsl

include systems.mk
include src/base/local.mk
include src/pp/local.mk
include src/ir/local.mk
include src/analysis/local.mk
include src/opt/local.mk
include src/front/local.mk
include src/edges/local.mk
include src/diff/local.mk
include src/check/local.mk
include src/kernel/local.mk
include src/back/local.mk
include src/rewrite/local.mk
include src/driver/local.mk
include src/cli/local.mk
include runtime/local.mk
include contrib/local.mk
include runtime/host/local.mk
include runtime/helper/local.mk
include runtime/check/local.mk
include tests/host/local.mk
include runtime/picture/local.mk
include runtime/fit/local.mk
include samples/local.mk
include bench/local.mk
include python/local.mk
include tests/local.mk
include tests/spirv/local.mk
include tests/runtime/local.mk
include tests/unit/local.mk
include tests/library/local.mk
include tests/running/local.mk
include tests/fuzz/local.mk

.PHONY: lint
lint:
	@$(srcdir)/tools/lint
