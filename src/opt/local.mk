libdshade_a_SOURCES += \
	src/opt/live.c \
	src/opt/live.h \
	src/opt/range.c \
	src/opt/range.h \
	src/opt/simplify.c \
	src/opt/simplify.h
