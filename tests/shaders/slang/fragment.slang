// compiles: frag
// needs: dxc
// contains: [shader("pixel")]
[shader("fragment")]
float4 main(float2 uv : TEXCOORD0) : SV_Target { return float4(uv.x); }
