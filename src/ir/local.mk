libdshade_a_SOURCES += \
	src/ir/build.c \
	src/ir/build.h \
	src/ir/clone.c \
	src/ir/clone.h \
	src/ir/constant.c \
	src/ir/counter.c \
	src/ir/dump.c \
	src/ir/dump.h \
	src/ir/evaluate.c \
	src/ir/evaluate.h \
	src/ir/fold.h \
	src/ir/fold_arithmetic.c \
	src/ir/fold_composite.c \
	src/ir/ir.c \
	src/ir/ir.h \
	src/ir/ops.c \
	src/ir/ops.h \
	src/ir/promote.c \
	src/ir/signature.c \
	src/ir/signature.h \
	src/ir/source_form.h \
	src/ir/structure.c \
	src/ir/type.c \
	src/ir/type.h \
	src/ir/validate.c \
	src/ir/validate.h
