// Another entry point that calls this one keeps what it did, and a helper that gives the same struct stays a function.
// flags: --bwd main --bwd pack
// compiles: frag
// needs: dxc
// contains: return main_plain(uv, spare).colour;
// contains: Targets pack_bwd(
// stderr: the twin of 'result.colour'
struct Targets { float4 colour : SV_Target0; };
float gain;
Targets pack(float2 lanes) { Targets all = {lanes.xyxy}; return all; }
Targets main(float2 uv : TEXCOORD, out float2 more[2] : SV_Target1) { more[0] = uv; more[1] = gain; return pack(gain * uv); }
float4 other(float2 uv : TEXCOORD) : SV_Target { float2 spare[2]; return main(uv, spare).colour; }
