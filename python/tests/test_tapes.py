import threading

import dshade
import numpy as np
from support import Case, differences, kernel

SQUARE = """StructuredBuffer<float> x; RWStructuredBuffer<float> y;
[numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID) { y[i] = x[i] * x[i]; }"""

PENDULUMS = """#version 450
layout(local_size_x = 64) in; uniform U { float pull; };
readonly buffer A { vec2 now[]; }; writeonly buffer B { vec2 next[]; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    float speed = now[i].y + 0.004 * (now[(i + 1u) % 64u].x - now[i].x - pull * sin(now[i].x));
    next[i] = vec2(now[i].x + 0.004 * speed, speed);
}"""


class Tapes(Case):
    @classmethod
    def setUpClass(cls):
        cls.square = kernel("square.hlsl", SQUARE)

    def setUp(self):
        super().setUp()
        self.first = self.floats(4)
        self.x, self.y, self.z = dshade.array(self.first), dshade.zeros(4), dshade.zeros(4)

    def run_both(self):
        self.square(groups=1, x=self.x, y=self.y)
        self.square(groups=1, x=self.y, y=self.z)

    def test_a_thousand_steps_in_the_memory_of_a_hundred_states(self):
        def simulate(state, pull):
            angle, speed = state.T.astype(float)
            for _ in range(1000):
                speed = speed + 0.004 * (np.roll(angle, -1) - angle - pull * np.sin(angle))
                angle = angle + 0.004 * speed
            return np.c_[angle, speed]

        step, (first, seed, direction) = kernel("a.comp", PENDULUMS), self.floats(3, 64, 2)
        start, pull, budget = dshade.array(first), dshade.array(2.0), 100 * first.nbytes
        now, next = start, dshade.zeros((64, 2))
        with dshade.Tape(budget=budget) as tape:
            for _ in range(1000):
                step(groups=1, now=now, next=next, pull=pull)
                now, next = next, now
        tape.backward({now: seed})
        self.assertTrue(0 < tape.peak_bytes <= budget)
        self.close(now.numpy(), simulate(first, 2.0), 1e-3)
        self.close(pull.grad, differences(lambda pull: (simulate(first, pull) * seed).sum(), 2.0), 1e-3)
        along = differences(lambda t: (simulate(first + t * direction.astype(float), 2.0) * seed).sum(), 0.0)
        self.close((start.grad * direction).sum(), along, 1e-3)

    def test_backward_twice_with_each_kind_of_seed(self):
        with dshade.Tape() as tape:
            self.run_both()
        tape.backward(self.z)
        self.close(self.x.grad, 4 * self.first**3)
        tape.backward({self.z: 2, self.y: dshade.array(self.first)})
        self.close(self.x.grad, 8 * self.first**3 + 2 * self.first**2)

    def test_forward(self):
        with dshade.ForwardTape({self.x: [1, 2, 3, 4]}):
            self.run_both()
        self.close(self.z.tangent.numpy(), 4 * self.first**3 * [1, 2, 3, 4])

    def test_hessian_times_a_vector(self):
        with dshade.Tape(tangents={self.x: [1, 2, 3, 4]}) as tape:
            self.run_both()
        tape.backward(self.z)
        self.close(self.x.grad, 12 * self.first**2 * [1, 2, 3, 4])
        self.close(self.x.tangent.grad, 4 * self.first**3)

    def test_paused(self):
        with dshade.Tape() as tape:
            with tape.paused():
                self.square(groups=1, x=self.x, y=self.y)
            self.square(groups=1, x=self.x, y=self.z)
            self.square(groups=1, x=self.y, y=self.x)
        tape.backward({self.z: 1, self.x: 1})
        self.close(np.c_[self.x.numpy(), self.x.grad], np.c_[self.first**4, 2 * self.first])

    def test_custom(self):
        def backward():
            self.x.grad += self.y.grad * (tape.before(self.x).numpy() + 10 * tape.after(self.y).numpy())

        with dshade.Tape() as tape:
            with tape.custom(backward):
                self.square(groups=1, x=self.x, y=self.y)
            self.square(groups=1, x=self.y, y=self.x)
        tape.backward(self.x)
        self.close(self.x.grad, 2 * self.first**2 * (self.first + 10 * self.first**2))

    def test_what_a_custom_pass_raises_comes_through(self):
        with dshade.Tape() as tape, tape.custom(lambda: 1 / 0):
            self.run_both()
        with self.assertRaises(ZeroDivisionError):
            tape.backward(self.z)

    def test_an_exception_ends_the_recording(self):
        with self.assertRaises(dshade.UnboundError), dshade.Tape():
            self.square(groups=1, x=self.x)
        self.test_forward()

    def test_threads_have_their_own_tapes(self):
        gradients = {}

        def work(number):
            for _ in range(20):
                x, y = dshade.array(np.full(4, number)), dshade.zeros(4)
                with dshade.Tape() as tape:
                    self.square(groups=1, x=x, y=y)
                tape.backward(y)
                gradients[number] = gradients.get(number, 0) + x.grad[0]

        threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(gradients, {0: 0, 1: 40, 2: 80, 3: 120})
