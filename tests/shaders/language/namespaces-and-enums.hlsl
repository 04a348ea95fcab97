// The derivatives of namesakes in two namespaces stay apart.
// needs: dxc
namespace soft {
static const float GAIN = 0.5;
float curve(float x) { return GAIN * x * x; }
}

namespace hard {
enum class Edge : uint { Inner = 1, Outer };
struct Step { float height; Edge edge; };
float curve(Step s) { return s.edge == Edge::Outer ? soft::curve(s.height) * s.height : s.height; }
}

float4 f(float4 a, float4 b)
{
    hard::Step s;
    s.height = a.x * b.x;
    s.edge = (hard::Edge)(a.y > 0.5 ? 2u : 1u);
    switch (s.edge) {
    case hard::Edge::Inner: s.height *= b.y; break;
    default: break;
    }
    return float4(soft::curve(a.z), hard::curve(s), b.zw);
}
