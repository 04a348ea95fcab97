# PNG files and plots, for dshade-fit and the samples.
picture_cppflags = $(run_cppflags) -I$(top_srcdir)/runtime/picture $(PNG_CFLAGS)

EXTRA_LIBRARIES += libpicture.a
CLEANFILES += libpicture.a
libpicture_a_CPPFLAGS = $(picture_cppflags)
libpicture_a_SOURCES = \
	runtime/picture/picture.c \
	runtime/picture/picture.h \
	runtime/picture/sheet.c \
	runtime/picture/sheet.h
