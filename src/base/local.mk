libcore_a_SOURCES += \
	src/base/arena.c \
	src/base/arena.h \
	src/base/context.c \
	src/base/context.h \
	src/base/diagnostic.c \
	src/base/diagnostic.h \
	src/base/dialect.h \
	src/base/disk.h \
	src/base/files.c \
	src/base/files.h \
	src/base/json.c \
	src/base/json.h \
	src/base/key.c \
	src/base/key.h \
	src/base/map.c \
	src/base/map.h \
	src/base/search.c \
	src/base/search.h \
	src/base/source.c \
	src/base/source.h \
	src/base/stage.c \
	src/base/stage.h \
	src/base/table.h \
	src/base/text.c \
	src/base/text.h
if WINDOWS
libcore_a_SOURCES += src/base/disk_windows.c
else
libcore_a_SOURCES += src/base/disk_posix.c
endif
