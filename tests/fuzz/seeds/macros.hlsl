#pragma once
#include "a.h"
#define NAME <a.h>
#include NAME
#define GLUE(a, b) a##b
#define TEXT(x) #x
#define CALL(f, ...) f(__VA_ARGS__)
#define WIDE \
    GLUE(float, 2)
#if defined(H) && (1 << 3) / 2 % 3 >= -1 ? ~0u : !__has_include("b.h")
WIDE f(float x) { return CALL(WIDE, h(x), __LINE__); }
#elif __HLSL_VERSION == 2018 || 'a' != 0x61
#error TEXT(__FILE__)
#else
#undef GLUE
#endif
#line 7 "other.hlsl"
#warning /* the end */ // of it
