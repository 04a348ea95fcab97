#version 450
#define OPTIMIZER_HALF
#include <dshade/adam.h>
