libcore_a_SOURCES += \
	src/opt/exits.c \
	src/opt/exits.h \
	src/opt/hoist.c \
	src/opt/hoist.h \
	src/opt/simplify.c \
	src/opt/simplify.h \
	src/opt/unread_parts.c \
	src/opt/unread_parts.h
