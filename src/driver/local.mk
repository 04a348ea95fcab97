libcore_a_SOURCES += \
	src/driver/options.c \
	src/driver/options.h \
	src/driver/spirv/compiler_macros.c \
	src/driver/spirv/dxc_layouts.c \
	src/driver/spirv/extension_stand_ins.c \
	src/driver/spirv/glslang_route.c \
	src/driver/spirv/output.c \
	src/driver/spirv/output.h \
	src/driver/spirv/routes.h

# Every run would pay to load shared libraries, though text output needs none of them. Sanitizers cannot be static.
spirv_libs = -lglslang-default-resource-limits $(SPIRV_LIBS) -l:libstdc++.a
dshade_LDFLAGS = -static-libgcc -Wl,--gc-sections \
	$(if $(findstring -fsanitize,$(CC) $(CFLAGS) $(LDFLAGS) $(SANITIZER_CFLAGS)),,$(STATIC_LDFLAGS))
