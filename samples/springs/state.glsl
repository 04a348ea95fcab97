// The whole history: the masses after tick t + 1 lie beside those after tick t.
#include "shape.h"

struct Mass {
    vec2 place, velocity;
};

[WriteOnce] layout(binding = 7) buffer History { Mass history[]; };
[DerivativeOf(history)] layout(binding = 8) buffer HistoryGradients { Mass d_history[]; };
