libcore_a_SOURCES += \
	src/driver/dependencies.c \
	src/driver/dependencies.h \
	src/driver/device_check.c \
	src/driver/device_check.h \
	src/driver/fitting.c \
	src/driver/fitting.h \
	src/driver/job.c \
	src/driver/options.c \
	src/driver/options.h \
	src/driver/orders.c \
	src/driver/orders.h \
	src/driver/pipeline.c \
	src/driver/pipeline.h \
	src/driver/platforms.c \
	src/driver/platforms.h \
	src/driver/program_options.c \
	src/driver/program_options.h \
	src/driver/programs.c \
	src/driver/programs.h \
	src/driver/report/bindings_json.c \
	src/driver/report/mapping_json.c \
	src/driver/report/report.c \
	src/driver/report/report.h \
	src/driver/report/shapes_json.c \
	src/driver/report/stage_json.c \
	src/driver/report/state.h \
	src/driver/report/supplies.c \
	src/driver/report/views.c \
	src/driver/shader_libraries.h \
	src/driver/spirv/compiler_macros.c \
	src/driver/spirv/dxc_layouts.c \
	src/driver/spirv/extension_stand_ins.c \
	src/driver/spirv/glslang_route.c \
	src/driver/spirv/output.c \
	src/driver/spirv/output.h \
	src/driver/spirv/routes.h \
	src/driver/surroundings.h
if WINDOWS
libcore_a_SOURCES += src/driver/surroundings_windows.c
else
libcore_a_SOURCES += src/driver/surroundings_posix.c
endif

nodist_libcore_a_SOURCES = src/driver/shader_libraries.c
CLEANFILES += src/driver/shader_libraries.c
src/driver/shader_libraries.c: $(nobase_dist_runtime_DATA) tools/embed
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(srcdir)/tools/embed $(filter %.h,$^) >$@.new && mv $@.new $@

# glslang and SPIRV-Tools, or what stands in for them.
noinst_LIBRARIES += libtools.a
libtools_a_SOURCES = src/driver/tools/answers.hpp src/driver/tools/tools.h
if WITH_GLSLANG
libtools_a_SOURCES += src/driver/tools/glslang.cpp
else
libtools_a_SOURCES += src/driver/tools/no_glslang.c
endif
if WITH_SPIRV_TOOLS
libtools_a_SOURCES += src/driver/tools/spirv_tools.cpp
library_libs = $(TOOLS_LIBS) $(cxx_library) $(system_libs)
else
libtools_a_SOURCES += src/driver/tools/no_spirv_tools.c
library_libs = $(system_libs)
endif

libdshade.o: libcore.a libtools.a
	$(link_library)

lib_LIBRARIES = libdshade.a
libdshade_a_SOURCES =
libdshade_a_LIBADD = libdshade.o
include_HEADERS = src/driver/dshade.h

# It holds glslang, SPIRV-Tools and the C++ library, hidden, so a host's own copies and its C++ locale do not matter.
soname = libdshade$(shared_suffix)
$(soname): libdshade.o
	$(AM_V_CCLD)$(CC) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) $(shared_ldflags) $(trimming_ldflags) \
		libdshade.o $(library_libs) -o $@
shared_libraries = $(soname)
all-local: $(shared_libraries)
CLEANFILES += libdshade.o $(soname)

library_names = $(shared_libraries:$(shared_suffix)=)
install-exec-local: $(shared_libraries)
	$(MKDIR_P) '$(DESTDIR)$(shared_folder)' '$(DESTDIR)$(libdir)'
	$(INSTALL_PROGRAM) $^ '$(DESTDIR)$(shared_folder)'
	for name in $(library_names); do $(install_for_linking); done
uninstall-local:
	for name in $(library_names); do \
		rm -f '$(DESTDIR)$(shared_folder)'/$$name$(shared_suffix) '$(DESTDIR)$(libdir)'/$$name$(linking_suffix); done
