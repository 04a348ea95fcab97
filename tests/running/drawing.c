// Fragment shaders, over the whole frame and over meshes.
#include "support.h"

START_TEST(the_whole_frame_has_row_0_on_top)
{
    dshade_kernel *kernel = kernel_of(
        "a.frag",
        GLSL("layout(location = 0) in vec2 uv; layout(location = 1) flat in int id;\n"
             "layout(location = 2) in Block { float a; mat2 turn; } block; layout(location = 0, component = 2) in "
             "float last;\n"
             "layout(location = 0) out vec4 colour; layout(location = 2) out ivec2 marks;\n"
             "void main() { colour = vec4(gl_FragCoord.xy, uv); marks = ivec2(id, block.turn[1][0] * last * 10.01); }"),
        "");
    dshade_array *colour = zeros(SHAPE(2, 1, 4)), *marks = zeros(SHAPE(2, 1, 2));
    BIND(kernel, "colour", colour, "marks", marks);
    SET(kernel, "id", -7);
    SET(kernel, "block", 1, 2, 3, 4, 5);
    OK(dshade_draw(kernel));
    HOLDS(colour, 0.5, 0.5, 0.5, 0.25, 0.5, 1.5, 0.5, 0.75);
    HOLDS(marks, -7, 15, -7, 15);
    BIND(kernel, "marks", zeros(SHAPE(3, 1, 2)));
    FAILS(dshade_draw(kernel), WRONG_SHAPE, "in a frame of 2 rows and 1 columns");
    FAILS(dshade_dispatch(kernel, 1, 1, 1), WRONG_CALL, "takes no groups");
}

START_TEST(a_mesh_is_drawn_against_depth)
{
    dshade_kernel *kernel = kernel_of("a.hlsl",
                                      "struct Pixel { float4 place : SV_Position; float shade : SHADE; }; float gain;\n"
                                      "float2 main(Pixel pixel, bool is_front : SV_IsFrontFace) : SV_Target { return "
                                      "float2(gain * pixel.shade, is_front); }",
                                      "");
    dshade_array *colour = counting(SHAPE(1, 4, 2)),
                 *depth = kept(dshade_array_create(device, DSHADE_FLOAT32, SHAPE(1, 4), (float[]){1, 0.25F, 1, 1}));
    const float corners[] = {-1, -1, 0.5F, 0.5F, -1, 0.5F, 0.5F, 1, 0.5F, -1, 1, 0.5F};
    BIND(kernel, "SV_Target", colour, "@depth", depth, "@positions",
         kept(dshade_array_create(device, DSHADE_FLOAT32, SHAPE(4, 3), corners)));
    SET(kernel, "gain", 10);
    FAILS(dshade_draw(kernel), UNBOUND, "nothing is bound to 'shade'");
    BIND(kernel, "SHADE", array_of(NUMBERS(0, 3, 3, 0)));
    FAILS(dshade_draw(kernel), WRONG_SHAPE, "4 vertices are no triangles");
    BIND(kernel, "@indices", array_of(NUMBERS(0, 1, 2, 0, 2, 3)));
    OK(dshade_draw(kernel));
    HOLDS(colour, 5, 1, 3, 4, 25, 1, 7, 8);
    HOLDS(depth, 0.5, 0.25, 0.5, 1);
}

START_TEST(one_pass_reads_what_another_drew)
{
    if (_i)
        reopen_without("VK_EXT_load_store_op_none");
    dshade_kernel *first = kernel_of(
        "a.frag", GLSL("layout(location = 0) out vec3 y; void main() { y = vec3(gl_FragCoord.x, 2, 3); }"), "");
    dshade_kernel *second =
        kernel_of("b.frag",
                  GLSL("layout(input_attachment_index = 1, binding = 0) uniform subpassInput under;\n"
                       "layout(binding = 1) uniform sampler2D t; layout(location = 0) out float y;\n"
                       "void main() { y = subpassLoad(under).x + texture(t, vec2(0.5)).x * 10; }"),
                  "");
    dshade_array *between = zeros(SHAPE(1, 2, 3)), *y = zeros(SHAPE(1, 2));
    BIND(first, "y", between);
    BIND(second, "under", between, "t", between, "y", y);
    OK(dshade_draw(first));
    if (_i) {
        FAILS(dshade_draw(second), UNSUPPORTED, "copy it");
        return;
    }
    OK(dshade_draw(second));
    HOLDS(y, 10.5, 11.5);
    BIND(second, "y", between);
    FAILS(dshade_draw(second), WRONG_CALL, "is bound to");
}

TCase *drawing_tests(void)
{
    TCase *tests = create_case("drawing");
    tcase_add_test(tests, the_whole_frame_has_row_0_on_top);
    tcase_add_test(tests, a_mesh_is_drawn_against_depth);
    tcase_add_loop_test(tests, one_pass_reads_what_another_drew, 0, 2);
    return tests;
}
