# Built on demand, so that dshade itself needs no Vulkan. Its users add host_cppflags and host_libs.
EXTRA_LIBRARIES += tests/host/libhost.a
CLEANFILES += tests/host/libhost.a
tests_host_libhost_a_SOURCES = tests/host/host.c tests/host/host.h tests/host/images.c \
	tests/host/instance.c tests/host/instance.h tests/host/optimizer.c tests/host/optimizer.h \
	tests/host/pipelines.c tests/host/state.h
tests_host_libhost_a_CPPFLAGS = $(AM_CPPFLAGS) $(VULKAN_CFLAGS)
tests_host_libhost_a_CFLAGS = $(plain_cflags)

host_cppflags = $(AM_CPPFLAGS) -I$(top_srcdir)/tests/host
host_libs = tests/host/libhost.a $(VULKAN_LIBS) -lm
