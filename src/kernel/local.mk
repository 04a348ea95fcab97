libdshade_a_SOURCES += \
	src/kernel/accesses.c \
	src/kernel/accessors.c \
	src/kernel/addresses.c \
	src/kernel/built_ins.c \
	src/kernel/cells.c \
	src/kernel/exchange.c \
	src/kernel/expose.c \
	src/kernel/finish.c \
	src/kernel/group.c \
	src/kernel/kernel.h \
	src/kernel/inlining.c \
	src/kernel/invariants.c \
	src/kernel/lanes.c \
	src/kernel/own_stores.c \
	src/kernel/phases.c \
	src/kernel/places.c \
	src/kernel/quads.c \
	src/kernel/report.c \
	src/kernel/sampling.c \
	src/kernel/snapshots.c \
	src/kernel/state.h \
	src/kernel/sums.c \
	src/kernel/texels.c \
	src/kernel/validate.c \
	src/kernel/votes.c \
	src/kernel/waves.c \
	src/kernel/words.c
