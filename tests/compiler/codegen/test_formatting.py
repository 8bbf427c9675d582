"""Whatever the names and the text, the output is as black and ruff want it.

For a longer run, set LAYOUT_SEEDS to a number of projects, such as 300.
"""

import ast
import os
import random
from xml.sax.saxutils import quoteattr

import black

from autogen.compiler import generate
from tests.compiler.support import PYPROJECT, tool

SEEDS = int(os.environ.get("LAYOUT_SEEDS", "8"))
PIECES = [
    *["a", "word", "w" * 30, " ", " ", "  ", "\n", "\t", "#", "'", '"', '"""', "\\"],
    *["{{", "rt.", ",", "=", "é", "\u65e5\u672c", "\u0301", "\u2028", "\xa0", "\u2019"],
    *["# fmt: off", "# noqa", "# type: x", "\\N{DASH}", "\U0001f600"],
]


class RandomProject:
    """Writes definitions whose lines fall on both sides of the limit."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.longest = self.rng.choice([8, 16, 24, 32, 48, 80])
        self.count = 0

    def name(self):
        self.count += 1
        return f"N{self.count}" + "x" * self.rng.randrange(self.longest)

    def text(self):
        length = self.rng.choice([0, 1, 2, 5, 12, 40])
        return quoteattr("".join(self.rng.choices(PIECES, k=length)))

    def named(self):
        return f'Name="{self.name()}" Description={self.text()}'

    def files(self):
        choose = self.rng.choice
        enum, value, struct, first, second = [self.name() for _ in range(5)]
        word = "".join(
            self.rng.choices("ab é\u65e5", k=self.rng.randrange(self.longest))
        )
        kinds = [
            'Type="int"',
            'Type="Vector3" Init="Vector3(1e20, -0.5, 1e-7)"',
            'Type="Transform" Init="{{1, 2, 3}}"',
            'Type="pair&lt;int, Vector2&gt;"',
            f'Type="string" Init="\'{word}\'"',
            f'Type="{enum}" Init="{value}"',
            f'Type="{struct}"',
        ]

        def typed(tag, more=""):
            kind = choose(kinds[:-1] if tag == "Field" else kinds)
            if tag == "Param":
                kind = kind.partition(" Init")[0]
            return f"<{tag} {kind} {self.named()} {more}/>"

        def flags(*names):
            return " ".join(f'{name}="{choose("01")}"' for name in names)

        def members():
            to = choose(["Client", "Autonomous"])
            roles = f'ReplicateFrom="Authority" ReplicateTo="{to}" '
            roles += flags("IsRewindable", "IsPublic", "ExposeToEditor")
            events = flags("GenerateEventBindings")
            source, target = choose([("Autonomous", "Authority"), ("Authority", to)])
            return f"""{typed("NetworkProperty", f"{roles} {events}")}
                <NetworkProperty Type="{choose([enum, "Vector3"])}" {self.named()} {roles}
                    Container="{choose(["Array", "Vector"])}" Count="2" {events}/>
                {typed("ArchetypeProperty", f"Suffix={self.text()}")} {typed("NetworkInput")}
                <RemoteProcedure {self.named()} InvokeFrom="{source}" HandleOn="{target}"
                    {events}>{typed("Param") * choose([0, 1])}</RemoteProcedure>"""

        def component(name, body):
            return f"""<Component Name="{name}" Namespace="Game" Description={self.text()}
                Hooks="{choose(["", "Replication Rewind Prediction"])}">{body}</Component>"""

        relation = f"""<ComponentRelation Constraint="Weak" Name="{first}"
            HasController="1" Description={self.text()}/>"""
        return {
            "Game.AutoTypes.xml": f"""<Types Namespace="Game">
                <Enum Name="{enum}" Description={self.text()}>
                    <Value {self.named()}/><Value Name="{value}"/></Enum>
                <Struct Name="{struct}" Description={self.text()}>{typed("Field")}</Struct>
                <Constant {self.named()} Type="string" Value="'{word}'"/>
                <Alias {self.named()} Type="vector&lt;{struct}&gt;"/></Types>""",
            f"{first}.AutoComponent.xml": component(first, members()),
            f"{second}.AutoComponent.xml": component(second, relation + members()),
        }


def test_random_names_and_text_give_output_that_black_and_ruff_leave(tmp_path):
    for seed in range(SEEDS):
        folder = tmp_path / f"seed{seed}"
        folder.mkdir()
        for name, text in RandomProject(seed).files().items():
            (folder / name).write_text(text, encoding="utf-8")
        outcome = generate([folder], folder / "output")
        assert outcome.ok, outcome.diagnostics
        for path in folder.rglob("*.py"):
            text = path.read_text(encoding="utf-8")
            ast.parse(text)
            assert black.format_str(text, mode=black.Mode()) == text, path
    tool(tmp_path, "ruff", "check", "--isolated", ".")
    tool(tmp_path, "ruff", "check", "--config", PYPROJECT, ".")
