libcore_a_SOURCES += \
	src/edges/edges.c \
	src/edges/edges.h \
	src/edges/neighbours.c \
	src/edges/probe.c \
	src/edges/search.c \
	src/edges/state.h \
	src/edges/watch.c \
	src/edges/writing.c
