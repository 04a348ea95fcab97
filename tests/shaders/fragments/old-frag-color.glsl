#version 330 compatibility
// The version stays, and gl_FragColor shows the stage.
// flags: --bwd main --sampler *=bilinear,clamp
// contains: #version 330 compatibility
// contains: image2D d_FragColor;
// contains: image2D d_FragDepth;
// contains: sampler2D depth_left;
// lacks: early_fragment_tests
// stderr: the twin of 'gl_FragColor'
uniform sampler2D picture;
varying vec2 uv;
void main() { gl_FragColor = texture(picture, uv); gl_FragDepth = gl_FragColor.a; }
