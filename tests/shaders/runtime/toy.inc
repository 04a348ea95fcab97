// As it would be typed into Shadertoy.
void mainImage(out vec4 fragColor, in vec2 fragCoord)
{
    vec2 uv = (fragCoord - iMouse.xy) / iResolution.y;
    float ring = sin(20. * length(uv) - iTime) + float(iFrame) * iTimeDelta + iDate.w * iChannelTime[1];
    fragColor = ring * texelFetch(iChannel3, ivec2(iChannelResolution[3].xy) / 2, 0);
#ifndef GL_ES
    fragColor += texture(iChannel0, uv);
#endif
}
