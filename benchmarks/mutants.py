"""Mutation testing of the gate and the statistics: `make mutants` prints each change that no test notices.

The changes are mutmut's, and `OPPOSITES`. mutmut's own runner leaves out properties and constants. Here each mutant
is put into a fork of a pytest that has collected, and the quickest tests that reach its line are run.
"""

import gc
import multiprocessing
import os
import resource
import sys
import time
from collections import Counter
from importlib import import_module
from itertools import accumulate
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple

import coverage
import hypothesis
import libcst as cst
import pytest
from _pytest.runner import runtestprotocol
from libcst.metadata import ParentNodeProvider, PositionProvider
from mutmut.mutation.mutators import mutation_operators

# The other kinds reword a message or put `None` where the type checker refuses it.
KINDS = {"number", "name", "assignment.augmented", "operator.unary", "keyword", "operator", "if_expression"}
OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
SECONDS_A_MUTANT = 0.6
FORKS = multiprocessing.get_context("fork")


class Mutant(NamedTuple):
    file: Path
    line: int
    statement: cst.CSTNode  # At the module's top level.
    function: str | None  # `None` for a constant.
    old: cst.CSTNode
    new: cst.CSTNode


def code_of(node):
    return cst.Module([]).code_for_node(node)


def mutants_of(file):
    tree = cst.MetadataWrapper(cst.parse_module(file.read_text(encoding="utf-8")))
    parents, positions = tree.resolve(ParentNodeProvider), tree.resolve(PositionProvider)
    for node in positions:
        changes = [
            new
            for fitting, kind, change in mutation_operators
            if kind in KINDS and isinstance(node, fitting)
            for new in change(node)
        ]
        if isinstance(node, cst.Name) and node.value in OPPOSITES:
            changes.append(node.with_changes(value=OPPOSITES[node.value]))
        if not changes:
            continue
        path = [node]
        while (parent := parents[path[0]]) is not tree.module:
            path.insert(0, parent)
        scopes = [each for each in path if isinstance(each, cst.ClassDef | cst.FunctionDef)]
        depth = next((n + 1 for n, each in enumerate(scopes) if isinstance(each, cst.FunctionDef)), 0)
        # What runs when a class or function is defined cannot be changed afterwards.
        if any(isinstance(each, cst.Annotation | cst.Decorator | cst.Param) for each in path) or (scopes and not depth):
            continue
        line = positions[node].start.line
        function = ".".join(each.name.value for each in scopes[:depth]) or None
        yield from (Mutant(file, line, path[0], function, node, new) for new in changes)


def module_of(file):
    return import_module(".".join(file.with_suffix("").parts))


def plant(mutant, functions):
    code = compile(code_of(mutant.statement.deep_replace(mutant.old, mutant.new)), "mutant", "exec")
    names = vars(module_of(mutant.file))
    if mutant.function:
        for part in mutant.function.split("."):
            code = next(each for each in code.co_consts if isinstance(each, CodeType) and each.co_name == part)
        functions[names["__name__"], mutant.function].__code__ = code
        return
    before = dict(names)
    exec(code, names)
    for name in (name for name, value in before.items() if names[name] is not value):
        for module in (module for key, module in sys.modules.items() if key.startswith("sjp_audit")):
            if vars(module).get(name) is before[name]:
                setattr(module, name, names[name])


def run_tests(tests):
    for test, following in zip(tests, [*tests[1:], None], strict=True):
        yield runtestprotocol(test, log=False, nextitem=following)


class Run:
    """A pytest plugin that takes the place of its loop over the tests."""

    def __init__(self, files):
        self.files, self.is_mutated = files, False

    def pytest_plugin_registered(self, plugin_name):
        if plugin_name.endswith("conftest.py"):
            unshrunk = hypothesis.settings(phases=[hypothesis.Phase.explicit, hypothesis.Phase.generate])
            hypothesis.settings.register_profile("unshrunk", unshrunk)
            hypothesis.settings.load_profile("unshrunk")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call):
        if self.is_mutated and call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
            os._exit(1)  # Spares the traceback.

    def pytest_runtestloop(self, session):
        assert not session.testsfailed, "Some tests could not be collected."
        mutants = [mutant for file in self.files if module_of(file) for mutant in mutants_of(file)]
        self.functions = {
            (each.__globals__.get("__name__"), each.__code__.co_qualname): each
            for each in gc.get_objects()
            if type(each) is FunctionType
        }
        session.config._tmp_path_factory.getbasetemp()
        gc.freeze()
        receiving, sending = FORKS.Pipe(duplex=False)
        FORKS.Process(target=self.survey, args=(session.items, sending)).start()
        sending.close()
        reached, seconds = receiving.recv()
        counts = Counter()
        for mutant in mutants:
            lines = reached[mutant.file]
            reaching = lines.get(mutant.line, ()) if mutant.function else set().union(*lines.values())
            tests = [session.items[number] for number in quickest(reaching, seconds)]
            counts[outcome := self.outcome(mutant, tests)] += 1
            if outcome != "killed":
                old, new = (" ".join(code_of(each).split()) for each in (mutant.old, mutant.new))
                print(f"{outcome} {mutant.file}:{mutant.line}: {old}  =>  {new}", flush=True)
        print(f"{len(mutants)} mutants: {dict(counts)}")
        return True

    def survey(self, tests, sending):
        """Which tests reach which lines, and how long each takes."""
        tracer, seconds = coverage.Coverage(data_file=None, include=list(map(str, self.files))), []
        tracer.start()
        tracer.switch_context("0")
        start = time.process_time()
        for reports in run_tests(tests):
            assert not any(report.failed for report in reports), f"{reports[0].nodeid} fails without a mutant."
            seconds.append(time.process_time() - start)
            start += seconds[-1]
            tracer.switch_context(str(len(seconds)))
        tracer.stop()
        contexts = {file: tracer.get_data().contexts_by_lineno(str(file.resolve())) for file in self.files}
        reached = {file: {n: set(map(int, each)) for n, each in lines.items()} for file, lines in contexts.items()}
        sending.send((reached, seconds))

    def outcome(self, mutant, tests):
        if not tests:
            return "not reached"
        (process := FORKS.Process(target=self.try_out, args=(mutant, tests))).start()
        process.join()
        return {0: "survived", 1: "killed"}.get(process.exitcode, "out of time")

    def try_out(self, mutant, tests):
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        self.is_mutated = True
        try:
            plant(mutant, self.functions)
        except (ArithmeticError, TypeError):  # The module would not import.
            os._exit(1)
        list(run_tests(tests))


def quickest(tests, seconds):
    ordered = sorted(tests, key=seconds.__getitem__)
    spent = accumulate((seconds[test] for test in ordered), initial=0)
    return [test for test, before in zip(ordered, spent, strict=False) if before < SECONDS_A_MUTANT]


if __name__ == "__main__":
    sources = [Path(each) for each in sys.argv[1:] if each.startswith("sjp_audit")]
    files = [file for each in sources for file in (sorted(each.glob("*.py")) if each.is_dir() else [each])]
    others = [each for each in sys.argv[1:] if Path(each) not in sources]
    sys.exit(
        pytest.main(
            ["-q", "-p", "no:cacheprovider", "-Wignore::pytest.PytestAssertRewriteWarning", *others],
            plugins=[Run(files)],
        )
    )
