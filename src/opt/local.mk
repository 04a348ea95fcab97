libcore_a_SOURCES += \
	src/opt/simplify.c \
	src/opt/simplify.h
