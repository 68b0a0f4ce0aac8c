"""Times `generate` on files at and past the stated limits: `python benchmarks/limits.py`.

It exits 1 if a refusal takes more than 2 s of CPU or 500 MB, or if anything ends in a traceback.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

MIB = 1 << 20
SPEC = "op: A\ninputs: {x: float32}\noutputs: {y: float32}\n"


def prototype(name: str = "A", tensors: int = 1, dtypes: object = "fp16", **keys: object) -> dict[str, object]:
    inputs = [{"name": f"x{n}", "type": dtypes, "format": "ND"} for n in range(tensors)]
    return {"op": name, "input_desc": inputs, "output_desc": [{"name": "y", "type": "fp16", "format": "ND"}], **keys}


def header(name: str, *sets: str) -> str:
    inputs = "".join(f".INPUT(x{n}, TensorType::{dtypes}())" for n, dtypes in enumerate(sets))
    return f"REG_OP({name}){inputs}.OUTPUT(y, TensorType({{DT_FLOAT}})).OP_END_FACTORY_REG({name})\n"


def default(attr_type: str, value: object) -> str:
    return json.dumps(prototype(attr=[{"name": "k", "type": attr_type, "default_value": value}]))


def past_a_limit() -> Iterator[tuple[str, str, str]]:
    yield "a file of 4 MiB", "json", " " * 4 * MIB
    yield "YAML nesting", "yaml", "op: " + "[" * (MIB - 9)
    yield "YAML values", "yaml", SPEC + "soc: [" + "a," * 400_000 + "]"
    yield "YAML aliases", "yaml", "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30))
    yield "YAML unknown keys", "yaml", SPEC + "".join(f"key{n}: 1\n" for n in range(45_000))
    yield "YAML unknown chips", "yaml", SPEC + "soc: [" + ",".join(f"ascend{n}" for n in range(80_000)) + "]"
    yield (
        "YAML tensors",
        "yaml",
        "op: A\noutputs: {y: fp16}\ninputs:\n" + "".join(f" x{n}: fp16\n" for n in range(45_000)),
    )
    yield "formula length", "yaml", SPEC + "compute: |\n" + "  y = x\n" * 100_000
    yield "formula depth", "yaml", SPEC + "compute: y = " + "-" * 30_000 + "x"
    yield "formula unknown names", "yaml", SPEC + "compute: |\n" + "".join(f"  a{n}=b{n}\n" for n in range(2800))
    yield "formula unknown functions", "yaml", SPEC + "compute: |\n" + "".join(f"  y=f{n}()\n" for n in range(3000))
    yield "JSON nesting", "json", "[" * MIB
    yield "JSON values", "json", "[" + "[[0]]," * 90_000 + "]"
    yield "JSON open strings", "json", '["' + '\\"' * 500_000
    yield "JSON operators", "json", json.dumps([prototype(f"A{n}") for n in range(6000)])
    yield "JSON tensors", "json", json.dumps(prototype(tensors=15_000))
    yield "JSON collections", "json", json.dumps(prototype(dtypes="all," * 90_000))
    yield "JSON unknown dtypes", "json", json.dumps(prototype(tensors=63, dtypes=[f"flt{n}" for n in range(1000)]))
    yield "JSON default", "json", default("list_int", "1," * 500_000)
    yield "JSON default nesting", "json", default("list_list_int", "{" * 500_000 + "}" * 500_000)
    yield "header marks", "h", ";" * MIB
    yield "header combinations", "h", header("A", "ALL", "NumberType", "BasicType", "OrdinaryType")
    yield "header cells", "h", "".join(header(f"A{n}", "ALL", "BasicType", "IndexNumberType") for n in range(256))


def within_the_limits() -> Iterator[tuple[str, str, str]]:
    for count in (16, 64, 256):
        yield f"{count} operators", "json", json.dumps([prototype(f"A{n}") for n in range(count)])
    for count in (4000, 16_000, 64_000):
        yield f"a default of {count:,} items", "json", default("list_int", [1] * count)
    for count in (150, 600, 2400):
        yield f"a formula of {count:,} lines", "yaml", SPEC + "compute: |\n  y = x\n" + "  y = y + x\n" * count


def measure(file: Path, output: Path) -> tuple[int, float, float, str]:
    """The exit status, CPU seconds, peak MB and stderr."""
    with tempfile.TemporaryFile("w+") as errors:
        command = [sys.executable, "-m", "opgen", "generate", file, "-o", output]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        return process.returncode, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, errors.read()


def main() -> int:
    failed = False
    for wanted, files in ((2, past_a_limit()), (0, within_the_limits())):
        for label, suffix, text in files:
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder, f"input.{suffix}")
                file.write_text(text, encoding="utf-8")
                status, seconds, megabytes, errors = measure(file, Path(folder, "project"))
            wrong = status != wanted or "Traceback" in errors or (wanted == 2 and (seconds > 2 or megabytes > 500))
            failed |= wrong
            cause = errors.partition("error: ")[2].partition("\n")[0][:60]
            print(
                f"{'FAIL' if wrong else 'ok':<4} {label:<28} {seconds:5.2f} s {megabytes:4.0f} MB  {cause}", flush=True
            )
    return failed


if __name__ == "__main__":
    sys.exit(main())
