"""Parses a Type or an Init. Nothing here is ever evaluated as code.

    value     = operand ("|" operand)*
    operand   = ("+" | "-")? (number | text | name arguments? | "{" values "}")
    arguments = "(" values ")" | "{" values "}"
    name      = "::"? word ("::" word)* ("<" values ">" ("::" word)*)?

A type is a name. The results are immutable tuples, so they are cached by their text.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from autogen.compiler.messages import quote

MAX_NESTING = 32

_TOKEN = re.compile(
    r"""\s*(?:
      (?P<number>\.?[0-9](?:[eE][+-]|[\w.'])*)
    | (?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    | (?P<word>(?:[A-Za-z_]|\$\{\w+\})(?:\w|\$\{\w+\})*)
    | (?P<symbol>::|\S))""",
    re.VERBOSE | re.ASCII,
)
_INTEGER = re.compile(r"(0x[0-9a-f]+|0b[01]+|[0-9]+)(?:u?l{0,2}|l{1,2}u)")
_REAL = re.compile(r"((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?)[fl]?")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\\": "\\", '"': '"', "'": "'"}
_C_TYPE_WORDS = {"unsigned", "signed", "short", "long", "int", "char", "double"}
# Patterns of syntax from other languages, mostly Python, with the advice for each.
_COMMON_MISTAKES = {
    "invalid-type": {
        r"\w+\[[0-9]": 'give the element\'s type, with Container="Array" and a Count',
        r"\w+\[": "write vector&lt;T&gt;, array&lt;T, N&gt; or pair&lt;A, B&gt;",
        r"[A-Za-z_]\w*\.": "write :: in place of the dot",
    },
    "invalid-init": {
        r"-?[0-9]+,[0-9]+f?$": "write a decimal point, not a comma",
        r"\[|-?[0-9.]+f?,": "put the parts in braces: {1, 2, 3}",
        r"-?[0-9]+_": "write the number without underscores",
        r"[A-Za-z_]\w*\.": "write :: in place of the dot",
        r"\w*[({]\s*\w+\s*=": "give the parts in order, without their names",
    },
}


class ExpressionError(Exception):
    """A problem with one attribute's value. The caller that knows the node reports it.

    `replace` is a misspelt word and its correction. `may_be_valid_cpp` marks what we
    cannot read but a C++ compiler might. With `--target o3de`, that is not reported.
    """

    def __init__(
        self,
        rule: str,
        message: str,
        suggestion: str = "",
        replace: tuple[str, str] | None = None,
        *,
        may_be_valid_cpp: bool = False,
    ) -> None:
        super().__init__(message)
        self.rule = rule
        self.message = message
        self.suggestion = suggestion
        self.replace = replace
        self.may_be_valid_cpp = may_be_valid_cpp


class Number(NamedTuple):
    """A numeric literal, with its sign."""

    value: int | float


class Text(NamedTuple):
    """A string literal, with its escapes decoded."""

    value: str


class Name(NamedTuple):
    """A type, constant or function, perhaps a template: `AZStd::array<float, 3>`."""

    path: str
    template: tuple[Expression, ...] | None = None


class Call(NamedTuple):
    """A call or constructor: `Vector3(1, 0, 0)`, `Vector3{1, 0, 0}`, `{1, 0}`."""

    name: Name | None
    arguments: tuple[Expression, ...]
    braced: bool = True


class Negated(NamedTuple):
    """A minus sign before something that is not a literal: `-MaxSpeed`."""

    operand: Expression


class Union(NamedTuple):
    """Operands joined by a bitwise or: `Haste | Shield`."""

    operands: tuple[Expression, ...]


Expression = Number | Text | Name | Call | Negated | Union


@lru_cache(maxsize=4096)
def parse_type(text: str) -> Name:
    """Parse a Type attribute, or raise ExpressionError."""
    parser = _Parser(text, "invalid-type", "write a type such as float or Vector3")
    name = parser.name()
    parser.expect("")
    return name


@lru_cache(maxsize=4096)
def parse_value(text: str) -> Expression:
    """Parse an Init, a Count or a similar attribute, or raise ExpressionError."""
    advice = "write a literal, a constant or a constructor; there is no arithmetic"
    parser = _Parser(text, "invalid-init", advice)
    value = parser.value()
    parser.expect("")
    return value


class _Parser:
    def __init__(self, text: str, rule: str, advice: str) -> None:
        self._text, self._rule, self._advice = text, rule, advice
        self._tokens = _TOKEN.finditer(text)
        self._depth = 0
        self._kind: str | None = None
        self._token = ""
        self._advance()

    def value(self) -> Expression:
        """Read the grammar's `value`."""
        operands = [self._operand()]
        while self._accept("|"):
            operands.append(self._operand())
        return Union(tuple(operands)) if len(operands) > 1 else operands[0]

    def name(self) -> Name:
        """Read the grammar's `name`."""
        self._accept("const")
        self._accept("::")
        path = self._word()
        if path in _C_TYPE_WORDS:
            while self._token in _C_TYPE_WORDS:
                path += f" {self._advance()}"
        template = None
        while True:
            if self._accept("::"):
                path += f"::{self._word()}"
            elif template is None and self._accept("<"):
                template = self._values(">")
            else:
                return Name(path, template)

    def expect(self, token: str) -> None:
        """Skip `token`, or raise ExpressionError. The end of the text is ""."""
        if not self._accept(token):
            raise self._unexpected()

    def _operand(self) -> Expression:
        if self._accept("-"):
            operand = self._unsigned()
            if isinstance(operand, Number):
                return Number(-operand.value)
            return Negated(operand)
        self._accept("+")
        return self._unsigned()

    def _unsigned(self) -> Expression:
        if self._kind == "number":
            number = Number(self._number())
            self._advance()
            return number
        if self._kind == "text":
            body = self._advance()[1:-1]
            return Text(re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[0]), body))
        name = None if self._token in ("{", "(") else self.name()
        for opening, closing in ("{}", "()"):
            if self._accept(opening):
                return Call(name, self._values(closing), opening == "{")
        assert name is not None
        return name

    def _values(self, closing: str) -> tuple[Expression, ...]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            message = f"brackets are nested more than {MAX_NESTING} deep"
            raise ExpressionError("limit-exceeded", message, "simplify it")
        values = []
        while not self._accept(closing):
            values.append(self.value())
            if self._token != closing:
                self.expect(",")
        self._depth -= 1
        return tuple(values)

    def _number(self) -> int | float:
        token = self._token.replace("'", "").lower()
        if len(token) > 100:
            raise self._unexpected()
        if match := _INTEGER.fullmatch(token):
            if re.fullmatch("0+[1-9][0-9]+|0+[89]", match[1]):
                message = f"{self._token} is octal in C++ and decimal to most readers"
                raise self._error(message, "remove the leading zero")
            return int(match[1], 10 if match[1].isdigit() else 0)
        if match := _REAL.fullmatch(token):
            return float(match[1])
        raise self._unexpected()

    def _word(self) -> str:
        if self._kind != "word":
            raise self._unexpected()
        return self._advance()

    def _accept(self, token: str) -> bool:
        if self._token != token:
            return False
        self._advance()
        return True

    def _advance(self) -> str:
        passed = self._token
        match = next(self._tokens, None)
        self._kind = match.lastgroup if match else None
        self._token = match[0].lstrip() if match else ""
        return passed

    def _unexpected(self) -> ExpressionError:
        token, mistakes = self._token, _COMMON_MISTAKES[self._rule]
        found = f"{quote(token)} is unexpected" if token else "it ends early"
        tips = (
            tip for mistake, tip in mistakes.items() if re.match(mistake, self._text)
        )
        advice = next(tips, self._advice)
        return self._error(f"cannot read {quote(self._text)}: {found}", advice)

    def _error(self, message: str, advice: str) -> ExpressionError:
        return ExpressionError(self._rule, message, advice, may_be_valid_cpp=True)
