// Each field has a function of its own for the gradients of helper lanes, and these take the same types.
// flags: --stage frag --bwd main
// stderr: the twin of 'k'
// compiles: frag
// needs: dxc
struct Gains { float a, b; };
ConstantBuffer<Gains> k;
float4 main(float4 p : SV_Position) : SV_Target { return ddx(sin(k.a * p.x) * k.b); }
