import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import dshade
import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def kernel(name, source, *flags, **options):
    return dshade.kernel(name, flags=flags, source=source, **options)


def function(name, source, *flags):
    """Of the function f."""
    return dshade.function(name, "f", flags, source=source)


def differences(loss, x, step=1e-6):
    """The gradient of a loss that NumPy computes in double precision."""
    x = np.asarray(x, np.float64)
    steps = step * np.eye(x.size).reshape(x.size, *x.shape)
    return np.reshape([(loss(x + one) - loss(x - one)) / (2 * step) for one in steps], x.shape)


class Case(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(7)
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        warnings.simplefilter("error", dshade.ShaderWarning)

    def floats(self, *shape):
        return self.random.uniform(0.2, 1.0, shape).astype(np.float32)

    def close(self, got, expected, tolerance=1e-4):
        self.assertEqual(np.shape(got), np.shape(expected))
        np.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance)

    def refuses(self, exception, cause):
        return self.assertRaisesRegex(exception, cause)

    def python(self, *arguments, **options):
        """Gives what another process prints."""
        done = subprocess.run(
            [sys.executable, "-B", *arguments], cwd=self.folder, capture_output=True, text=True, timeout=300, **options
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout
