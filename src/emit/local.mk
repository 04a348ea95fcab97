libdshade_a_SOURCES += \
	src/emit/assignment.c \
	src/emit/assignment.h \
	src/emit/constants.c \
	src/emit/emit.c \
	src/emit/emit.h \
	src/emit/emitter.h \
	src/emit/expression.c \
	src/emit/inlining.c \
	src/emit/layout.c \
	src/emit/layout.h \
	src/emit/legalize.c \
	src/emit/names.c \
	src/emit/printer.h \
	src/emit/reorder.c \
	src/emit/scope.c \
	src/emit/scope.h \
	src/emit/splice.c \
	src/emit/splice.h \
	src/emit/splice/edits.c \
	src/emit/splice/guard.c \
	src/emit/splice/in_macro.c \
	src/emit/splice/place.c \
	src/emit/splice/state.h \
	src/emit/splice/vocabulary.c \
	src/emit/splice/write.c \
	src/emit/statement.c \
	src/emit/variables.c
