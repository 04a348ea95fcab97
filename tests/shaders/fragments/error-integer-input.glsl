#version 450
// flags: --stage frag --bwd main --wrt id
// exit: 1
// stderr: 'id' of 'main' carries no gradient
layout(location = 0) flat in int id;
layout(location = 0) out float y;
void main() { y = float(id); }
