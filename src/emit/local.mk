# The splicer.
libdshade_a_SOURCES += \
	src/emit/splice.c \
	src/emit/splice.h \
	src/emit/splice/edits.c \
	src/emit/splice/guard.c \
	src/emit/splice/in_macro.c \
	src/emit/splice/place.c \
	src/emit/splice/state.h \
	src/emit/splice/vocabulary.c \
	src/emit/splice/write.c

libdshade_a_SOURCES +=
