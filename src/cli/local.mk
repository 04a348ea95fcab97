dshade_SOURCES += \
	src/cli/crash_guard.h \
	src/cli/main.c \
	src/cli/output_files.h \
	src/cli/process.h \
	src/cli/runner.h
if WINDOWS
dshade_SOURCES += \
	src/cli/crash_guard_windows.c \
	src/cli/output_files_windows.c \
	src/cli/process_windows.c \
	src/cli/runner_windows.c
else
dshade_SOURCES += \
	src/cli/crash_guard_posix.c \
	src/cli/output_files_posix.c \
	src/cli/process_posix.c \
	src/cli/runner_posix.c
endif

dshade_LDADD = $(manifest) libdshade.a $(library_libs)
dshade_LDFLAGS = $(program_ldflags) $(trimming_ldflags)
