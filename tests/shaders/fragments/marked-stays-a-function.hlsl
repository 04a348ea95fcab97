// contains: float4 main_bwd(float2 uv, inout float2 d_uv, float4 d_result)
// lacks: earlydepthstencil
[Differentiable] float4 main(float2 uv : TEXCOORD) : SV_Target { return uv.xyxy * uv.x; }
