libdshade_a_SOURCES += \
	src/ir/interpret.h \
	src/ir/interpret/built_ins.c \
	src/ir/interpret/cells.c \
	src/ir/interpret/compute.c \
	src/ir/interpret/memory.c \
	src/ir/interpret/run.c \
	src/ir/interpret/state.h
