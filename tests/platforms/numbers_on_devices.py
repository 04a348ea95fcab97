"""The gradients that --target gives, on implementations that are not Vulkan's."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import moderngl
import numpy as np
import wgpu

THREADS, GROUPS, WEIGHTS = 64, 8, 4

# Many threads share each weight, and each reads its neighbour's input through group memory.
GLSL = """{head}
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer X {{ float x[]; }};
layout(std430, binding = 1) buffer W {{ float w[]; }};
layout(std430, binding = 2) buffer Y {{ float y[]; }};
shared float row[64];
void main() {{
    uint i = gl_GlobalInvocationID.x, t = gl_LocalInvocationID.x;
    row[t] = x[i];
    barrier();
    y[i] = {gain} * sin(w[i % 4u] * row[(t + 1u) % 64u]) + w[0];
}}"""

HLSL = """
RWStructuredBuffer<float> x : register(u0), w : register(u1), y : register(u2);
groupshared float row[64];
[numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID, uint t : SV_GroupIndex) {
    row[t] = x[i];
    GroupMemoryBarrierWithGroupSync();
    y[i] = sin(w[i % 4] * row[(t + 1) % 64]) + w[0];
}"""


def dshade(name, source, *flags, output="out"):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(source)
        command = [os.environ["DSHADE"], name, *flags, "-o", output]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode:
            raise AssertionError(done.stderr)
        twins = dict(re.findall(r"the twin of '(\w+)' is .* binding (\d+)", done.stderr))
        return Path(folder, output).read_bytes(), {name: int(binding) for name, binding in twins.items()}


class Kernel(unittest.TestCase):
    def setUp(self):
        random = np.random.default_rng(1)
        x, d_y = random.uniform(-1, 1, (2, THREADS * GROUPS))
        w = random.uniform(1, 2, WEIGHTS)
        self.x, self.w, self.d_y = (a.astype(np.float32) for a in (x, w, d_y))
        neighbour, weight = np.roll(x.reshape(GROUPS, THREADS), -1, 1).ravel(), np.resize(w, len(x))
        d_angle = d_y * np.cos(weight * neighbour)
        self.d_x = np.roll((d_angle * weight).reshape(GROUPS, THREADS), 1, 1).ravel()
        self.d_w = (d_angle * neighbour).reshape(-1, WEIGHTS).sum(0) + np.eye(WEIGHTS)[0] * d_y.sum()

    def arrays(self, twins):
        """By binding."""
        gradients = {twins["x"]: 0 * self.x, twins["w"]: 0 * self.w, twins["y"]: self.d_y}
        return {0: self.x, 1: self.w, 2: 0 * self.x} | gradients

    def judge(self, d_x, d_w):
        np.testing.assert_allclose(np.frombuffer(d_x, np.float32), self.d_x, atol=1e-4)
        np.testing.assert_allclose(np.frombuffer(d_w, np.float32), self.d_w, atol=1e-3)


class WebGpu(Kernel):
    def run_backward(self, name, source):
        adapters = wgpu.gpu.enumerate_adapters_sync()
        device = next(one for one in adapters if one.info["backend_type"] == "Vulkan").request_device_sync()
        code, twins = dshade(name, source, "--bwd", "main", "--wrt", "x,w", "--target", "webgpu", output="out.spv")
        usage, stage = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_SRC, wgpu.ShaderStage.COMPUTE
        buffers = {i: device.create_buffer_with_data(data=data, usage=usage) for i, data in self.arrays(twins).items()}
        layout = device.create_bind_group_layout(
            entries=[{"binding": i, "visibility": stage, "buffer": {"type": "storage"}} for i in buffers]
        )
        pipeline = device.create_compute_pipeline(
            layout=device.create_pipeline_layout(bind_group_layouts=[layout]),
            compute={"module": device.create_shader_module(code=code), "entry_point": "main"},
        )
        entries = [{"binding": i, "resource": {"buffer": buffer}} for i, buffer in buffers.items()]
        encoder = device.create_command_encoder()
        work = encoder.begin_compute_pass()
        work.set_pipeline(pipeline)
        work.set_bind_group(0, device.create_bind_group(layout=layout, entries=entries))
        work.dispatch_workgroups(GROUPS)
        work.end()
        device.queue.submit([encoder.finish()])
        self.judge(device.queue.read_buffer(buffers[twins["x"]]), device.queue.read_buffer(buffers[twins["w"]]))

    def test_glsl(self):
        self.run_backward("a.comp", GLSL.format(head="#version 450", gain="1.0"))

    def test_hlsl(self):
        self.run_backward("a.hlsl", HLSL)


class OpenGl(Kernel):
    def setUp(self):
        super().setUp()
        self.gl = moderngl.create_context(standalone=True, backend="egl", require=430)
        self.addCleanup(self.gl.release)

    def run_backward(self, source, *flags):
        code, twins = dshade("a.comp", source, "--bwd", "main", "--wrt", "x,w", *flags)
        shader = self.gl.compute_shader(code.decode())
        buffers = {binding: self.gl.buffer(array) for binding, array in self.arrays(twins).items()}
        for binding, buffer in buffers.items():
            buffer.bind_to_storage_buffer(binding)
        shader.run(GROUPS)
        self.gl.finish()
        self.judge(buffers[twins["x"]].read(), buffers[twins["w"]].read())

    def test_430(self):
        self.run_backward(GLSL.format(head="#version 430", gain="1.0"), "--target", "opengl")

    def test_es_310(self):
        self.run_backward(GLSL.format(head="#version 310 es", gain="1.0"), "--target", "opengl")

    def test_a_loose_uniform_shows_the_target(self):
        self.run_backward(GLSL.format(head="#version 450\nuniform float gain = 1.0;", gain="gain"))

    def test_a_function_in_es_300(self):
        source = """#version 300 es
            in float x; out float slope;
            float f(float x) { float y = x; for (int i = 0; i < 3; i++) y = sin(y) * x; return y; }
            void main() { slope = 0.0; f_bwd(x, slope, 1.0); }"""
        program = self.gl.program(
            vertex_shader=dshade("a.vert", source, "--bwd", "f", "--target", "opengl")[0].decode(),
            fragment_shader="#version 300 es\nvoid main() {}",
            varyings=["slope"],
        )
        x = self.x
        slopes = self.gl.buffer(reserve=x.nbytes)
        self.gl.simple_framebuffer((1, 1)).use()
        self.gl.vertex_array(program, self.gl.buffer(x), "x").transform(slopes, moderngl.POINTS)
        y, slope = x, 1
        for _ in range(3):
            y, slope = np.sin(y) * x, np.cos(y) * slope * x + np.sin(y)
        np.testing.assert_allclose(np.frombuffer(slopes.read(), np.float32), slope, atol=1e-4)


if __name__ == "__main__":
    unittest.main()
