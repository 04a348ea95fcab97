libdshade_a_SOURCES += \
	src/driver/conform.c \
	src/driver/glslang.c \
	src/driver/macros.c \
	src/driver/routes.h \
	src/driver/spirv.c \
	src/driver/spirv.h \
	src/driver/stand_ins.c

# Every run would pay to load shared libraries, though text output needs none of them. Sanitizers cannot be static.
spirv_libs = -lglslang-default-resource-limits $(SPIRV_LIBS) -l:libstdc++.a
dshade_LDFLAGS = -static-libgcc -Wl,--gc-sections \
	$(if $(findstring -fsanitize,$(CC) $(CFLAGS) $(LDFLAGS) $(SANITIZER_CFLAGS)),,$(STATIC_LDFLAGS))
