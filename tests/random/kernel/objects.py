"""HLSL's methods, operators, templates and interfaces."""

from expressions import Variable
from kernel.cooperation import Cooperation
from kernel.loads import stage
from tree import FLOAT

# Each has declarations, where `$0` and `$1` are formulas of the floats u and v, and statements that set RESULT,
# where `$0` to `$2` are floats and `$3` is an integer.
METHODS = (
    """struct Mean {
float u;
float weight;
void add(float v) {
u += 0.5 * $0;
weight += 1.0 + v * v;
}
float value() { return u / weight; }
static Mean of(float v) { Mean mean = { v, 1.0 }; return mean; }
};""",
    "Mean mean = Mean::of($0);\nfor (int pass = 0; pass < 1 + $3 % 3; pass++) mean.add($1);\nRESULT = mean.value();",
)
# The method reaches its own object by the global's name too.
GLOBAL_OBJECT = (
    """void decay(float v);
struct Filter {
float u;
float feed(float v) {
u = $0;
decay(v);
return u;
}
};
static Filter running;
void decay(float v) { running.u *= 0.7 + 0.2 * sin(v); }""",
    "running.u = $0;\nRESULT = running.feed($1);\nRESULT += 0.5 * running.u;",
)
OPERATORS = (
    """namespace waves {
struct Phase {
float u;
float shifted(float v) { return $0; }
};
struct Wave : Phase {
float v;
Wave operator*(Wave other) {
Wave product;
product.u = u * other.u - v * other.v;
product.v = $1;
return product;
}
};
}""",
    "waves::Wave wave;\nwave.u = $0;\nwave.v = $1;\nwaves::Wave square = wave * wave;\n"
    "RESULT = 0.4 * (square.shifted($2) + square.v);",
)
TEMPLATES = (
    """template<typename T> T soften(T t) { return t / (1.0 + t * t); }
template<> float soften<float>(float u) {
float v = 0.5;
return $0;
}
template<typename T, int N> struct Taps {
T taps[N];
T blend(float share) {
T mixed = taps[0];
for (int i = 1; i < N; i++) mixed = lerp(mixed, soften(taps[i]), share);
return mixed;
}
};""",
    "Taps<float2, 2> taps;\ntaps.taps[0] = float2($0, 0.3);\ntaps.taps[1] = float2(0.6, $1);\n"
    "RESULT = soften<float>(dot(taps.blend(0.4), float2(0.7, $2)));",
)
# No other compiler reads Slang's interfaces, so the reference has the same in plain HLSL.
INTERFACE = """#ifdef REFERENCE
struct Lobe { float u; float shade(float v) { return $0; } void fade(float v) { u *= v; } };
struct Rim { float v; float u; float shade(float w) { return w * $1; } void fade(float w) { v += w * u; } };
struct IShape {
uint kind;
Lobe lobe;
Rim rim;
float shade(float v) { if (kind == 0) return lobe.shade(v); return rim.shade(v); }
void fade(float v) { lobe.fade(v); rim.fade(v); }
};
template<typename I> I createDynamicObject(uint kind, float2 data) { I shape = { kind, data.x, data }; return shape; }
template<typename T> float twice(T shape, float v) { return shape.shade(0.5 * shape.shade(v)); }
#else
interface IShape { float shade(float v); [mutating] void fade(float v); }
struct Lobe : IShape { float u; float shade(float v) { return $0; } [mutating] void fade(float v) { u *= v; } }
struct Rim : IShape {
float v;
float u;
float shade(float w) { return w * $1; }
[mutating] void fade(float w) { v += w * u; }
}
float twice<T : IShape>(T shape, float v) { return shape.shade(0.5 * shape.shade(v)); }
#endif"""
DYNAMIC = "IShape shape = createDynamicObject<IShape>(uint($3 % 2), float2($0, $1));\n"
OBJECTS = {
    METHODS: 3,
    GLOBAL_OBJECT: 1,
    OPERATORS: 2,
    TEMPLATES: 3,
    (INTERFACE, DYNAMIC + "RESULT = shape.shade($2);"): 2,
    (INTERFACE, DYNAMIC + "shape.fade(0.4);\nRESULT = shape.shade($2);"): 1,
    (INTERFACE, "Rim rim = { $0, $1 };\nRESULT = twice(rim, $2);"): 1,
}


class Objects(Cooperation):
    def use_of_object(self):
        declarations, use = self.weighted(OBJECTS)
        self.needs_dxc = True
        with self.only(None, Variable("u", FLOAT), Variable("v", FLOAT)):
            formulas = [self.node(FLOAT, "(0.5 * u * cos(v) + 0.5 * $0)", self.tame(FLOAT, 1)) for _ in range(2)]
        self.define(declarations, *formulas)
        operands, result = [*(self.tame(FLOAT, 0) for _ in range(3)), self.integer(0)], self.name()
        self.variables.append(Variable(result, FLOAT))
        use = use.replace("RESULT", result)
        return stage(f"float {result};\n{{\n{use}\n}}", *operands)
