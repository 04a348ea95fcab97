# dshade-vulkan, which dshade runs for --check on an entry point.
dshade_vulkan_CPPFLAGS = $(run_cppflags) -I$(top_srcdir)/runtime/helper
dshade_vulkan_LDADD = libhost.a libdshade.a $(run_libs) $(library_libs)
dshade_vulkan_LDFLAGS = -Wl,--gc-sections,-rpath,'$$ORIGIN'
dshade_vulkan_SOURCES = \
	runtime/check/check.h \
	runtime/check/compare.c \
	runtime/check/main.c \
	runtime/check/order.c \
	runtime/check/order.h \
	runtime/check/points.c \
	runtime/check/process.c \
	runtime/check/process.h \
	runtime/check/reference.c \
	runtime/check/resources.c \
	runtime/check/slopes.c \
	runtime/check/verdicts.c \
	runtime/helper/helper.c \
	runtime/helper/helper.h

if BUILD_HOST
bin_PROGRAMS += dshade-vulkan
endif
