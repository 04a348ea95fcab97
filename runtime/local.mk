# The shader libraries. dshade has them built in; the installed copies are for reading.
runtimedir = $(pkgdatadir)
nobase_dist_runtime_DATA = \
	runtime/dshade/activations.h \
	runtime/dshade/adam.h \
	runtime/dshade/coopvec.h \
	runtime/dshade/coopvec_native.h \
	runtime/dshade/coopvec_portable.h \
	runtime/dshade/halves.h \
	runtime/dshade/layers.h \
	runtime/dshade/losses.h \
	runtime/dshade/optimizer.h \
	runtime/dshade/sgd.h \
	runtime/dshade/shadertoy.h \
	runtime/dshade/unrolling.h \
	runtime/glsl/dshade/atomics.h \
	runtime/glsl/dshade/language.h \
	runtime/hlsl/dshade/atomics.h \
	runtime/hlsl/dshade/language.h
