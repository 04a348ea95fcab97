#include "shape.h"

struct Mass {
    vec2 place, velocity;
};

layout(binding = 0) readonly buffer Now { Mass now[]; };
