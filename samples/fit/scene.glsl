// A ray-marched ball with its shadow, under a flat sun and a flat kite.
const vec3 SUN = vec3(-0.12, 0.3, 0.07); // place and radius
const vec4 KITE = vec4(0.2, 0.17, 0.13, 0.07); // place and half sizes
const vec3 BALL = vec3(0.55, 0.6, 0.3); // place and radius
const vec3 BALL_COLOUR = vec3(0.6, 0.4, 0.3);

const vec3 LIGHT = normalize(vec3(-0.5, 0.8, -0.4));

float to_ball(vec3 point)
{
    return distance(point, vec3(BALL.xy, 0.0)) - BALL.z;
}

// How far the ray goes to the ball, or -1 where it misses.
float march(vec3 origin, vec3 ray)
{
    float reach = 0.0;
    for (int i = 0; i < 48 && reach < 8.0; i++) {
        float gap = to_ball(origin + reach * ray);
        if (gap < 0.001)
            return reach;
        reach += gap;
    }
    return -1.0;
}

vec3 sky(vec2 uv)
{
    vec2 from_kite = abs(uv - KITE.xy) / KITE.zw;
    if (from_kite.x + from_kite.y < 1.0)
        return vec3(0.1, 0.2, 0.55);
    if (distance(uv, SUN.xy) < SUN.z)
        return vec3(1.0, 0.9, 0.3);
    return mix(vec3(0.75, 0.85, 0.95), vec3(0.3, 0.55, 0.9), 2.0 * uv.y);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord)
{
    vec2 uv = (fragCoord - 0.5 * iResolution.xy) / iResolution.y;
    vec3 eye = vec3(0.0, 1.2, -4.0), ray = normalize(vec3(uv.x, uv.y + 0.05, 1.3));
    vec3 colour = sky(uv);
    float reach = march(eye, ray);
    if (reach > 0.0) {
        vec3 normal = normalize(eye + reach * ray - vec3(BALL.xy, 0.0));
        colour = BALL_COLOUR * (0.3 + 0.7 * max(dot(normal, LIGHT), 0.0));
    } else if (ray.y < 0.0) {
        bool is_lit = march(eye - ray * eye.y / ray.y, LIGHT) < 0.0;
        colour = vec3(0.35, 0.65, 0.3) * (is_lit ? 1.0 : 0.55);
    }
    fragColor = vec4(colour, 1.0);
}
