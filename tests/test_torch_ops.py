"""A project's operators in real PyTorch, on the CPU model."""

import subprocess
import sys

import pytest
from support import SAMPLES, edit, make_project, needs_torch, spec_text
from test_docs import block as manual_block

import opgen

pytestmark = [
    needs_torch,
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning"),  # PyTorch's own
]
HEADS, WIDTH = 2, 32
OPTIONAL = {"dtype": "float32", "optional": True}
LIST = {"dtype": "float32", "list": True}


@pytest.fixture(scope="module")
def torch():
    import torch

    torch.manual_seed(0)
    return torch


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    return opgen.torch_ops(
        opgen.generate(sorted(SAMPLES.glob("transformer/*.yaml")), tmp_path_factory.mktemp("block")).directory,
        strict=True,
    )


def eager(torch):
    def rotary(x, cos, sin):
        a, b = x.chunk(2, -1)
        return torch.cat([a * cos - b * sin, b * cos + a * sin], -1)

    def swiglu(x):
        gate, up = x.chunk(2, -1)
        return torch.nn.functional.silu(gate) * up

    return lambda x, gamma: torch.nn.functional.rms_norm(x, gamma.shape, gamma, 1e-6), rotary, swiglu


def ours(ops):
    return lambda x, gamma: ops.block_rms_norm(x, gamma)[0], ops.block_rotary, ops.block_swiglu


def make_block(torch, norm, rotary, swiglu):
    def block(x, cos, sin, gamma, qkv, out, up, down):
        q, k, v = (norm(x, gamma) @ qkv).unflatten(-1, (3, HEADS, -1)).unbind(-3)
        heads = (each.transpose(1, 2) for each in (rotary(q, cos, sin), rotary(k, cos, sin), v))
        x = (
            x
            + torch.nn.functional.scaled_dot_product_attention(*heads, is_causal=True).transpose(1, 2).flatten(2) @ out
        )
        return x + swiglu(norm(x, gamma) @ up) @ down

    return block


def block_inputs(torch, batch, tokens):
    angles = torch.arange(tokens)[:, None, None] * 0.7 ** torch.arange(WIDTH // HEADS // 2)
    shapes = [(WIDTH,), (WIDTH, 3 * WIDTH), (WIDTH, WIDTH), (WIDTH, 80), (40, WIDTH)]
    x, *weights = ((torch.randn(shape) / 4).requires_grad_() for shape in [(batch, tokens, WIDTH), *shapes])
    return [x, angles.cos(), angles.sin(), *weights]


def with_gradients(torch, block, inputs):
    y = block(*inputs)
    return [y, *torch.autograd.grad(y.square().sum(), [each for each in inputs if each.requires_grad])]


def test_a_transformer_block_agrees_with_eager_and_compiles_once_for_all_sizes(torch, ops):
    from torch._dynamo.testing import CompileCounterWithBackend

    counter, block = CompileCounterWithBackend("aot_eager"), make_block(torch, *ours(ops))
    compiled = torch.compile(block, fullgraph=True, dynamic=True, backend=counter)
    for sizes in ((3, 5), (4, 19)):
        inputs = block_inputs(torch, *sizes)
        expected = with_gradients(torch, make_block(torch, *eager(torch)), inputs)
        for each in (block, compiled):
            torch.testing.assert_close(with_gradients(torch, each, inputs), expected, rtol=1e-4, atol=1e-4)
    assert counter.frame_count == 1

    x, gamma = torch.randn(3, 5, WIDTH, requires_grad=True), torch.randn(WIDTH, requires_grad=True)
    _, cos, sin, *_ = block_inputs(torch, 3, 5)
    heads = torch.randn(3, 5, HEADS, WIDTH // HEADS, requires_grad=True)
    torch.library.opcheck(ops.block_rms_norm.default, (x, gamma), {"epsilon": 1e-3})
    torch.library.opcheck(ops.block_rotary.default, (heads, cos, sin))
    torch.library.opcheck(ops.block_swiglu.default, (x,))
    with pytest.raises(RuntimeError, match="BlockRotaryGrad gives no gradient for cos"):
        ops.block_rotary(heads, cos.requires_grad_(), sin).sum().backward()

    x = torch.randn(7, 2 * WIDTH).bfloat16().T[:WIDTH].T  # which is not contiguous
    y, rstd = ops.block_rms_norm(x, gamma.detach().bfloat16())
    assert (y.dtype, rstd.dtype, rstd.shape) == (torch.bfloat16, torch.float32, (7, 1))
    torch.testing.assert_close(y, eager(torch)[0](x.float(), gamma.detach().bfloat16().float()).bfloat16())
    for arguments, said in (
        ((x, x[0, :3]), "must be 32"),
        ((x.double(), x[0]), "x: float64"),
        ((x.to(torch.float8_e5m2), x[0]), "float8"),
    ):
        with pytest.raises(RuntimeError, match=said) as refusal:
            ops.block_rms_norm(*arguments)
        assert isinstance(refusal.value, opgen.RefusalError)


def test_updates_in_place_lists_constants_and_absent_tensors(torch, tmp_path):
    specs = [
        spec_text("x = x + (b if b is not None else 1)\ntotal = sum(x, axis=axes)", {"x": "float32", "axes": "int64", "b": OPTIONAL}, {"x": "float32", "total": "float32"}, op="Step"),
        spec_text("y = minimum(x, top)", {"x": LIST}, {"y": LIST}, attrs={"top": {"type": "float", "default": "inf"}}, op="Cap"),
    ]  # fmt: skip
    ops = opgen.torch_ops(opgen.generate(map(opgen.parse_spec, specs), tmp_path).directory)
    assert "(Tensor(a0!) x, int[] axes, Tensor? b=None) -> Tensor" in str(ops.step.default._schema)
    x, version = torch.zeros(2, 3), 0
    assert ops.step(x, [0]).tolist() == [2] * 3 and x.sum() == 6 and x._version > version
    torch.library.opcheck(ops.step.default, (x, [1], torch.ones(3)))
    torch.library.opcheck(ops.step.out, (x, [1]), {"total": torch.empty(2)})
    twice = torch.compile(
        lambda x: ops.step(x, [1]) + ops.step(x, [1]), fullgraph=True, dynamic=True, backend="aot_eager"
    )
    assert twice(x.zero_()).tolist() == [9, 9] and x.sum() == 12
    with pytest.raises(RuntimeError, match="an output must be contiguous"):
        ops.step(x.T, [0])

    members = [torch.tensor([1.0, 1e30]), torch.tensor(7.0), torch.empty(0, 2)]
    torch.testing.assert_close(ops.cap(members), members)
    torch.testing.assert_close(ops.cap(members, top=2), [each.clamp(max=2) for each in members])
    torch.library.opcheck(ops.cap.default, (members,))


def test_the_edited_kernel_runs_and_its_fault_is_raised(torch, tmp_path):
    make_project(tmp_path, "y = x + 1")
    edit(
        tmp_path / "op_kernel/sample.cpp",
        "Adds(y, x, 1.0f, count)",
        "Adds(y, x, 5.0f, count > 3 ? count + 4096 : count)",
    )
    opgen.torch_ops(tmp_path, namespace="a_team")
    assert torch.ops.a_team.sample(torch.zeros(2)).tolist() == [5, 5]
    with pytest.raises(opgen.FaultError, match=r"sample\.cpp:\d+"):
        torch.ops.a_team.sample(torch.zeros(9))
    with pytest.raises(opgen.InputError, match=r"a_team\.sample exists already"):
        opgen.torch_ops(tmp_path, namespace="a_team")


def test_the_manuals_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "samples").symlink_to(SAMPLES)
    exec(manual_block("docs/how-to/pytorch.md", "python"), {})


def test_without_torch_it_says_what_to_install(tmp_path):
    program = "import sys, opgen; sys.modules['torch'] = None\ntry: opgen.torch_ops('.')\nexcept opgen.InputError as e: print(e)"
    assert "needs PyTorch" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
