libcore_a_SOURCES += \
	src/analysis/calls.c \
	src/analysis/calls.h \
	src/analysis/conditions.c \
	src/analysis/conditions.h \
	src/analysis/digits.c \
	src/analysis/digits.h \
	src/analysis/effects.c \
	src/analysis/effects.h \
	src/analysis/indices.c \
	src/analysis/indices.h \
	src/analysis/induction.c \
	src/analysis/induction.h \
	src/analysis/live.c \
	src/analysis/live.h \
	src/analysis/range.c \
	src/analysis/range.h \
	src/analysis/threads.c \
	src/analysis/threads.h \
	src/analysis/uniformity.c \
	src/analysis/uniformity.h
