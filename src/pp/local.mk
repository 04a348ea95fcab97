libcore_a_SOURCES += \
	src/pp/condition.c \
	src/pp/conditional.c \
	src/pp/define.c \
	src/pp/edit.h \
	src/pp/expand.c \
	src/pp/include.c \
	src/pp/lex.c \
	src/pp/lex.h \
	src/pp/preprocess.c \
	src/pp/preprocess.h \
	src/pp/print.c \
	src/pp/respell.c \
	src/pp/respell.h \
	src/pp/state.h \
	src/pp/substitute.c \
	src/pp/token.h
