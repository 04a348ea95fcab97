# dshade-fit, which dshade runs for --fit.
dshade_fit_CPPFLAGS = $(picture_cppflags) -I$(top_srcdir)/runtime/helper
dshade_fit_LDADD = $(manifest) libpicture.a libhost.a libdshade.a $(PNG_LIBS) $(run_libs) $(library_libs)
dshade_fit_LDFLAGS = $(trimming_ldflags) $(beside_ldflags)
dshade_fit_SOURCES = \
	runtime/fit/loss.c \
	runtime/fit/loss.h \
	runtime/fit/main.c \
	runtime/fit/order.h \
	runtime/fit/painter.c \
	runtime/fit/painter.h \
	runtime/fit/search.c \
	runtime/fit/search.h \
	runtime/fit/terminal.c \
	$(helper_sources)

EXTRA_DIST += bench/fit.py samples/fit

.PHONY: bench-fit
bench-fit: dshade$(EXEEXT) dshade-fit$(EXEEXT)
	@eval "$$($(srcdir)/tests/toolchain)" && $(srcdir)/bench/fit.py ./dshade$(EXEEXT)

if BUILD_SAMPLES
bin_PROGRAMS += dshade-fit
endif
