"""What the source says of a module beside its code is obeyed or refused, on both routes."""

import shutil
from pathlib import Path

from harness import DSHADE, Case, needs_recent_tools
from test_modules import kernel, through_glslang

GLSL = "#version 450\n%s\nlayout(binding = 0) buffer Y { uint y; };\n%s\n"


class Glsl(Case):
    def recent(self, name, text):
        """The module's disassembly, by tools that know the newer extensions, which also validate it."""
        tools = Path(shutil.which("glslang")).resolve().parent
        self.run_tool(DSHADE, self.save(name, text), "-o", "a.spv")
        self.run_tool(tools / "spirv-val", "--target-env", "vulkan1.1", "a.spv")
        return self.run_tool(tools / "spirv-dis", "a.spv").stdout

    @needs_recent_tools
    def test_maximal_reconvergence(self):
        body = "{ for (uint i = 0u; i < y; i++) { if (i == 3u) break; if (y > 9u) continue; y += i; } }"
        extension = "#extension GL_EXT_maximal_reconvergence : require"
        for name, main in [
            ("a.comp", f"void main() [[maximally_reconverges]] {body}"),
            ("a.comp", f"[[maximally_reconverges]] void main() {body}"),
            ("a.frag", f"void main() [[maximally_reconverges]] {body}"),
        ]:
            text = GLSL % (extension, main)
            for said in [self.recent(name, text), self.run_tool(DSHADE, "-S", name).stdout]:
                self.assertRegex(said, '(?s)"SPV_KHR_maximal_reconvergence".*%main MaximallyReconvergesKHR\n')
                self.assertNotRegex(said, "SPV_KHR_subgroup|UniformControlFlow")

    def test_a_derivative_kernel_keeps_its_attribute(self):
        text = """#version 450
            #extension GL_EXT_subgroup_uniform_control_flow : require
            layout(local_size_x = 4) in;
            layout(binding = 0) readonly buffer X { float x[]; };
            layout(binding = 1) buffer Y { float y[]; };
            void main() [[subgroup_uniform_control_flow]] { y[gl_GlobalInvocationID.x] = sin(x[0]); }"""
        module = self.dshade("a.comp", text, "--fwd", "main", "--wrt", "x,y")
        self.assertIn("SubgroupUniformControlFlowKHR", module.text)

    @needs_recent_tools
    def test_the_derivative_extension_is_the_one_named(self):
        for maker in ["NV", "KHR"]:
            for pragma in ["", "#pragma use_storage_buffer"]:
                head = f"""#extension GL_{maker}_compute_shader_derivatives : require\n{pragma}
                    layout(local_size_x = 2, local_size_y = 2) in; layout(derivative_group_quads{maker}) in;"""
                said = self.recent("a.comp", GLSL % (head, "void main() { y = uint(dFdx(float(y))); }"))
                self.assertIn(f'OpExtension "SPV_{maker}_compute_shader_derivatives"', said)

    def test_what_only_glslang_obeys(self):
        model = "#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model"
        raw = """#extension GL_EXT_spirv_intrinsics : require
            spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4464], 4459, 32);"""
        blocks = "#extension GL_EXT_shared_memory_block : require\nshared A { uint a; }; shared B { uint b; };"
        for head, body, wanted in [
            (model, "y = 1u;", "OpMemoryModel Logical Vulkan"),
            (raw, "y = 1u;", "DenormPreserve 32"),
            (blocks, "a = 1u; y = b;", "Aliased"),
        ]:
            text = GLSL % (head, f"void main() {{ {body} }}")
            self.assertIn(wanted, self.dshade("a.comp", text, "--target-env=vulkan1.2", through_glslang=True).text)

    def test_an_unknown_attribute(self):
        self.assertIn("'sideways' on an entry", self.refusal("a.comp", GLSL % ("", "void main() [[sideways]] {}")))


class Hlsl(Case):
    def test_attributes_of_the_entry_point(self):
        for route in [kernel, through_glslang]:
            for attribute in ["WaveSize(32)", "WaveOpsIncludeHelperLanes", "MaximallyReconverges"]:
                text = route("y[0] = 1;").replace("[numthreads", f"[{attribute}] [numthreads")
                self.assertRegex(self.refusal("a.hlsl", text), r"^a.hlsl:3:2: error: '\w+' on an entry point")
        self.dshade("a.hlsl", kernel("y[0] = 1;", group='[RootSignature("")] [NumThreads(1, 1, 1)]'))
        text = "[EarlyDepthStencil] float4 main() : SV_Target { return 1; }"
        self.assertIn("EarlyFragmentTests", self.dshade("a.hlsl", text).text)

    def test_what_glslang_would_pass_over(self):
        for text, word in [
            ("[[vk::post_depth_coverage]] float4 main() : SV_Target { return 1; }", "post_depth_coverage"),
            ("float main(float x : X) : SV_Target { [[vk::ext_decorate(0)]] float h = x; return h; }", "ext_decorate"),
            ("float4 main(uint view : SV_ViewID) : SV_Target { return view; }", "SV_ViewID"),
            ("struct In { float3 b : SV_Barycentrics; }; float main(In i) : SV_Target { return i.b.x; }", "SV_Bary"),
            ('float main([[vk::builtin("HelperInvocation")]] bool h : H) : SV_Target { return h; }', "vk::builtin"),
            (through_glslang("y[i] = QuadReadAcrossX(y[i]);"), "quad operation"),
        ]:
            self.assertRegex(self.refusal("a.hlsl", text), f"error: .*{word}.* goes through glslang")

    def decorations_of(self, module, name):
        [variable] = [
            key for key, op in module.definitions.items() if op[0] == "OpVariable" and module.names.get(key) == name
        ]
        return set(module.decorations[variable])

    def test_a_position_for_each_sample(self):
        text = "float4 main(%s float4 p : SV_Position) : SV_Target { return p; }"
        module = self.dshade("a.hlsl", text % "sample")
        self.assertEqual(self.decorations_of(module, "p"), {"BuiltIn", "Sample"})
        self.assertIn("SampleRateShading", module.capabilities)
        self.assertEqual(self.dshade("a.hlsl", text % "").capabilities, {"Shader"})

    def test_a_helper_lane_can_tell(self):
        for target in ["vulkan1.1", "vulkan1.3"]:
            module = self.dshade(
                "a.hlsl", "float main() : SV_Target { return IsHelperLane(); }", "--target-env", target
            )
            self.assertIn("BuiltIn HelperInvocation", module.text)

    def test_fields_have_the_interpolation_of_their_struct(self):
        text = """struct In { float a : A; linear float b : B; centroid float c : C; };
            float main(nointerpolation In i) : SV_Target { return i.a + i.b + i.c; }"""
        module = self.dshade("a.hlsl", text)
        found = [self.decorations_of(module, name) - {"Location"} for name in "abc"]
        self.assertEqual(found, [{"Flat"}, set(), {"Centroid"}])

    def test_quad_operations_have_the_group_of_ddx(self):
        for group, call, mode in [
            ("[numthreads(4, 2, 1)]", "QuadReadAcrossY(y[i])", "Quads"),
            ("[numthreads(4, 2, 1)]", "QuadReadLaneAt(y[i], i % 4)", "Quads"),
            ("[numthreads(8, 1, 1)]", "QuadReadAcrossY(y[i])", "Linear"),
            ("[DerivativeGroupQuad] [numthreads(4, 2, 1)]", "WaveReadLaneAt(y[i], i ^ 1)", "Quads"),
        ]:
            module = self.dshade("a.hlsl", kernel(f"y[i] = {call};", group=group))
            self.assertRegex(module.text, rf"OpExecutionMode %\d+ DerivativeGroup{mode}")
        self.assertNotIn("DerivativeGroup", self.dshade("a.hlsl", kernel("y[i] = WaveActiveSum(y[i]);")).text)
