// flags: --fwd main --wrt TEXCOORD1,uv
// stderr: the twin of 'pixel.uv'
struct Pixel { float2 uv : TEXCOORD0; float band : TEXCOORD1; };
float4 main(Pixel pixel) : SV_Target { return pixel.uv.xyxy * floor(pixel.band); } // <- warning: 'pixel.band'
