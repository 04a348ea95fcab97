libcore_a_SOURCES += \
	src/check/check.c \
	src/check/check.h \
	src/check/compare.c \
	src/check/compare.h \
	src/check/jumps.c \
	src/check/jumps.h \
	src/check/means.c \
	src/check/means.h \
	src/check/points.c \
	src/check/points.h \
	src/check/subject.c \
	src/check/subject.h
