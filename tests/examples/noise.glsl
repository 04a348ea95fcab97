float noise(vec2 p) { return sin(p.x) * cos(p.y); }
float noise(vec3 p) { return noise(p.xy) * sin(p.z); }
