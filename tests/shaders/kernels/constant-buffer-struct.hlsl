// --wrt on a kernel that nobody has edited. An unmarked matrix is held by columns.
// groups: 1
// input: uniforms count=20
// needs: dxc
// flags: -Zpc --wrt camera,y
// twins: 3 4
// stderr: the twin of 'camera' is 'd_camera', at binding 3
struct Camera { float4x4 view; float4 offset; };
[[vk::binding(0)]] ConstantBuffer<Camera> camera;
[[vk::binding(2)]] RWStructuredBuffer<float4> y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = sin(mul(camera.view, camera.offset + float4(0.01 * id.x, 0.0, -0.02 * id.x, 0.1)));
}
