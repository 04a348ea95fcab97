// Arrays of structs that hold arrays, integers and booleans, updated through run-time indices.
// also: glsl
struct Joint { float2 offset; int parent; float weights[2]; };
struct Rig { Joint joints[3]; bool mirrored; float scale; };

void pull(inout Rig rig, int index)
{
    Joint parent = rig.joints[rig.joints[index].parent];
    rig.joints[index].offset += parent.offset * parent.weights[index % 2] * rig.scale;
    if (rig.mirrored)
        rig.joints[index].offset = rig.joints[index].offset.yx;
    rig.joints[index].weights[1] *= parent.offset.x;
}

float4 f(float4 a, float4 b)
{
    Rig rig;
    rig.mirrored = b.w > 0.5;
    rig.scale = a.w;
    for (int i = 0; i < 3; i++) {
        rig.joints[i].offset = float2(a[i], b[i]);
        rig.joints[i].parent = int(3.0 * b[i]);
        rig.joints[i].weights[0] = a[i] * b.w;
        rig.joints[i].weights[1] = 0.5;
    }
    for (int k = 0; k < 5; k++)
        pull(rig, k % 3);
    return float4(rig.joints[0].offset * rig.joints[1].weights[1], rig.joints[1].offset + rig.joints[2].offset);
}
