# libdshade-run. It needs Vulkan's headers and Jansson; the loader is opened at run time.
run_cppflags = $(AM_CPPFLAGS) -I$(top_srcdir)/src/driver -I$(top_srcdir)/runtime/host $(VULKAN_CFLAGS) $(JANSSON_CFLAGS)
run_libs = $(JANSSON_LIBS) $(DL_LIBS)
run_soname = libdshade-run$(shared_suffix)

# With its inner names in view of the programs that are built on it.
EXTRA_LIBRARIES += libhost.a
libhost_a_CPPFLAGS = $(run_cppflags)
libhost_a_SOURCES = \
	runtime/host/arguments.c \
	runtime/host/array.c \
	runtime/host/array.h \
	runtime/host/backward.c \
	runtime/host/base.c \
	runtime/host/base.h \
	runtime/host/batch.c \
	runtime/host/bindings.c \
	runtime/host/compile.c \
	runtime/host/descriptors.c \
	runtime/host/device.c \
	runtime/host/device.h \
	runtime/host/draw.c \
	runtime/host/features.c \
	runtime/host/fit.c \
	runtime/host/formats.c \
	runtime/host/formats.h \
	runtime/host/functions.h \
	runtime/host/helpers.c \
	runtime/host/kernel.c \
	runtime/host/kernel.h \
	runtime/host/launch.c \
	runtime/host/layout.c \
	runtime/host/layout.h \
	runtime/host/loop_tape.c \
	runtime/host/module.c \
	runtime/host/module.h \
	runtime/host/pipelines.c \
	runtime/host/place.c \
	runtime/host/record.c \
	runtime/host/redraw.c \
	runtime/host/replay.c \
	runtime/host/samplers.c \
	runtime/host/slabs.c \
	runtime/host/slabs.h \
	runtime/host/spirv.c \
	runtime/host/spirv.h \
	runtime/host/storage.c \
	runtime/host/storage.h \
	runtime/host/system.h \
	runtime/host/tape.c \
	runtime/host/tape.h \
	runtime/host/transfer.c \
	runtime/host/types.c \
	runtime/host/types.h \
	runtime/host/versions.c \
	runtime/host/vertex_shader.c
if WINDOWS
libhost_a_SOURCES += runtime/host/system_windows.c
else
libhost_a_SOURCES += runtime/host/system_posix.c
endif

libdshade-run.o: libhost.a
	$(link_library)

$(run_soname): libdshade-run.o $(soname)
	$(AM_V_CCLD)$(CC) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) $(shared_ldflags) $(beside_ldflags) $^ $(run_libs) -lm -o $@
CLEANFILES += libhost.a libdshade-run.o $(run_soname)

if BUILD_HOST
lib_LIBRARIES += libdshade-run.a
libdshade_run_a_SOURCES =
libdshade_run_a_LIBADD = libdshade-run.o
include_HEADERS += runtime/host/dshade-run.h
shared_libraries += $(run_soname)
nodist_pkgconfig_DATA += contrib/dshade-run.pc
endif
