libdshade_a_SOURCES += \
	src/ir/build.h \
	src/ir/ir.h \
	src/ir/ops.c \
	src/ir/ops.h \
	src/ir/type.c \
	src/ir/type.h
