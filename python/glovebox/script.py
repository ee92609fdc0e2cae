"""Reads a model's Python as a list of calls with literal arguments. Nothing of it is ever executed."""
import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .errors import BadInput

MAX_LENGTH = 200_000
MAX_STATEMENTS = 1000
_MODULES = ("pyautogui", "time")
_SETTINGS = ("pyautogui.PAUSE", "pyautogui.FAILSAFE")
_FENCE = re.compile(r"```(?:python|py)?[ \t]*\n?(.*)```", re.DOTALL)


@dataclass(frozen=True)
class Call:
    function: str
    """Such as "pyautogui.click"."""
    arguments: Sequence[object]
    keywords: dict[str, object]
    line: int


def unfenced(text: str) -> str:
    fenced = _FENCE.fullmatch(text.strip())
    return (fenced[1] if fenced else text).strip()


def read_calls(untrusted: str) -> list[Call]:
    if len(untrusted) > MAX_LENGTH:
        raise BadInput(f"An action has at most {MAX_LENGTH} characters.")
    try:
        return list(_Reader().block(ast.parse(untrusted).body))
    except SyntaxError as problem:
        raise BadInput(f"Line {problem.lineno or 1} is not Python: {problem.msg}.") from None
    except (RecursionError, MemoryError):
        raise BadInput("The action is nested too deeply.") from None
    except BadInput:
        raise
    except ValueError as problem:
        raise BadInput(f"The action is not Python: {problem}.") from None


def _unsupported(node: ast.AST, what: str) -> BadInput:
    return BadInput(f"Line {node.lineno}: {what}")


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return f"{node.value.id}.{node.attr}"
    return ""


class _Reader:
    def __init__(self) -> None:
        self._names: dict[str, object] = {}
        self._statements = 0

    def block(self, statements: Sequence[ast.stmt]) -> Iterator[Call]:
        for statement in statements:
            self._statements += 1
            if self._statements > MAX_STATEMENTS:
                raise BadInput(f"An action has at most {MAX_STATEMENTS} statements, with its loops written out.")
            yield from self._statement(statement)

    def _statement(self, statement: ast.stmt) -> Iterator[Call]:
        match statement:
            case ast.Expr(value=ast.Call() as call):
                yield self._call(call)
            case ast.Pass() | ast.Expr(value=ast.Constant()):
                pass
            case ast.Import(names=names) if all(one.name in _MODULES and not one.asname for one in names):
                pass
            case ast.Assign(targets=[target], value=value):
                self._assign(target, self._value(value))
            case ast.For(target=target, iter=over, body=body, orelse=[]):
                for item in self._items(over):
                    self._assign(target, item)
                    yield from self.block(body)
            case ast.With(items=[ast.withitem(context_expr=ast.Call() as hold, optional_vars=None)], body=body) \
                    if _dotted(hold.func) == "pyautogui.hold":
                held = self._call(hold)
                yield Call("pyautogui.keyDown", [*held.arguments, *held.keywords.values()], {}, held.line)
                yield from self.block(body)
                yield Call("pyautogui.keyUp", [*held.arguments, *held.keywords.values()], {}, held.line)
            case _:
                raise _unsupported(statement, "only calls of pyautogui and time.sleep are performed.")

    def _call(self, call: ast.Call) -> Call:
        if not _dotted(call.func) or any(keyword.arg is None for keyword in call.keywords):
            raise _unsupported(call, "only plain calls of pyautogui and time.sleep are performed.")
        keywords = {str(one.arg): self._value(one.value) for one in call.keywords if one.arg != "tween"}
        return Call(_dotted(call.func), [self._value(one) for one in call.args], keywords, call.lineno)

    def _assign(self, target: ast.expr, value: object) -> None:
        if isinstance(target, ast.Name):
            self._names[target.id] = value
        elif isinstance(target, ast.Tuple) and isinstance(value, list) and len(value) == len(target.elts):
            for part, item in zip(target.elts, value):
                self._assign(part, item)
        elif _dotted(target) not in _SETTINGS:
            raise _unsupported(target, "only a name can be given a value.")

    def _items(self, node: ast.expr) -> Sequence[object]:
        match node:
            case ast.Call(func=ast.Name(id="range"), args=arguments, keywords=[]):
                bounds = [bound for bound in map(self._value, arguments) if isinstance(bound, int)]
                if 1 <= len(bounds) == len(arguments) <= 3 and bounds[2:] != [0]:
                    return range(*bounds)
            case _:
                if isinstance(items := self._value(node), list | str):
                    return items
        raise _unsupported(node, "a loop goes over a range of whole numbers, a list or a text.")

    def _value(self, node: ast.expr) -> object:
        match node:
            case ast.Constant(value=value):
                return value
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
                return -number
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return [self._value(item) for item in items]
            case ast.Name(id=name) if name in self._names:
                return self._names[name]
        raise _unsupported(node, "a value must be written out, since nothing is computed.")
