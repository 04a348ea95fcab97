import gc
import importlib.util
import os
import re
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import dshade
import numpy as np
from support import ROOT, Case, function, kernel

if not importlib.util.find_spec("torch"):
    raise unittest.SkipTest("torch is not installed")
import torch
from torch.autograd import forward_ad

MIX = """float gain; StructuredBuffer<float> x, w; RWStructuredBuffer<float> y;
[numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID) { y[i] = gain * sin(x[i]) * w[3 - i]; }"""


class TorchCase(Case):
    def tensor(self, *shape, dtype=torch.float32):
        return torch.tensor(self.floats(*shape), dtype=dtype, requires_grad=True)

    def same_gradients(self, got, expected, inputs):
        seed = torch.tensor(self.floats(*got.shape))
        self.close(got.detach(), expected.detach())
        for ours, theirs in zip(*(torch.autograd.grad(one, inputs, seed) for one in (got, expected)), strict=True):
            self.close(ours, theirs)


class Functions(TorchCase):
    def test_gradcheck_of_doubles(self):
        f = function(
            "a.hlsl",
            """struct S { double2 v; int n; };
            double f(S s, double a, out double2 y) {
                y = s.v;
                for (int i = 0; i < s.n; i++) y = y.yx * y / (a + y * y);
                return y.x * a;
            }""",
        )
        inputs = self.tensor(3, 1, 2, dtype=torch.float64), self.tensor(2, dtype=torch.float64)

        def call(v, a):
            return f({"v": v, "n": torch.tensor([1, 3])}, a)

        self.assertTrue(torch.autograd.gradcheck(call, inputs, check_forward_ad=True))
        self.assertTrue(torch.autograd.gradgradcheck(call, inputs, check_fwd_over_rev=True))

    def test_arguments_and_uniforms_of_every_kind(self):
        f = function("a.glsl", "uniform float gain; vec3 f(vec3 v, float s, float c) { return gain * sin(v * s) + c; }")
        v, s, gain = self.tensor(3, 5, dtype=torch.float64), self.tensor(), self.tensor()
        self.same_gradients(f(v.T, s, 2.0, gain=gain), gain * torch.sin(v.T.float() * s) + 2, (v, s, gain))
        self.same_gradients(f(np.ones(3), 1, 0, gain=gain), gain * torch.ones(3).sin(), (gain,))
        with torch.no_grad():
            self.assertFalse(f(v.T.bfloat16(), s, 0, gain=1).requires_grad)

    def test_only_wanted_gradients_need_a_derivative(self):
        f = function("a.hlsl", "float f(float x, float k) { return x * asfloat(asuint(k) & ~1u); }")
        x = self.tensor(4)
        self.same_gradients(f(x, torch.tensor(2.0)), 2 * x, (x,))

    def test_a_second_derivative_is_kept_and_a_third_refused(self):
        f, x = function("a.hlsl", "float f(float x) { return x * x * x; }"), self.tensor(4)
        (first,) = torch.autograd.grad((f(x) + x**4).sum(), x, create_graph=True)
        (second,) = torch.autograd.grad(first.sum(), x, create_graph=True)
        self.close(second.detach(), (6 * x + 12 * x * x).detach())
        with self.refuses(dshade.UnsupportedError, "third"):
            torch.autograd.grad(second.sum(), x)

    def test_forward_mode_with_backward_mode(self):
        f, x = function("a.hlsl", "float f(float x) { return x * x * x; }"), self.tensor(4)
        with forward_ad.dual_level():
            dual = forward_ad.make_dual(x, torch.ones(4))
            y = f(dual) + dual * dual
            (gradient,) = torch.autograd.grad(y.sum(), dual, retain_graph=True)
            self.close(forward_ad.unpack_dual(gradient).tangent.detach(), 6 * x.detach() + 2)
            with self.refuses(dshade.UnsupportedError, "gradient of a tangent"):
                forward_ad.unpack_dual(y).tangent.sum().backward()

    def test_constants_that_change_after_the_call(self):
        f, x = function("a.hlsl", "StructuredBuffer<float> k; float f(float x) { return k[0] * x * x; }"), self.tensor()
        on_host, on_device = np.array([3.0]), dshade.array([3.0])
        values = f(x, k=on_host), f(x, k=on_device)
        on_host[0] = 5
        on_device.write(5)
        firsts = [torch.autograd.grad(value, x, create_graph=True)[0] for value in values]
        self.close(torch.stack(firsts).detach(), 6 * x.detach().repeat(2))
        self.assertEqual(torch.autograd.grad(firsts[0], x)[0], 6)
        with self.refuses(dshade.Error, "'k' has been written since"):
            firsts[1].backward()

    def test_a_graph_frees_its_arrays(self):
        f, x = function("a.hlsl", "float f(float x) { return x * x; }"), self.tensor(1000)
        gc.collect()
        sizes = []
        for _ in range(4):
            f(f(x)).sum().backward()
            dshade.default_device().wait()
            sizes.append(dshade.default_device().counts.bytes)
        self.assertEqual(sizes[1], sizes[3])


class Kernels(TorchCase):
    def test_outputs_are_written_in_place(self):
        mix, x, gain = kernel("a.hlsl", MIX), self.tensor(4), self.tensor()
        y, z = torch.zeros(4), torch.zeros(2, 4)
        mix(groups=1, x=x, w=x, y=y, gain=gain)
        mix(groups=1, x=y, w=dshade.array([1, 2, 3, 4]), y=z[1], gain=2)
        expected = 2 * (gain * x.sin() * x.flip(0)).sin() * torch.tensor([4, 3, 2, 1])
        self.same_gradients(z, torch.stack([torch.zeros(4), expected]), (x, gain))

    def test_what_an_output_held_keeps_its_gradient_where_it_stays(self):
        mix, x, before = kernel("a.hlsl", MIX), self.tensor(4), self.tensor(6)
        y = before * 3
        mix(groups=1, x=x, w=np.ones(4), y=y, gain=1)
        self.same_gradients(y, torch.cat([x.sin(), 3 * before[4:]]), (x, before))

    def test_structs_and_textures(self):
        run = kernel(
            "a.hlsl",
            """struct P { float2 v; int column; }; StructuredBuffer<P> p; Texture2D<float> t;
            struct Q { float a, b; }; RWStructuredBuffer<Q> q;
            [numthreads(2, 1, 1)] void main(uint i : SV_DispatchThreadID) {
                q[i].a = p[i].v.y * t[uint2(p[i].column, i)]; q[i].b = p[i].v.x;
            }""",
        )
        v, t, q = self.tensor(2), self.tensor(2, 3), {"b": torch.zeros(2), "a": torch.zeros(2)}
        run(groups=1, p={"column": [2, 0], "v": v}, t=t, q=q)
        self.same_gradients(q["a"] * q["b"], v[1] * v[0] * t[[0, 1], [2, 0]], (v, t))

    def test_a_fragment_shader_with_two_targets(self):
        source = """struct Targets { float a : SV_Target0; float b : SV_Target1; }; Texture2D<float> t;
            Targets main(float4 p : SV_Position) { Targets o; o.a = p.x; o.b = t[uint2(p.xy)] * 2; return o; }"""
        t, a, b = self.tensor(1, 2), torch.zeros(1, 2), torch.zeros(1, 2)
        kernel("a.hlsl", source)(t=t, SV_Target0=a, SV_Target1=b)
        self.same_gradients(torch.cat([a, b]), torch.cat([torch.tensor([[0.5, 1.5]]), 2 * t]), (t,))

    def test_an_array_of_textures(self):
        source = """Texture2D<float> pair[2]; RWStructuredBuffer<float> y;
            [numthreads(1, 1, 1)] void main() { y[0] = pair[0][uint2(0, 0)] * pair[1][uint2(1, 0)]; }"""
        pair, y = self.tensor(2, 1, 2), torch.zeros(1)
        kernel("a.hlsl", source)(groups=1, pair=list(pair), y=y)
        self.same_gradients(y, pair[0, :, 0] * pair[1, :, 1], (pair,))

    def test_no_gradient_is_lost_in_silence(self):
        mix, x = kernel("a.hlsl", MIX), self.tensor(4)
        with self.refuses(dshade.Error, "lose the gradient.*'y'"):
            mix(groups=1, x=x, w=x, y=dshade.zeros(4), gain=1)
        with self.refuses(dshade.Error, "a tape would not see"), dshade.Tape():
            mix(groups=1, x=dshade.zeros(4), w=x, y=torch.zeros(4), gain=1)
        with self.refuses(dshade.WrongTypeError, "writes floats to 'y', which is int64"):
            mix(groups=1, x=x, w=x, y=torch.arange(4), gain=1)
        with self.refuses(RuntimeError, "requires grad"):
            mix(groups=1, x=x, w=list(x), y=torch.zeros(4), gain=1)
        with self.refuses(RuntimeError, "requires grad"):
            dshade.array(x)
        with self.refuses(dshade.WrongNameError, "gian"):
            mix(groups=1, x=x, w=x, y=torch.zeros(4), gian=x[0])


RANK = """
import sys, torch, torch.distributed as distributed, dshade
rank = int(sys.argv[1])
distributed.init_process_group("gloo", init_method="file://" + sys.argv[2], rank=rank, world_size=2)
f = dshade.function("a.hlsl", "f", source="float f(float2 x, float2 w) { return sin(dot(x, w)); }")

class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.w = torch.nn.Parameter(torch.tensor([0.5, -1.5]))
    def forward(self, x):
        return f(x, self.w).square().mean()

data, whole = torch.linspace(0, 3, 200).reshape(100, 2), Model()
whole(data).backward()
half = torch.nn.parallel.DistributedDataParallel(Model())
half(data.chunk(2)[rank]).backward()
print(*half.module.w.grad.tolist(), *whole.w.grad.tolist())
distributed.destroy_process_group()
"""


class Programs(TorchCase):
    def test_two_processes_get_the_gradient_of_one(self):
        w = torch.tensor([0.5, -1.5], requires_grad=True)
        (torch.linspace(0, 3, 200).reshape(100, 2) @ w).sin().square().mean().backward()
        loopback = {**os.environ, "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
        with ThreadPoolExecutor() as pool:
            ranks = [pool.submit(self.python, "-c", RANK, rank, self.folder / "store", env=loopback) for rank in "01"]
        for rank in ranks:
            self.close([float(word) for word in rank.result().split()[-4:]], w.grad.repeat(2), 1e-5)

    def test_the_sample(self):
        first, last = map(float, re.findall(r"loss (\S+) -> (\S+)", self.python(ROOT / "samples/python/ball.py"))[0])
        self.assertLess(last, first / 1000)
        self.assertEqual((self.folder / "ball.png").read_bytes()[1:4], b"PNG")
