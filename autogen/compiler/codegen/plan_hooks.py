"""Plans the methods that a game overrides, for base classes and for starter modules."""

from autogen.compiler.checking.model import Rpc
from autogen.compiler.codegen.layout import Code, call, prefixed
from autogen.compiler.codegen.plan import Method, make_method
from autogen.compiler.codegen.python_types import PythonTypes
from autogen.compiler.types.names import snake_case


def handler(rpc: Rpc, python_types: PythonTypes, docstring: str) -> Method:
    """Plan an RPC's `handle_` method."""
    return make_method(
        f"handle_{snake_case(rpc.name)}",
        ["self", "sender: int | None", *_parameters(rpc, python_types)],
        paragraphs=[docstring],
    )


def predictor(rpc: Rpc, python_types: PythonTypes) -> Method:
    """Plan an RPC's `predict_` method."""
    return make_method(
        f"predict_{snake_case(rpc.name)}",
        ["self", *_parameters(rpc, python_types)],
        paragraphs=[f"Override to predict {rpc.python_name} on the owner."],
    )


def input_methods(input_class: str) -> list[Method]:
    """Plan `create_input` and `process_input`."""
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


def _parameters(rpc: Rpc, python_types: PythonTypes) -> list[Code]:
    return [
        prefixed(f"{param.python_name}: ", python_types.read_type(param.type))
        for param in rpc.params
    ]
