libcore_a_SOURCES += \
	src/rewrite/declarations.c \
	src/rewrite/declarations.h \
	src/rewrite/edits.c \
	src/rewrite/fragments.c \
	src/rewrite/fragments.h \
	src/rewrite/guard.c \
	src/rewrite/in_macro.c \
	src/rewrite/place.c \
	src/rewrite/splice.c \
	src/rewrite/splice.h \
	src/rewrite/state.h \
	src/rewrite/twins.c \
	src/rewrite/twins.h \
	src/rewrite/vocabulary.c \
	src/rewrite/write.c
