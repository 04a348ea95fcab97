libdshade_a_SOURCES += \
	src/spirv/assembly.c \
	src/spirv/assembly.h \
	src/spirv/atomics.c \
	src/spirv/bits.c \
	src/spirv/buffers.c \
	src/spirv/composites.c \
	src/spirv/conform.c \
	src/spirv/control.c \
	src/spirv/entry.c \
	src/spirv/functions.c \
	src/spirv/globals.c \
	src/spirv/glslang.c \
	src/spirv/handles.c \
	src/spirv/images.c \
	src/spirv/lanes.c \
	src/spirv/macros.c \
	src/spirv/operations.c \
	src/spirv/packing.c \
	src/spirv/places.c \
	src/spirv/resources.c \
	src/spirv/routes.h \
	src/spirv/spirv.c \
	src/spirv/spirv.h \
	src/spirv/stand_ins.c \
	src/spirv/types.c \
	src/spirv/writer.c \
	src/spirv/writer.h

# Every run would pay to load shared libraries, though text output needs none of them. Sanitizers cannot be static.
spirv_libs = -lglslang-default-resource-limits $(SPIRV_LIBS) -l:libstdc++.a
dshade_LDFLAGS = -static-libgcc -Wl,--gc-sections \
	$(if $(findstring -fsanitize,$(CC) $(CFLAGS) $(LDFLAGS) $(SANITIZER_CFLAGS)),,$(STATIC_LDFLAGS))
