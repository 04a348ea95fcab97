check_PROGRAMS += tests/spirv/picture
tests_spirv_picture_CPPFLAGS = $(host_cppflags) $(VULKAN_CFLAGS) $(GLIB_CFLAGS)
tests_spirv_picture_LDADD = $(host_libs) $(GLIB_LIBS)

EXTRA_DIST += tests/spirv/harness.py tests/spirv/run tests/spirv/test_attributes.py tests/spirv/test_layouts.py \
	tests/spirv/test_macros.py tests/spirv/test_report.py \
	tests/spirv/test_modules.py tests/spirv/test_other_gpus.py tests/spirv/test_pictures.py
