# One program for each tests/unit/NAME.c, which defines unit_suite(). To add one, add a line:
#     unit_tests += tests/unit/NAME.test
unit_tests =
unit_tests += tests/unit/interpret.test
unit_tests += tests/unit/operations.test
unit_tests += tests/unit/built_ins.test
unit_tests += tests/unit/calls.test
unit_tests += tests/unit/memory.test
unit_tests += tests/unit/extremes.test
unit_tests += tests/unit/front_errors.test
unit_tests += tests/unit/interface_errors.test
unit_tests += tests/unit/lowering.test
unit_tests += tests/unit/preprocess.test
unit_tests += tests/unit/splice.test

check_PROGRAMS += $(unit_tests)
TESTS = $(unit_tests)

check_LIBRARIES += tests/unit/libmain.a
tests_unit_libmain_a_SOURCES = tests/unit/functions.h tests/unit/main.c tests/unit/modules.h tests/unit/sources.h tests/unit/unit.h
AM_CPPFLAGS += $(CHECK_CFLAGS)
LDADD = tests/unit/libmain.a libcore.a $(CHECK_LIBS) -lm
