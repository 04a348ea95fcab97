// flags: --bwd main
#include "../../samples/springs/tick.comp"
