dshade_SOURCES += \
	src/cli/files.c \
	src/cli/files.h \
	src/cli/main.c \
	src/cli/options.c \
	src/cli/options.h
