"""The ways from a kernel's statement to a buffer: straight, or through a helper, an argument or a method."""

from contextlib import contextmanager

from kernel.spelling import named
from programs import Programs
from tree import fill, fixed, statement

# Each has a definition and a use. BODY is the access to the memory that is named third; PARAMS and ARGUMENTS are the
# index, and the value of a store.
HELPERS = {
    "helper": ("RESULT NAME(PARAMS) {\nUNREAD\nBODY\n}", "NAME(ARGUMENTS)", "BUFFER"),
    "argument": ("RESULT NAME(TYPE cells, PARAMS) {\nUNREAD\nBODY\n}", "NAME(BUFFER, ARGUMENTS)", "cells"),
    "alias": ("RESULT NAME(PARAMS) {\nTYPE cells = BUFFER;\nBODY\n}", "NAME(ARGUMENTS)", "cells"),
    "global alias": ("static TYPE CELLS = BUFFER;\nRESULT NAME(PARAMS) {\nBODY\n}", "NAME(ARGUMENTS)", "CELLS"),
    "template": ("template<typename B> RESULT NAME(B cells, PARAMS) {\nBODY\n}", "NAME(BUFFER, ARGUMENTS)", "cells"),
    "method": (
        "struct VIEW {\nTYPE cells;\nRESULT reach(PARAMS) {\nBODY\n}\n};\n"
        "VIEW NAME() { VIEW view; view.cells = BUFFER; return view; }",
        "NAME().reach(ARGUMENTS)",
        "cells",
    ),
}
WAYS = {"straight": 12, "helper": 5}
HLSL_WAYS = {"argument": 3, "alias": 0.5, "global alias": 0.2, "template": 0.7, "method": 0.2}

# What dshade cannot read, as a declaration and statements. None of them changes what its function does.
UNREADABLE = {
    "hlsl": [
        ("", "static int calls = 0, spare;\ncalls++;"),
        ("struct Flags { uint low : 4; uint high : 28; };", "Flags flags = (Flags)0;"),
        (
            "template<typename T, int N> struct Steps { static int count() { return N; } };\n"
            "template<typename T> struct Steps<T, 0> { static int count() { return 1; } };",
            "int steps = Steps<float, 0>::count();",
        ),
        ("", "float farthest = 1.#INF;"),
        ("", "if (uint odd = item_count % 2) odd++;"),
        ("struct Base { int level; };\nstruct Derived : Base { int level; };", "Derived derived = (Derived)1;"),
    ],
    "glsl": [
        ("", "int passes = 0;\nwhile (bool more = passes < 2) passes++;"),
        ("", "int scope = gl_ScopeWorkgroup;"),
    ],
}


class Routing(Programs):
    share_with_rules = 0  # the untouched kernel must be plain source

    def __init__(self, chance, language):
        super().__init__(chance, language == "hlsl")
        self.language = language
        self.declarations = {}  # what stands above main, in order
        self.unreadable = self.chance.choice(UNREADABLE[language]) if self.maybe(0.05) else None
        self.has_unread_lines = False
        self.ways = [self.weighted(WAYS | HLSL_WAYS if self.hlsl else WAYS) for _ in range(2)]
        self.ways += ["helper"] * bool(self.unreadable)
        self.uses = {}
        self.serial = 0

    @contextmanager
    def changed(self, **values):
        before = {name: getattr(self, name) for name in values}
        vars(self).update(values)
        yield
        vars(self).update(before)

    def global_name(self, stem):
        self.serial += 1
        return f"{stem}_{self.serial}"

    def define(self, pattern, *arguments):
        """Once for each pattern."""
        if pattern and pattern not in self.declarations:
            self.declarations[pattern] = statement(pattern, *arguments)

    def unread(self):
        """Lines for the start of a helper: in a few kernels, one helper has some that dshade cannot read."""
        if not self.unreadable or self.has_unread_lines or self.maybe(0.4):
            return ""
        declaration, lines = self.unreadable
        self.has_unread_lines = self.needs_dxc = True
        self.define(declaration)
        return statement(lines)

    def reach(self, buffer, access, verb):
        """The pattern for that one of an access's verbs, by one of the kernel's ways."""
        way = self.chance.choice(self.ways)
        if "<float>" in getattr(access, verb):
            # A template would have to call it as `cells.template Load<float>`.
            way, self.needs_dxc = way.replace("template", "argument"), True
        if way == "straight" or buffer.layout.resource == "cbuffer":
            return named(getattr(access, verb), CELLS=buffer.cells())
        key = way, buffer.name, access, verb
        if key not in self.uses:
            self.uses[key] = self.accessor(way, buffer, access, verb)
        return self.uses[key]

    def accessor(self, way, buffer, access, verb):
        definition, use, memory = HELPERS[way]
        self.needs_dxc |= way != "helper"
        is_load, name, kind = verb == "load", self.global_name(verb), self.spell(access.kind)
        words = {"BUFFER": buffer.cells(), "TYPE": buffer.type(), "NAME": name, "CELLS": name + "_cells"}
        body = str(fixed(*fill(named(getattr(access, verb), CELLS=named(memory, **words)), "index", "value")))
        words |= {
            "VIEW": name.title(),
            "RESULT": kind if is_load else "void",
            "PARAMS": "uint index" if is_load else f"uint index, {kind} value",
            "ARGUMENTS": "$0" if is_load else "$0, $1",
            "BODY": f"return {body};" if is_load else body,
            "UNREAD": "$0",
        }
        self.define(named(definition, **words), self.unread() if "UNREAD" in definition else "")
        return named(use, **words) + ";" * (not is_load)
