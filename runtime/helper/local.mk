# What dshade-vulkan and dshade-fit share.
helper_sources = runtime/helper/helper.c runtime/helper/helper.h runtime/helper/lifetime.h
if WINDOWS
helper_sources += runtime/helper/lifetime_windows.c
else
helper_sources += runtime/helper/lifetime_posix.c
endif
