# `make fuzz` builds the front end again with clang, ASan, UBSan and libFuzzer, and runs it for FUZZ_SECONDS.
FUZZ_CC = clang
FUZZ_SECONDS = 1800

fuzz_flags = -std=c11 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
fuzz_sources = tests/fuzz/front.c $(filter src/base/%.c src/pp/%.c src/front/%.c src/ir/%.c src/analysis/%.c,$(libcore_a_SOURCES))
fuzz_objects = $(fuzz_sources:.c=.fuzz.o)

EXTRA_DIST += tests/fuzz/front.c tests/fuzz/run tests/fuzz/seeds
CLEANFILES += tests/fuzz/front $(fuzz_objects) $(fuzz_objects:.o=.d)

%.fuzz.o: %.c
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(FUZZ_CC) $(AM_CPPFLAGS) $(fuzz_flags) -MMD -MP -c $< -o $@

tests/fuzz/front: $(fuzz_objects)
	$(AM_V_CCLD)$(FUZZ_CC) $(fuzz_flags) $(fuzz_objects) -lm -o $@

-include $(fuzz_objects:.o=.d)

.PHONY: fuzz
fuzz:
	@$(srcdir)/tools/install-packages clang libclang-rt-dev
	@$(MAKE) --no-print-directory tests/fuzz/front
	@$(srcdir)/tests/fuzz/run tests/fuzz/front -max_total_time=$(FUZZ_SECONDS)
