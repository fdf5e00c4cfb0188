"""A lab's own decision rules: `rule`, and the files that a study names under `plugins`.

Planning a workflow needs only each rule's name and parameters. It reads those from the file's
text, and so waits for none of the libraries that the file imports.
"""

from __future__ import annotations

import ast
import hashlib
import inspect
import math
import re
import sys
import traceback
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

from searchfit.errors import InputError, unknown_name
from searchfit.observer.model import Model
from searchfit.observer.parameters import Bounds, Parameter, Params
from searchfit.observer.parts import DEFAULT_PARTS, OPTIONAL_PARTS, Observer
from searchfit.observer.rules import RULES, Rule
from searchfit.trials.names import TASKS

if TYPE_CHECKING:
    from searchfit.geometry import Floats
    from searchfit.observer.scenes import Scene

Function = TypeVar("Function", bound=Callable[..., Any])

_TABLE_COLUMNS = {
    *("experiment", "subject", "condition", "task", "model", "n_trials", "n_params", "aic", "bic"),
    *("log_likelihood", "at_bound", "undetermined", "facts", "formulas", "simulated", "set_size"),
}
_GUESSES = 7
_MODULE_PREFIX = "searchfit_plugin_"


def rule(task: str, bounds: Bounds | None = None) -> Callable[[Function], Function]:
    """Make a function a decision rule, which models then name like any other.

    The function takes `x`, the measurements minus the target (minus the reference, in
    categorization) in doubled radians, and `kappa`, their concentrations. Both have a row per
    observation and the items on the last axis. Each further argument is one number: a parameter if
    `bounds` names it, and otherwise the trial's value in the column of that name. The docstring
    becomes the rule's methods text.

    Args:
        task: In `detection` and `categorization` the function returns a margin per row, and the
            answer is 1 where that is positive. In `localization` it returns a score per item, and
            the highest is reported.
        bounds: The lowest and highest value of each of the rule's parameters.

    Returns:
        A decorator, which leaves the function as it is.

    Examples:
        >>> import numpy as np
        >>> import searchfit as sf
        >>> @sf.rule("detection", bounds={"threshold": (0.1, 100)})
        ... def summed(x, kappa, threshold):
        ...     return (kappa * np.cos(x)).sum(axis=-1) - threshold
        >>> trials = sf.example_trials().query("subject == '1' and task == 'detection'")
        >>> sf.Likelihood(trials, "summed+constant")
        <Likelihood of summed+constant for 300 trials, with the parameters J, tau, threshold>
    """
    if not isinstance(task, str):
        raise InputError('Give the rule its task, as in `@sf.rule("detection")`.')

    def register(function: Function) -> Function:
        arguments = inspect.signature(function).parameters.values()
        made = OwnRule(
            name=getattr(function, "__name__", repr(function)),
            task=task,
            bounds=bounds or {},
            arguments=[
                e.name for e in arguments if e.kind not in (e.VAR_POSITIONAL, e.VAR_KEYWORD)
            ],
            defaults=[each.name for each in arguments if each.default is not each.empty],
            text=inspect.getdoc(function) or "",
        )
        made.function = function
        RULES[made.name] = made
        return function

    return register


class OwnRule(Rule):
    """A rule that is one function of the measurements, and assumes nothing about the design."""

    is_own = True
    assumes_distractors = False
    function: Callable[..., Any] | None = None
    """None until the file is run."""
    file: Plugin | None = None

    def __init__(
        self,
        name: str,
        task: str,
        bounds: Bounds,
        arguments: Sequence[str],
        defaults: Collection[str],
        text: str,
    ) -> None:
        self.name, self.tasks, self.text = name.lower(), (task,), text
        try:
            _check(self.name, task, bounds, arguments[2:], defaults)
            if len(arguments) < 2 or set(arguments[:2]) & set(bounds):
                raise InputError("Its first two arguments must be `x` and `kappa`.")
            self._parameters = [_parameter(key, pair, task) for key, pair in bounds.items()]
        except InputError as error:
            raise InputError(f"The rule `{name}` cannot be used. {error}") from None
        self.columns = tuple(each for each in arguments[2:] if each not in bounds)

    def criterion_parameters(self, set_sizes: Collection[int]) -> list[Parameter]:
        return list(self._parameters)

    def criterion(self, params: Params, set_size: int) -> float:
        return 0.0

    def parameters(self, set_sizes: Collection[int], tasks: Collection[str]) -> list[Parameter]:
        return self.criterion_parameters(set_sizes) if self.tasks[0] in tasks else []

    def refusal(self, scene: Scene) -> str:
        if scene.task in self.tasks:
            return ""
        return (
            f"The rule `{self.name}` is for {self.tasks[0]}, and there are {scene.task} trials. "
            f"Select the {self.tasks[0]} trials."
        )

    def apply(self, observer: Observer, params: Params) -> None:
        values = tuple((each.name, params[each.name]) for each in self._parameters)
        observer.variable, observer.criterion = _Variable(self, values), 0.0

    def __getstate__(self) -> dict[str, Any]:
        """Another process runs the file itself."""
        return {**vars(self), "function": None} if self.file else vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """So that a worker process knows the rule by name too."""
        vars(self).update(state)
        RULES[self.name] = self

    def called(self, x: Floats, kappa: Floats, values: Mapping[str, Any]) -> Floats:
        """The function's checked result for observations × items."""
        import numpy as np

        if self.function is None and self.file:
            self.function = _run(self.file)[self.name].function
        assert self.function
        try:
            with np.errstate(all="ignore"):
                result = np.asarray(self.function(x, kappa, **values))
        except Exception as error:
            file = getattr(getattr(self.function, "__code__", None), "co_filename", "")
            raise self._fault(f"raised {_described(error, file)}", values) from error
        scores = self.tasks[0] == "localization"
        if result.dtype.kind not in "biuf":
            raise self._fault("returned no real numbers. End it with `return`", values)
        if result.shape != (x.shape if scores else x.shape[:-1]):
            wanted = "a score per item" if scores else "one margin per row, as by `.sum(axis=-1)`"
            problem = f"returned the shape {result.shape} for an `x` of shape {x.shape}"
            raise self._fault(f"{problem}. It must return {wanted}", values)
        if np.isnan(result).any():
            row = np.nonzero(np.isnan(result))[0][0]
            seen = [", ".join(f"{value:.3g}" for value in each[row]) for each in (x, kappa)]
            raise self._fault(
                f"returned NaN for x = [{seen[0]}] and kappa = [{seen[1]}]. Look for 0/0, "
                "overflow or the logarithm of a negative number: kappa can be from 1e-10 to 1e4",
                values,
            )
        return result

    def _fault(self, problem: str, values: Mapping[str, Any]) -> InputError:
        given = ", ".join(f"{name} = {value}" for name, value in values.items())
        return InputError(
            f"The rule `{self.name}` {problem}." + (f" It was given {given}." if given else "")
        )


@dataclass(frozen=True)
class _Variable:
    """A rule at some values of its parameters, as an observer's decision variable."""

    rule: OwnRule
    values: tuple[tuple[str, float], ...]

    def __call__(self, x: Floats, kappa: Floats, scene: Scene, cues: Mapping[str, Any]) -> Floats:
        import numpy as np

        # Items × trials × the rest. NumPy sums fastest over an axis that comes first in memory.
        x, kappa = x.T, np.broadcast_to(kappa, x.shape).T
        columns = [cues[name] for name in self.rule.columns]
        alike: dict[tuple, list[int]] = {}
        for trial in range(x.shape[1]):
            alike.setdefault(tuple(each[trial] for each in columns), []).append(trial)
        result = np.empty(x.shape if scene.task == "localization" else x.shape[1:])
        by_item = result if scene.task == "localization" else result[None]
        for told, trials in alike.items():
            # As NumPy's own numbers, which take `[..., None]` and divide by 0 as arrays do.
            values = {name: np.float64(value) for name, value in self.values}
            values |= zip(self.rule.columns, told, strict=True)
            # Copies, which the function is free to change.
            rows = [each.take(trials, axis=1).reshape(len(x), -1).T for each in (x, kappa)]
            own = self.rule.called(rows[0], rows[1], values).T
            by_item[:, trials] = own.reshape(-1, len(trials), *x.shape[2:])
        return result.T


def _check(
    name: str, task: str, bounds: Bounds, further: Sequence[str], defaults: Collection[str]
) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise InputError("Name it by up to 40 letters, digits and underscores, the first a letter.")
    parts = (*DEFAULT_PARTS, *OPTIONAL_PARTS.values())
    if name in [each.name for each in (*RULES.values(), *parts) if not isinstance(each, OwnRule)]:
        raise InputError("A built-in rule or part has that name. Rename it.")
    if task not in TASKS:
        raise unknown_name("task", task, list(TASKS))
    if not isinstance(bounds, Mapping):
        raise InputError('Give its bounds as in `bounds={"threshold": (0.1, 100)}`.')
    theirs = [each for part in parts for each in part.parameters({1}, TASKS)]
    taken = _TABLE_COLUMNS.union(*((each.name, each.family) for each in theirs))
    for key in bounds:
        if key not in further:
            raise InputError(f"`bounds` names {key!r}, which is no argument after `x` and `kappa`.")
        if key in taken or re.fullmatch(r"J\d+", key):
            raise InputError(f"A part or a table already uses the name {key!r}. Rename it.")
    for key in further:
        if key in defaults and key not in bounds:
            raise InputError(
                f"`{key}` has a default, so it could be a constant or a column. Remove the "
                "default, or set the constant inside the function."
            )


def _parameter(name: str, pair: Any, task: str) -> Parameter:
    """One between 0 and 1 is a probability, and another positive one varies by factors."""
    ends = list(pair) if isinstance(pair, Iterable) else [pair]
    numbers = all(isinstance(end, Real) and math.isfinite(end) for end in ends)
    if not (numbers and len(ends) == 2 and ends[0] < ends[1]):
        raise InputError(f"The bounds of {name} are {pair!r}; give a lower and a higher number.")
    low, high = map(float, ends)
    shares = [(step + 0.5) / _GUESSES for step in range(_GUESSES)]
    linear = Parameter(
        name,
        low=low,
        high=high,
        limits=(-math.inf if low < 0 else 0, math.inf),
        guesses=tuple(low + share * (high - low) for share in shares),
        scale="linear",
        task=task,
        unit=(high - low) / _GUESSES,
    )
    if low >= 0 and high <= 1:
        return replace(linear, limits=(0, 1), is_rate=True)
    if low <= 0:
        return linear
    guesses = tuple(low * (high / low) ** share for share in shares)
    return replace(linear, limits=(min(low, 1e-12), math.inf), guesses=guesses, scale="log", unit=1)


@dataclass(frozen=True)
class Plugin:
    """A file of rules, as it was when it was read."""

    path: Path
    source: bytes

    @property
    def checksum(self) -> str:
        return hashlib.sha256(self.source).hexdigest()


def load_plugins(paths: Iterable[str | Path]) -> None:
    """Make the rules in these files known by name."""
    found: dict[str, OwnRule] = {}
    for path in paths:
        try:
            plugin = Plugin(Path(path).resolve(), Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"The plugin {path} cannot be read: {error.strerror}.") from None
        for name, own in _rules_in(plugin).items():
            if (other := found.setdefault(name, own).file) and other.source != plugin.source:
                raise InputError(f"{other.path} and {path} both have a rule `{name}`. Rename one.")
    RULES.update(found)


def plugin_of(model: str) -> Plugin | None:
    """The file that a model's rule comes from, if it comes from one."""
    own = Model.parse(model).rule
    return own.file if isinstance(own, OwnRule) else None


@cache
def _rules_in(plugin: Plugin) -> dict[str, OwnRule]:
    try:
        rules = _declared(ast.parse(plugin.source, plugin.path))
    except SyntaxError as error:
        raise InputError(f"{plugin.path}, line {error.lineno}: {error.msg}.") from None
    except InputError as error:
        raise InputError(f"{plugin.path}: {error}") from None
    rules = rules or _run(plugin)
    if not rules:
        raise InputError(f'{plugin.path} has no rule. Put `@sf.rule("detection")` above one.')
    for own in rules.values():
        own.file = plugin
    return rules


def _declared(tree: ast.Module) -> dict[str, OwnRule]:
    """The rules as the text declares them, or none if only running it can tell."""
    rules = {}
    for node in tree.body:
        match node:
            case ast.FunctionDef(decorator_list=[ast.Call() as call]) if _is_rule(call.func):
                try:
                    given = dict(zip(("task", "bounds"), map(ast.literal_eval, call.args)))  # noqa: B905
                    given |= {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
                except ValueError:
                    return {}
                if set(given) - {"bounds"} != {"task"} or node.args.kwonlyargs:
                    return {}
                names = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
                rules[node.name.lower()] = OwnRule(
                    name=node.name,
                    task=given["task"],
                    bounds=given.get("bounds") or {},
                    arguments=names,
                    defaults=names[len(names) - len(node.args.defaults) :],
                    text=ast.get_docstring(node) or "",
                )
    return rules if len(rules) == sum(map(_is_rule, ast.walk(tree))) else {}


def _is_rule(node: ast.AST) -> bool:
    return getattr(node, "attr", None) == "rule" or getattr(node, "id", None) == "rule"


@cache
def _run(plugin: Plugin) -> dict[str, OwnRule]:
    """Run the text that was read. An import could take stale bytecode, or a later edit."""
    module = ModuleType(_MODULE_PREFIX + plugin.checksum[:16])
    module.__file__, before = str(plugin.path), dict(RULES)
    sys.modules[module.__name__] = module
    try:
        exec(compile(plugin.source, plugin.path, "exec", dont_inherit=True), vars(module))
        made = {name: own for name, own in RULES.items() if own is not before.get(name)}
        return {name: own for name, own in made.items() if isinstance(own, OwnRule)}
    except Exception as error:
        cause = _described(error, str(plugin.path))
        raise InputError(f"The plugin {plugin.path.name} raised {cause}.") from error
    finally:
        RULES.clear()
        RULES.update(before)


def _described(error: Exception, file: str) -> str:
    lines = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == file]
    place = f" in {Path(file).name}, line {lines[-1].lineno}" if lines else ""
    return f"{type(error).__name__}{place}: {str(error).rstrip('.')}"
