// flags: --bwd main
#include "../../samples/splats/splats.hlsl"
