dshade_SOURCES += \
	src/cli/files.c \
	src/cli/files.h \
	src/cli/main.c
