dshade_SOURCES +=
