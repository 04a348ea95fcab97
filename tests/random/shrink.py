"""Makes a failing program small, one node at a time."""

import time


def nearest_alike(node, kind):
    for child in node.children():
        yield from [child] if child.kind == kind else nearest_alike(child, kind)


def replacements(node):
    if node.plainest is not None:
        yield [node.plainest]
        for inner in nearest_alike(node, node.kind):
            yield inner.parts


def shrink(tree, still_fails, seconds):
    """Changes `tree` in place. `still_fails` judges it as it then stands."""
    deadline = time.monotonic() + seconds

    def replace(node):
        original, length = node.parts, len(str(node))
        for parts in list(replacements(node)):
            node.parts = parts
            if time.monotonic() < deadline and len(str(node)) < length and still_fails():
                return True
        node.parts = original
        return False

    def visit(node, may_change):
        """Later nodes go first, because they use what earlier ones declare."""
        changed = False
        while may_change(node) and replace(node):
            changed = True
        return any([changed] + [visit(child, may_change) for child in reversed(node.children())])

    while visit(tree, lambda node: node.plainest == "") | visit(tree, lambda node: True):
        pass
