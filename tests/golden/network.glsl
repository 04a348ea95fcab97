// flags: --bwd main -DDSHADE_SMALL_CODE
#include "../../samples/network/arrays.comp"
