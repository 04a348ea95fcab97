dshade_SOURCES += \
	src/cli/crash_guard.c \
	src/cli/crash_guard.h \
	src/cli/main.c \
	src/cli/output_files.c \
	src/cli/output_files.h \
	src/cli/runner.c \
	src/cli/runner.h

# Every run would pay to load shared libraries, though text output needs none of them. Sanitizers cannot be static.
dshade_LDADD = libdshade.a $(library_libs)
dshade_LDFLAGS = -static-libgcc -Wl,--gc-sections \
	$(if $(findstring -fsanitize,$(CC) $(CFLAGS) $(LDFLAGS) $(SANITIZER_CFLAGS)),,$(STATIC_LDFLAGS))
