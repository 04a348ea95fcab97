# dshade-vulkan, which dshade runs for --check on an entry point.
dshade_vulkan_CPPFLAGS = $(run_cppflags) -I$(top_srcdir)/runtime/helper
dshade_vulkan_LDADD = $(manifest) libhost.a libdshade.a $(run_libs) $(library_libs)
dshade_vulkan_LDFLAGS = $(trimming_ldflags) $(beside_ldflags)
dshade_vulkan_SOURCES = \
	runtime/check/check.h \
	runtime/check/compare.c \
	runtime/check/main.c \
	runtime/check/order.c \
	runtime/check/order.h \
	runtime/check/points.c \
	runtime/check/reference.c \
	runtime/check/resources.c \
	runtime/check/slopes.c \
	runtime/check/verdicts.c \
	$(helper_sources)

if BUILD_HOST
bin_PROGRAMS += dshade-vulkan
endif
