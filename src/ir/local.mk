libdshade_a_SOURCES +=
