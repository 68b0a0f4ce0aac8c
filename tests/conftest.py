import gc
import os
import re
import sys
import tempfile
import threading

import pytest

pytest.register_assert_rewrite("support")

# `pytest --quick` runs the tests of these files that need no compiler, and any test that is marked `quick`.
QUICK_FILES = re.compile(
    r"test_(cli|encodings|explain.*|generate|golden|grid_choice|languages|layouts|library|merge.*|.*_names|prototypes|regenerate"
    r"|relayout|released_projects|.*_layouts?|shape_rules|spec.*|stages|start_up|teaching_mode)"
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run the quick tier: one small verify, and no other build")


def pytest_collection_modifyitems(config, items):
    """A marked test may have to compile the model, so it starts first."""
    if config.getoption("quick"):
        marked = [item for item in items if item.get_closest_marker("quick")]
        chosen = dict.fromkeys([*marked, *(item for item in items if QUICK_FILES.fullmatch(item.path.stem))])
        config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
        items[:] = chosen


@pytest.fixture(autouse=True)
def no_compiler_in_the_quick_tier(request, monkeypatch):
    if request.config.getoption("quick") and not request.node.get_closest_marker("quick"):
        monkeypatch.setattr("opgen.model.compiler._find_compiler", lambda *_: pytest.skip("it compiles C++"))


def pytest_configure(config):
    """Builds go to a cache of the tests' own, which all workers and later runs share."""
    cache = getattr(config, "cache", None)
    os.environ.setdefault("OPGEN_CACHE_DIR", str(cache.mkdir("opgen")) if cache else tempfile.mkdtemp())
    os.environ.pop("OPGEN_LANG", None)
    os.environ["PATH"] = os.pathsep.join([os.path.split(sys.executable)[0], os.environ.get("PATH", "")])


def pytest_collection_finish():
    """As in the command, the garbage collector runs seldom, and leaves alone what has been imported."""
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture(scope="session", autouse=True)
def precompiled_host_headers(tmp_path_factory):
    """Parsing the model's headers is half of each host compile, so with g++ the tests parse them once.

    That would hide a missing #include. `assert_no_warnings` and commands in a process of their own go without it.
    """
    from opgen.model.compiler import Compiler
    from opgen.model.runtime_files import INCLUDE

    header, run, lock = tmp_path_factory.mktemp("headers") / "host.h", Compiler.run, threading.Lock()

    def run_with_header(compiler, arguments, cwd=None):
        if compiler.version.startswith("g++") and {"-c", "-Iop_host"} <= set(arguments):
            with lock:
                if not header.exists():
                    header.write_text('#include "register/op_def_registry.h"\n')
                    run(compiler, ["-std=c++11", "-g1", "-isystem", INCLUDE, header]).check_returncode()
            arguments = ["-include", header, *arguments]
        return run(compiler, arguments, cwd)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Compiler, "run", run_with_header)
        yield


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in an empty folder. An exception that reaches the user as a traceback fails the test."""
    from typer.testing import CliRunner

    from opgen.cli.commands import make_app

    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(
        make_app(), [str(argument) for argument in arguments], catch_exceptions=False
    )
