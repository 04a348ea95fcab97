# The samples, which `make` builds where it builds libdshade-run and configure found libpng.
# They compile their shaders as they start, for the device that they find.
sample_cppflags = $(picture_cppflags) -I$(top_srcdir)/samples/common -DSAMPLES_FOLDER='"$(abs_top_srcdir)/samples"'
sample_libs = $(manifest) samples/common/libsample.a libpicture.a $(run_soname) $(soname) $(PNG_LIBS) -lm
sample_ldflags = $(call beside_ldflags,/../..)

EXTRA_LIBRARIES += samples/common/libsample.a
CLEANFILES += samples/common/libsample.a
samples_common_libsample_a_CPPFLAGS = $(sample_cppflags)
samples_common_libsample_a_SOURCES = \
	samples/common/fit.c samples/common/fit.h \
	samples/common/sample.c samples/common/sample.h

samples_material_material_SOURCES = samples/material/material.c samples/material/shape.h
samples_material_material_CPPFLAGS = $(sample_cppflags)
samples_material_material_LDADD = $(sample_libs)
samples_material_material_LDFLAGS = $(sample_ldflags)
samples_network_network_SOURCES = samples/network/network.c samples/network/shape.h
samples_network_network_CPPFLAGS = $(sample_cppflags)
samples_network_network_LDADD = $(sample_libs)
samples_network_network_LDFLAGS = $(sample_ldflags)
samples_relight_relight_SOURCES = samples/relight/relight.c samples/relight/ring.c samples/relight/ring.h
samples_relight_relight_CPPFLAGS = $(sample_cppflags)
samples_relight_relight_LDADD = $(sample_libs)
samples_relight_relight_LDFLAGS = $(sample_ldflags)
samples_splats_splats_SOURCES = samples/splats/splats.c samples/splats/shape.h
samples_splats_splats_CPPFLAGS = $(sample_cppflags)
samples_splats_splats_LDADD = $(sample_libs)
samples_splats_splats_LDFLAGS = $(sample_ldflags)
samples_springs_springs_SOURCES = samples/springs/springs.c samples/springs/shape.h
samples_springs_springs_CPPFLAGS = $(sample_cppflags)
samples_springs_springs_LDADD = $(sample_libs)
samples_springs_springs_LDFLAGS = $(sample_ldflags)

EXTRA_DIST += samples/common/adam.comp samples/common/fit.hlsli samples/material/material.hlsl \
	samples/network/arrays.comp samples/network/coopvec.comp samples/network/kernel.glsl samples/splats/splats.hlsl \
	samples/relight/compare.comp samples/relight/forward.frag samples/relight/map.comp \
	samples/springs/miss.comp samples/springs/state.glsl samples/springs/tick.comp

if BUILD_SAMPLES
noinst_PROGRAMS = samples/material/material samples/network/network samples/relight/relight \
	samples/splats/splats samples/springs/springs
endif
