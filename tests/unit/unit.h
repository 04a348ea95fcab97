// What each file of unit tests provides to main.c.
#ifndef DSHADE_TESTS_UNIT_H
#define DSHADE_TESTS_UNIT_H

#include <check.h>

Suite *unit_suite(void);

#endif
