// flags: --bwd main
#include "../../samples/material/material.hlsl"
