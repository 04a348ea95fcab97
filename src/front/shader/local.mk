libdshade_a_SOURCES += \
	src/front/shader.h \
	src/front/shader/attributes.c \
	src/front/shader/bindings.c \
	src/front/shader/entry.c \
	src/front/shader/initializers.c \
	src/front/shader/matrix_order.c \
	src/front/shader/pitfalls.c \
	src/front/shader/qualifiers.c \
	src/front/shader/qualifiers.h
