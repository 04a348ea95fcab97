"""The threads of a dispatch, and the number `own` that a kernel makes of each one's coordinates."""

import math

AXES = "xyz"
MOST_THREADS = 64
# By how many axes the kernel asks about.
GROUP_SIZES = {
    1: [(8, 1, 1), (8, 1, 1), (16, 1, 1), (16, 1, 1), (32, 1, 1), (12, 1, 1), (6, 1, 1), (1, 1, 1)],
    2: [(4, 4, 1), (4, 4, 1), (8, 2, 1), (4, 2, 1), (6, 3, 1), (8, 1, 1), (16, 1, 1)],
    3: [(4, 2, 2), (2, 2, 2), (4, 2, 1), (8, 1, 1)],
}


class Grid:
    """Threads that get one number do the same work. `repeats` says why some do, if any do:

    "groups": the dispatch has more rows than the kernel asks about.
    "lanes": so has the group.
    "rows": the width that the kernel counts with is too small, and nothing checks it.
    """

    def __init__(self, chance):
        self.chance = chance
        self.axes = chance.choices([1, 2, 3], [5, 4, 1])[0]
        self.size = list(chance.choice(GROUP_SIZES[self.axes]))
        self.groups = [1, 1, 1]
        for axis in chance.sample(range(self.axes), self.axes):
            room = MOST_THREADS // (math.prod(self.size) * math.prod(self.groups))
            self.groups[axis] = min(room, 12 if self.size == [1, 1, 1] else chance.choice([1, 2, 2, 3]))
        self.extent = [size * groups for size, groups in zip(self.size, self.groups, strict=True)]
        self.lanes, self.group_count = math.prod(self.size), math.prod(self.groups)
        self.threads = self.lanes * self.group_count  # every number is below this

        causes = {None: 16, "groups": 2 * (self.axes < 3), "lanes": 1.5 * (self.axes < 3), "rows": 3 * (self.axes > 1)}
        self.repeats = chance.choices(list(causes), list(causes.values()))[0]
        if self.repeats in ("groups", "lanes"):
            (self.groups if self.repeats == "groups" else self.size)[self.axes] = 2
        self.is_checked = self.repeats != "rows" and chance.random() < 0.5
        self.width = self.extent[0] - (self.is_checked or self.repeats == "rows")
        # One more than the last number that passes the check.
        self.count = self.threads // self.extent[0] * self.width + (self.repeats == "rows")

    def may_cooperate(self):
        """Whether threads with one number have the same neighbours."""
        return self.repeats in (None, "groups") and self.lanes > 1

    def has_whole_quads(self):
        """Whether lanes lie in a wave by aligned fours, at any size of wave."""
        return self.may_cooperate() and self.size[0] % 4 == 0

    def coordinates(self, may_ask_size):
        if self.chance.random() < 0.7:
            return [f"id.{axis}" for axis in AXES[: self.axes]]
        sizes = [f"gl_WorkGroupSize.{axis}" for axis in AXES] if may_ask_size else self.size
        return [f"(group_id.{AXES[i]} * {sizes[i]} + local_id.{AXES[i]})" for i in range(self.axes)]

    def group_number(self):
        return flattened([f"group_id.{axis}" for axis in AXES[: self.axes]], self.groups)

    def number(self, coordinates, width):
        if self.may_cooperate() and not self.is_checked and self.chance.random() < 0.15:
            return f"({self.group_number()}) * {self.lanes} + group_index"
        extent = [width, *self.extent[1 : self.axes]]
        if self.repeats != "rows" and self.chance.random() < 0.15:
            return flattened(coordinates[::-1], extent[::-1])
        return flattened(coordinates, extent)


def flattened(coordinates, extent):
    """The first coordinate moves fastest."""
    if len(coordinates) == 1:
        return coordinates[0]
    rest = flattened(coordinates[1:], extent[1:])
    return f"{rest if len(coordinates) == 2 else f'({rest})'} * {extent[0]} + {coordinates[0]}"
