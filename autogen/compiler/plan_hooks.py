"""The plans of the methods that a game overrides, for base classes and for starters."""

from __future__ import annotations

from autogen.compiler.layout import Code, call, prefixed
from autogen.compiler.model import Rpc
from autogen.compiler.names import snake_case
from autogen.compiler.plan import Method, make_method
from autogen.compiler.spelling import Spelling


def handler(rpc: Rpc, spelling: Spelling, docstring: str) -> Method:
    return make_method(
        f"handle_{snake_case(rpc.name)}",
        ["self", "sender: int | None", *_parameters(rpc, spelling)],
        paragraphs=[docstring],
    )


def predictor(rpc: Rpc, spelling: Spelling) -> Method:
    return make_method(
        f"predict_{snake_case(rpc.name)}",
        ["self", *_parameters(rpc, spelling)],
        paragraphs=[f"Override to predict {rpc.python_name} on the owner."],
    )


def input_methods(input_class: str) -> list[Method]:
    return [
        make_method(
            "create_input",
            ["self", "dt: float"],
            input_class,
            ["Return this tick's input. It is called on the owner."],
            call(f"return {input_class}"),
        ),
        make_method(
            "process_input",
            ["self", f"input: {input_class}", "dt: float"],
            paragraphs=["Apply one input, on the owner and on the authority alike."],
        ),
    ]


def _parameters(rpc: Rpc, spelling: Spelling) -> list[Code]:
    return [
        prefixed(f"{param.python_name}: ", spelling.read_type(param.type))
        for param in rpc.params
    ]
