# The samples, which `make` builds where configure found Vulkan, libpng and glslang.
# Each shader NAME gives two kernels: NAME.forward.spv as it is written, and NAME.backward.spv as its derivative.
sample_shaders = \
	samples/common/adam.forward.spv \
	samples/material/material.forward.spv samples/material/material.backward.spv \
	samples/network/arrays.forward.spv samples/network/arrays.backward.spv \
	samples/network/coopvec.forward.spv samples/network/coopvec.backward.spv \
	samples/splats/splats.forward.spv samples/splats/splats.backward.spv \
	samples/springs/miss.forward.spv samples/springs/miss.backward.spv \
	samples/springs/tick.forward.spv samples/springs/tick.backward.spv

# dshade's text stays beside each kernel, to be read.
# With rolled layers, lavapipe compiles the network five times faster.
run_dshade = $(AM_V_GEN)$(MKDIR_P) $(@D) && ./dshade$(EXEEXT) -DDSHADE_SMALL_CODE $< -MF $(@:.spv=.d) -MT $@
# For a later Vulkan than 1.1, glslang 12 writes invalid buffers for HLSL.
run_glslang = $(AM_V_at)$(GLSLANG) --quiet -V --target-env vulkan1.1 --spirv-val -S comp -o $@

%.forward.spv: %.comp dshade$(EXEEXT)
	$(run_dshade) -o $*.forward.glsl
	$(run_glslang) $*.forward.glsl
%.backward.spv: %.comp dshade$(EXEEXT)
	$(run_dshade) --bwd main -o $*.backward.glsl
	$(run_glslang) $*.backward.glsl
%.forward.spv: %.hlsl dshade$(EXEEXT)
	$(run_dshade) -o $*.forward.hlsl
	$(run_glslang) -D -e main $*.forward.hlsl
%.backward.spv: %.hlsl dshade$(EXEEXT)
	$(run_dshade) --bwd main -o $*.backward.hlsl
	$(run_glslang) -D -e main $*.backward.hlsl

-include $(wildcard samples/*/*ward.d)
CLEANFILES += samples/*/*.forward.* samples/*/*.backward.*

sample_cppflags = $(host_cppflags) -I$(top_srcdir)/samples/common $(PNG_CFLAGS)
sample_libs = samples/common/libsample.a $(host_libs) $(PNG_LIBS)

EXTRA_LIBRARIES += samples/common/libsample.a
CLEANFILES += samples/common/libsample.a
samples_common_libsample_a_CPPFLAGS = $(sample_cppflags)
samples_common_libsample_a_SOURCES = \
	samples/common/fit.c samples/common/fit.h \
	samples/common/optimizer.c samples/common/optimizer.h \
	samples/common/picture.c samples/common/picture.h \
	samples/common/sample.c samples/common/sample.h \
	samples/common/sheet.c samples/common/sheet.h

samples_material_material_SOURCES = samples/material/material.c samples/material/shape.h
samples_material_material_CPPFLAGS = $(sample_cppflags)
samples_material_material_LDADD = $(sample_libs)
samples_network_network_SOURCES = samples/network/network.c samples/network/shape.h
samples_network_network_CPPFLAGS = $(sample_cppflags)
samples_network_network_LDADD = $(sample_libs)
samples_splats_splats_SOURCES = samples/splats/splats.c samples/splats/shape.h
samples_splats_splats_CPPFLAGS = $(sample_cppflags)
samples_splats_splats_LDADD = $(sample_libs)
samples_springs_springs_SOURCES = samples/springs/springs.c samples/springs/shape.h
samples_springs_springs_CPPFLAGS = $(sample_cppflags)
samples_springs_springs_LDADD = $(sample_libs)

EXTRA_DIST += samples/common/adam.comp samples/common/fit.hlsli samples/material/material.hlsl \
	samples/network/arrays.comp samples/network/coopvec.comp samples/network/kernel.glsl samples/splats/splats.hlsl \
	samples/springs/miss.comp samples/springs/state.glsl samples/springs/tick.comp

if BUILD_SAMPLES
noinst_PROGRAMS = samples/material/material samples/network/network samples/splats/splats samples/springs/springs
noinst_DATA = $(sample_shaders)
endif
