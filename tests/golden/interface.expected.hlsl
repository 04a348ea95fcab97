// flags: --bwd covered

struct Disc
{
    float radius;
};

float Disc_area(Disc self)
{
    return 3.0 * self.radius * self.radius;
}

// Backward derivative of Disc_area (interface.hlsl:3).
void Disc_area_bwd(Disc self, inout Disc d_self, float d_result)
{
    // return 3.0 * radius * radius;
    d_self.radius += 2.0 * d_result * (3.0 * self.radius);
}

struct Strip
{
    float width;
};

float Strip_area(Strip self)
{
    return 2.0 * self.width;
}

struct IShape
{
    uint kind;
    float slot_0;
};

float IShape_area(IShape self)
{
    if (self.kind == 0u) {
        Disc as_Disc = {self.slot_0};
        return Disc_area(as_Disc);
    }
    Strip as_Strip = {self.slot_0};
    return Strip_area(as_Strip);
}

// Backward derivative of Strip_area (interface.hlsl:4).
void Strip_area_bwd(Strip self, inout Strip d_self, float d_result)
{
    // return 2.0 * width;
    d_self.width += 2.0 * d_result;
}

struct IShape_Differential
{
    float slot_0;
};

// Backward derivative of IShape_area (interface.hlsl:2).
void IShape_area_bwd(IShape self, inout IShape_Differential d_self, float d_result)
{
    if (self.kind == 0u) {
        Disc as_Disc = {self.slot_0};
        Disc d_as_Disc = (Disc)0;
        Disc_area_bwd(as_Disc, d_as_Disc, d_result);
        d_self.slot_0 += d_as_Disc.radius;
        return;
    }
    Strip as_Strip = {self.slot_0};
    Strip d_as_Strip = (Strip)0;
    Strip_area_bwd(as_Strip, d_as_Strip, d_result);
    d_self.slot_0 += d_as_Strip.width;
}

float covered(IShape shape, float opacity)
{
    return opacity * IShape_area(shape);
}

// Backward derivative of covered (interface.hlsl:6).
float covered_bwd(IShape shape, inout IShape_Differential d_shape, float opacity, inout float d_opacity, float d_result)
{
    float IShape_area_shape = IShape_area(shape);
    float result = opacity * IShape_area_shape;

    // Backward sweep.
    // return opacity * shape.area();
    IShape_area_bwd(shape, d_shape, d_result * opacity);
    d_opacity += d_result * IShape_area_shape;
    return result;
}
