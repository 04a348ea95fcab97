import copy
import gc
import os
import subprocess
import sys
import unittest
from unittest import mock

import dshade
import numpy as np
from support import Case, function, kernel

SCALE = """float gain; uint count; StructuredBuffer<float3> x; RWStructuredBuffer<float3> y;
[numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID) { if (i < count) y[i] = gain * x[i]; }"""


class Calls(Case):
    def test_each_names_its_cause_and_leaves_the_kernel_usable(self):
        scale = kernel("a.hlsl", SCALE)
        right = {"groups": 1, "x": dshade.array(np.ones((4, 3))), "y": dshade.zeros((4, 3)), "gain": 2.0, "count": 4}
        for exception, cause, changes in (
            (dshade.WrongNameError, "gian", {"gian": 1.0}),
            (dshade.UnboundError, "'x'", {"x": ...}),
            (dshade.UnboundError, "'gain'", {"gain": ...}),
            (dshade.UnboundError, "needs groups", {"groups": ...}),
            (dshade.WrongShapeError, "'x'", {"x": dshade.zeros((4, 2))}),
            (dshade.WrongShapeError, "'x'", {"x": np.zeros((3, 4))}),
            (dshade.WrongShapeError, "'gain'", {"gain": [1, 2]}),
            (dshade.WrongShapeError, "one to three counts", {"groups": (1, 1, 1, 1)}),
            (dshade.WrongShapeError, "one to three counts", {"groups": -1}),
            (dshade.WrongTypeError, "whole numbers", {"groups": 1.5}),
            (dshade.WrongTypeError, "'count'", {"count": 0.5}),
            (dshade.WrongTypeError, "'count'", {"count": -1}),
            (dshade.WrongTypeError, "'gain' needs real numbers, but was given str", {"gain": "2"}),
            (dshade.WrongTypeError, "'x' needs real numbers, but was given NoneType", {"x": None}),
            (dshade.WrongTypeError, "'x' is no struct", {"x": {"a": 1}}),
            (dshade.WrongTypeError, "writes to 'y'", {"y": np.zeros((4, 3))}),
            (dshade.Error, "'gain'", {"gain": dshade.Sampler()}),
            (dshade.Error, "device", {"x": dshade.zeros((4, 3), device=dshade.Device())}),
            (dshade.UnsupportedError, "groups", {"groups": (1, 1, 2**31)}),
        ):
            scale(**right)
            with self.subTest(changes), self.refuses(exception, cause):
                scale(**{name: value for name, value in {**right, **changes}.items() if value is not ...})
        self.close(right["y"].numpy(), np.full((4, 3), 2))

    def test_tapes_and_arrays(self):
        scale, x, y = kernel("a.hlsl", SCALE), dshade.zeros((4, 3)), dshade.zeros((4, 3))
        with dshade.Tape() as tape:
            scale(groups=1, x=x, y=y, gain=1, count=4)
            with self.refuses(dshade.Error, "tape"), dshade.Tape():
                pass
        with self.refuses(dshade.WrongShapeError, r"\(4, 3\).*\(3, 4\)"):
            tape.backward({y: np.ones((3, 4))})
        with self.refuses(dshade.WrongTypeError, "a dict from each dshade.array"):
            tape.backward([y])
        with self.refuses(dshade.Error, "tape"):
            tape.backward(dshade.zeros(1))
        with self.refuses(TypeError, "cannot be copied"):
            copy.copy(x)

    def test_compiling(self):
        with self.refuses(dshade.CompileError, r"a.hlsl:2:\d+: error: .*'gian'"):
            kernel("a.hlsl", SCALE.replace("= gain", "= gian"))
        with self.refuses(dshade.CompileError, "no entry point 'mian'"):
            kernel("a.hlsl", SCALE, entry="mian")
        with self.refuses(dshade.Error, "unknown option '--frobnicate'"):
            kernel("a.hlsl", SCALE, "--frobnicate")
        with self.refuses(dshade.WrongTypeError, r"\['-D', 'A'\]"):
            dshade.kernel("a.hlsl", flags="-D A", source=SCALE)
        with self.assertRaises(FileNotFoundError):
            dshade.kernel(self.folder / "missing.hlsl")
        with self.refuses(dshade.DeviceError, "no such maker"):
            dshade.Device("no such maker")

    def test_a_file_as_people_save_it(self):
        path = self.folder / "ошибка é" / "a.hlsl"
        path.parent.mkdir()
        path.with_name("k.h").write_text("#define K 3")
        path.write_bytes('\ufeff#include "k.h"\r\nfloat f(float x) { return K * x; } // 光'.encode())
        f = dshade.function(path, "f")
        path.unlink()
        self.close(f.vjp([2.0])[1](1.0)[0], [3])


class Glslang(Case):
    def test_hlsl_that_needs_it_is_compiled_by_a_child(self):
        source = 'void tell(uint n) { if (n > 9) printf("%u", n); }' + SCALE.replace("if (i", "tell(i); if (i")
        x, y = dshade.array(np.ones((4, 3))), dshade.zeros((4, 3))
        with dshade.Tape() as tape:
            kernel("a.hlsl", source, "--wrt", "x")(groups=1, x=x, y=y, gain=2, count=4)
        tape.backward(y)
        self.close(np.c_[y.numpy(), x.grad], np.full((4, 6), 2))

    def test_its_crash_is_an_exception(self):
        with self.refuses(dshade.CompileError, "glslang crashed"):
            kernel("a.hlsl", "RWByteAddressBuffer b; [numthreads(1, 1, 1)] void main() { b.Store2(0); }")


# Stands in for Vulkan's loader, and loses the device once $LOST is set.
LOSING_LOADER = """
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>
static PFN_vkGetDeviceProcAddr find;
static PFN_vkQueueSubmit submit;
static VkResult lose(VkQueue queue, uint32_t count, const VkSubmitInfo *work, VkFence fence) {
    return getenv("LOST") ? VK_ERROR_DEVICE_LOST : submit(queue, count, work, fence);
}
static void *find_in_device(VkDevice device, const char *name) {
    void *found = find(device, name);
    return strcmp(name, "vkQueueSubmit") ? found : (submit = found, (void *)lose);
}
PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    PFN_vkGetInstanceProcAddr real = dlsym(dlopen("libvulkan.so", RTLD_NOW), "vkGetInstanceProcAddr");
    void *found = real(instance, name);
    return strcmp(name, "vkGetDeviceProcAddr") ? found : (find = found, (void *)find_in_device);
}"""


class Devices(Case):
    def test_a_choice(self):
        names = dshade.list_devices()
        self.assertEqual(dshade.Device(len(names) - 1).name, names[-1])
        self.assertEqual(dshade.Device(names[0][1:]).name, names[0])

    def test_a_missing_feature(self):
        with mock.patch.dict(os.environ, DSHADE_WITHOUT="shaderFloat64"):
            device = dshade.Device()
        self.assertEqual((device.has("shaderFloat64"), dshade.default_device().has("shaderFloat64")), (False, True))
        with self.refuses(dshade.UnsupportedError, "shaderFloat64"):
            dshade.function("a.hlsl", "f", source="double f(double x) { return x * x; }", device=device)(1.0)

    @unittest.skipUnless(sys.platform == "linux", "the loader is replaced through LD_LIBRARY_PATH")
    def test_a_lost_device(self):
        loader = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", self.folder / "libvulkan.so.1", "-ldl"]
        subprocess.run(loader, input=LOSING_LOADER, text=True, check=True)
        program = """import os, dshade
def square(**options):
    return dshade.function("a.hlsl", "f", source="float f(float x) { return x * x; }", **options)
f = square()
value, pull = f.vjp(3.0)
os.environ["LOST"] = "1"
for work in (lambda: pull(1.0), lambda: f(1.0), lambda: f.vjp(1.0)):
    try:
        work()
    except dshade.DeviceLostError as error:
        print("lost" in str(error))
del os.environ["LOST"]
print(square(device=dshade.Device())(4.0))"""
        said = self.python("-c", program, env={**os.environ, "LD_LIBRARY_PATH": str(self.folder)})
        self.assertEqual(said, "True\n" * 3 + "16.0\n")


class Processes(Case):
    def test_nothing_leaks(self):
        def work():
            scale, x, y = kernel("a.hlsl", SCALE), dshade.zeros((400, 3)), dshade.zeros((400, 3))
            with dshade.Tape() as tape:
                scale(groups=1, x=x, y=y, gain=1, count=4)
                scale(groups=1, x=y, y=x, gain=1, count=4)
                with self.assertRaises(dshade.WrongNameError):
                    scale(groups=1, x=dshade.zeros((9, 3)), z=1)
            tape.backward(x)
            function("a.hlsl", "float f(float x) { return x * x; }").vjp(x.grad)[1](1.0)

        def bytes_after_work():
            work()
            gc.collect()
            dshade.default_device().wait()
            return dshade.default_device().counts.bytes

        self.assertEqual(bytes_after_work(), bytes_after_work())

    def test_torch_is_left_alone_and_the_exit_is_quiet(self):
        program = """import sys, dshade
f = dshade.function("a.hlsl", "f", source="float f(float x) { return x * x; }")
value, pull = f.vjp(3.0)
tape = dshade.Tape().__enter__()
sys.stderr = sys.stdout
print(pull(1.0)[0], "torch" in sys.modules)"""
        self.assertEqual(self.python("-c", program), "6.0 False\n")

    def test_the_compiler_needs_no_device(self):
        program = """import dshade
made = dshade.compile("a.hlsl", ["--bwd", "f"], source="float f(float x) { return x * x; }")
print(b"f_bwd" in made.output)
try:
    dshade.array(1.0)
except dshade.DeviceError as error:
    print(error)"""
        none = dict.fromkeys(("VK_ICD_FILENAMES", "VK_DRIVER_FILES"), str(self.folder / "none.json"))
        self.assertRegex(self.python("-c", program, env={**os.environ, **none}), "^True\n.*Vulkan")

    def test_the_program(self):
        self.assertEqual(self.python("-m", "dshade", "--version"), f"dshade {dshade.__version__}\n")
        self.assertEqual(subprocess.run([sys.executable, "-Bm", "dshade"], capture_output=True).returncode, 2)

    @unittest.skipUnless(hasattr(os, "fork"), "there is no fork")
    def test_a_forked_child_gets_an_error_and_does_not_hang(self):
        program = """import os, dshade
x = dshade.array([1.0])
if os.fork() == 0:
    try:
        x.numpy()
    except dshade.DeviceError as error:
        print("spawn" in str(error), flush=True)
    del x
    os._exit(0)
os.wait()
print(x.numpy())"""
        self.assertEqual(self.python("-c", program), "True\n[1.]\n")
