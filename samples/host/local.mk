# Built on demand, so that dshade itself needs no Vulkan. Its users add host_cppflags and host_libs.
EXTRA_LIBRARIES += samples/host/libhost.a
CLEANFILES += samples/host/libhost.a
samples_host_libhost_a_SOURCES = samples/host/host.c samples/host/host.h samples/host/images.c \
	samples/host/instance.c samples/host/instance.h samples/host/pipelines.c samples/host/state.h
samples_host_libhost_a_CPPFLAGS = $(AM_CPPFLAGS) $(VULKAN_CFLAGS)

host_cppflags = $(AM_CPPFLAGS) -I$(top_srcdir)/samples/host
host_libs = samples/host/libhost.a $(VULKAN_LIBS) -lm
