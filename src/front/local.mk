# The preprocessor.
libdshade_a_SOURCES += \
	src/front/lex.c \
	src/front/lex.h \
	src/front/pp/condition.c \
	src/front/pp/conditional.c \
	src/front/pp/define.c \
	src/front/pp/expand.c \
	src/front/pp/include.c \
	src/front/pp/print.c \
	src/front/pp/state.h \
	src/front/pp/substitute.c \
	src/front/preprocess.c \
	src/front/preprocess.h \
	src/front/token.h

libdshade_a_SOURCES +=
