AC_PREREQ([2.69])
AC_INIT([dshade], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/local.mk])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects serial-tests tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_CHECK_DECL([_WIN32], [system=windows], [AC_CHECK_DECL([__APPLE__], [system=macos], [system=elf])])
AM_CONDITIONAL([WINDOWS], [test $system = windows])
AM_CONDITIONAL([MACOS], [test $system = macos])
AC_PROG_CXX
AS_IF([test $system = macos], [AC_CHECK_TOOL([NM], [nm], [nm])], [AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])])
AS_IF([test $system = windows], [AC_CHECK_TOOL([WINDRES], [windres], [windres])])
AM_PROG_AR
AC_PROG_RANLIB
AC_SUBST([ARFLAGS], [cr])

AC_ARG_ENABLE([debug], AS_HELP_STRING([--enable-debug], [validate the IR after each pass]))
AC_ARG_ENABLE([sanitizers], AS_HELP_STRING([--enable-sanitizers], [build with AddressSanitizer and UBSan]))
AC_ARG_ENABLE([werror], AS_HELP_STRING([--enable-werror], [make compiler warnings errors]))
AS_IF([test "$enable_debug" = yes], [AC_DEFINE([DSHADE_DEBUG], [1], [Validate the IR after each pass.])])
AS_IF([test "$enable_sanitizers" = yes],
      [SANITIZER_CFLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AS_IF([test "$enable_werror" = yes], [WERROR_CFLAGS=-Werror])
AM_CONDITIONAL([SANITIZERS], [test "$enable_sanitizers" = yes])
AC_SUBST([SANITIZER_CFLAGS])
AC_SUBST([WERROR_CFLAGS])

PKG_CHECK_MODULES([SPIRV_HEADERS], [SPIRV-Headers], [],
                  [AC_MSG_ERROR([SPIR-V's headers are missing (Debian: spirv-headers)])])
dnl It has no file for pkg-config, and may lie beside those.
saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $SPIRV_HEADERS_CFLAGS"
AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash.h is missing (Debian: uthash-dev)])])
CPPFLAGS=$saved_CPPFLAGS

AC_ARG_WITH([glslang], AS_HELP_STRING([--without-glslang], [write SPIR-V only by the direct route]))
AC_ARG_WITH([spirv-tools],
            AS_HELP_STRING([--without-spirv-tools], [neither validate nor disassemble; implies --without-glslang]))
AS_IF([test "$with_spirv_tools" = no && test "$with_glslang" = yes], [AC_MSG_ERROR([glslang needs SPIRV-Tools])],
      [test "$with_spirv_tools" = no], [with_glslang=no],
      [test "$with_glslang" = no], [tools=SPIRV-Tools],
      [tools="spirv SPIRV-Tools"])
AS_IF([test "$with_spirv_tools" != no], [
    PKG_CHECK_MODULES([TOOLS], [$tools], [], [AC_MSG_ERROR(m4_normalize([glslang or SPIRV-Tools is missing
        (Debian: glslang-dev spirv-tools); --without-glslang or --without-spirv-tools builds without them]))])])
AS_IF([test "$with_glslang" != no], [TOOLS_LIBS="-lglslang-default-resource-limits $TOOLS_LIBS"])
AM_CONDITIONAL([WITH_GLSLANG], [test "$with_glslang" != no])
AM_CONDITIONAL([WITH_SPIRV_TOOLS], [test "$with_spirv_tools" != no])

AC_ARG_ENABLE([static], AS_HELP_STRING([--disable-static], [link the C library dynamically]))
AS_IF([test "$enable_static" != no && test $system = elf], [
    saved_LDFLAGS=$LDFLAGS
    static="-static-pie -Wl,-z,pack-relative-relocs"
    LDFLAGS="$LDFLAGS $static"
    AC_MSG_CHECKING([whether dshade can be linked statically])
    AC_RUN_IFELSE([AC_LANG_PROGRAM()], [STATIC_LDFLAGS=$static; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])],
                  [AC_MSG_RESULT([not when cross compiling])])
    LDFLAGS=$saved_LDFLAGS])
AC_SUBST([STATIC_LDFLAGS])

dnl The compiler builds without these. Only the tests link to Vulkan's loader.
PKG_CHECK_MODULES([VULKAN], [vulkan], [], [AC_MSG_WARN([libdshade-run needs Vulkan (Debian: libvulkan-dev)])])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11], [], [AC_MSG_WARN([libdshade-run needs Jansson (Debian: libjansson-dev)])])
AS_IF([test $system != windows], [AC_CHECK_FUNC([dlopen], [], [DL_LIBS=-ldl])])
AC_SUBST([DL_LIBS])
AM_CONDITIONAL([BUILD_HOST], [test -n "$VULKAN_LIBS" && test -n "$JANSSON_LIBS"])

dnl Only the tests need these, so dshade itself builds without them.
PKG_CHECK_MODULES([CHECK], [check], [], [AC_MSG_WARN([make check needs Check (Debian: check)])])
PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.70], [], [AC_MSG_WARN([make check needs GLib (Debian: libglib2.0-dev)])])

PKG_CHECK_MODULES([PNG], [libpng], [], [AC_MSG_WARN([--fit and the samples need libpng (Debian: libpng-dev)])])
AM_CONDITIONAL([BUILD_SAMPLES], [test -n "$VULKAN_LIBS" && test -n "$JANSSON_LIBS" && test -n "$PNG_LIBS"])

dnl Last, since the tests above link with LIBS.
AS_IF([test "$enable_sanitizers" = yes], [LIBS="$LIBS tests/leaks.o"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
