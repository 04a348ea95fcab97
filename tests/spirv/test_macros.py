"""The macros that a compiler defines: a module takes the compiler's branch, and source stops under another."""

import re

from harness import DSHADE, Case, needs_dxc

KERNEL = "RWStructuredBuffer<float> y;\n[numthreads(1, 1, 1)] void main() { y[0] = K; }\n"
PIXEL = "float main() : SV_Target { return K; }\n"
VERTEX = "float4 main() : SV_Position { return K; }\n"
GLSL_KERNEL = "layout(local_size_x = 1) in;\nlayout(binding = 0) buffer Y { float y; };\nvoid main() { y = K; }\n"
GLSL_PIXEL = "layout(location = 0) out highp float y;\nvoid main() { y = K; }\n"


def choosing(conditions):
    """Defines K as a number with a bit for each condition."""
    bits = [f"#if {test}\n#define B{i} {2 << i}\n#else\n#define B{i} 0\n#endif\n" for i, test in enumerate(conditions)]
    return "".join(bits) + f"#define K float(1000001 + {' + '.join(f'B{i}' for i in range(len(bits)))})\n"


class Modules(Case):
    def chosen(self, module):
        [number] = re.findall(r"OpConstant %\d+ (1\d{6})\n", module.text)
        return int(number) - 1000001

    @needs_dxc
    def test_as_dxc(self):
        stages = [f"__SHADER_TARGET_STAGE == __SHADER_STAGE_{name}" for name in ["COMPUTE", "PIXEL", "VERTEX"]]
        others = """defined(__hlsl_dx_compiler); __HLSL_VERSION == 2021; defined(__has_include);
            __SHADER_TARGET_MAJOR == 6 && __SHADER_TARGET_MINOR == 6; __DXC_VERSION_MAJOR == 1; defined(__cplusplus);
            __SHADER_TARGET_STAGE == 5; __SHADER_STAGE_MESH == 13; defined(VULKAN)"""
        head = choosing(stages + [test.strip() for test in others.split(";")])
        for body, profile in [(KERNEL, "cs_6_6"), (PIXEL, "ps_6_6"), (VERTEX, "vs_6_6")]:
            ours = self.dshade("a.hlsl", head + body)
            self.assertEqual(self.chosen(ours), self.chosen(self.dxc(head + body, profile=profile)), profile)

    def test_options_reach_the_macros(self):
        tests = ["defined(__HLSL_ENABLE_16_BIT)", "__SPIRV_MINOR_VERSION__ == 5", "__SHADER_TARGET_MINOR == 2"]
        head = choosing([*tests, "defined(__spirv__)"])
        for more, flags, wanted in [
            ("", [], 16),
            ("", ["-enable-16bit-types"], 18),
            ("float16_t unused();\n", [], 18),
            ("", ["--target-env=vulkan1.2", "-D__SHADER_TARGET_MINOR=2", "-U__spirv__"], 12),
        ]:
            self.assertEqual(self.chosen(self.dshade("a.hlsl", head + more + KERNEL, *flags)), wanted, flags)

    def test_a_file_that_is_two_stages_needs_the_option(self):
        text = f"{choosing(['1'])}#if __SHADER_TARGET_STAGE == __SHADER_STAGE_PIXEL\n{PIXEL}#else\n{VERTEX}#endif\n"
        self.assertRegex(self.refusal("a.hlsl", text), "(?s)__SHADER_TARGET_STAGE.*--stage")
        self.assertIn("OpEntryPoint Fragment", self.dshade("a.hlsl", text, "--stage", "frag").text)
        self.assertIn("OpEntryPoint Vertex", self.dshade("a.vert.hlsl", text).text)

    def test_as_glslang(self):
        names = """VULKAN GL_ES GL_SPIRV GL_core_profile GL_FRAGMENT_PRECISION_HIGH GL_COMPUTE_SHADER GL_FRAGMENT_SHADER
            GL_KHR_shader_subgroup_basic GL_EXT_shader_atomic_float GL_OES_texture_3D GL_ARB_gpu_shader_int64
            GL_EXT_control_flow_attributes GL_NOBODY_has_this"""
        head = "#extension GL_NOBODY_has_this : enable\n" + choosing([f"defined({name})" for name in names.split()])
        for version in ["450", "310 es"]:
            for stage, body in [("comp", GLSL_KERNEL), ("frag", GLSL_PIXEL)]:
                text = f"#version {version}\n{head}{body}"
                ours = self.dshade("a.glsl" if stage == "comp" else "a.frag", text, through_glslang=stage == "frag")
                self.assertEqual(self.chosen(ours), self.chosen(self.glslang(f"a.{stage}", text)), (version, stage))

    def test_one_answer_leads_to_the_next_question(self):
        text = f"""#version 450
            #ifndef GL_KHR_shader_subgroup_basic
            #error no waves
            #elif defined(GL_KHR_shader_subgroup_vote)
            {choosing(["1"])}
            #endif
            {GLSL_KERNEL}"""
        self.assertEqual(self.chosen(self.dshade("a.comp", text)), 2)


class Source(Case):
    FUNCTION = "float f(float x) { return K * x; }\n"

    def stops(self, name, text, flags, *compiler):
        """Whether the compiler stops at dshade's #error. It must have no other fault to find."""
        output = f"out.{name.split('.')[1]}"
        self.run_tool(DSHADE, self.save(name, text), "--bwd", "f", *flags, "-o", output)
        done = self.run_tool(*compiler, output, status=None)
        said = done.stdout + done.stderr
        self.assertEqual(done.returncode != 0, "The derivatives here were made with" in said, said)
        return done.returncode != 0

    def test_an_extension_that_the_compiler_lacks(self):
        for name, flags, stops in [
            ("GL_NOBODY_has_this", [], True),
            ("GL_NOBODY_has_this", ["-UGL_NOBODY_has_this"], False),
            ("GL_KHR_shader_subgroup_basic", [], False),
            ("GL_KHR_shader_subgroup_basic", ["-UGL_KHR_shader_subgroup_basic"], True),
        ]:
            head = f"#version 450\n#extension {name} : enable\n{choosing([f'defined({name})'])}"
            text = head + self.FUNCTION + GLSL_KERNEL
            self.assertEqual(self.stops("a.comp", text, flags, "glslangValidator"), stops, (name, flags))

    def test_an_extension_that_is_tested_before_it_is_asked_for(self):
        name = "GL_KHR_shader_subgroup_basic"
        text = f"#version 450\n{choosing([f'defined({name})'])}#extension {name} : enable\n{self.FUNCTION}{GLSL_KERNEL}"
        self.assertTrue(self.stops("a.comp", text, [], "glslangValidator"))
        self.assertFalse(self.stops("a.comp", text, [f"-D{name}"], "glslangValidator"))

    def test_glslang_has_none_of_dxcs_macros(self):
        glslang = ["glslangValidator", "-V", "-S", "comp", "-e", "main", "-D"]
        for name in ["__HLSL_VERSION", "__has_include"]:
            text = choosing([f"defined({name})"]) + self.FUNCTION + KERNEL
            self.assertTrue(self.stops("a.hlsl", text, [], *glslang))
            self.assertFalse(self.stops("a.hlsl", text, [f"-U{name}"], *glslang))

    @needs_dxc
    def test_the_version_of_hlsl(self):
        for head in [choosing(["__HLSL_VERSION >= 2021"]), "#define K __HLSL_VERSION\n"]:
            for ours, theirs in [("2021", "2021"), ("2021", "2018"), ("2018", "2018"), ("2018", "2021")]:
                text, dxc = head + self.FUNCTION + KERNEL, ["dxc", "-T", "cs_6_0", "-HV", theirs]
                self.assertEqual(self.stops("a.hlsl", text, ["-HV", ours], *dxc), ours != theirs)

    @needs_dxc
    def test_a_header_that_only_the_compiler_includes(self):
        self.save("dxc.h", "#define FLIPPED 1\n")
        text = f'#ifdef __hlsl_dx_compiler\n#include "dxc.h"\n#endif\n{choosing(["FLIPPED"])}{self.FUNCTION}{KERNEL}'
        self.assertTrue(self.stops("a.hlsl", text, [], "dxc", "-T", "cs_6_0"))
        self.assertFalse(self.stops("a.hlsl", text, ["-D__hlsl_dx_compiler"], "dxc", "-T", "cs_6_0"))

    @needs_dxc
    def test_a_macro_that_shaped_nothing_is_free(self):
        text = f"{choosing(['__HLSL_VERSION >= 2021'])}float f(float x) {{ return x * x; }}\n{KERNEL}"
        self.assertFalse(self.stops("a.hlsl", text, [], "dxc", "-T", "cs_6_0", "-HV", "2018"))
