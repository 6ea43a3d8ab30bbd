"""The library calls that give a case's first output, from its arguments `t`. They may reorder sums."""

import math
from collections.abc import Callable
from typing import Any

Operations = dict[str, Callable[[Any], Any]]

# These hold for NumPy and PyTorch alike. NumPy gets bf16 as f32.
PRODUCTS: Operations = {
    **dict.fromkeys(("matmul_naive", "matmul_tiled", "matmul_4000", "matmul_4097"), lambda t: t.a @ t.b),
    "matmul_transposed": lambda t: t.a @ t.b.T,
    "gemm": lambda t: t.alpha * (t.a @ t.b) + t.beta * t.c,
    "syrk": lambda t: t.alpha * (t.a @ t.a.T) + t.beta * t.c,
    "atax_rows": lambda t: t.a @ t.x,
    "atax_columns": lambda t: t.a.T @ t.x,
    "covariance": lambda t: t.data.T @ t.data,
    "linear_bf16": lambda t: t.x @ t.weight.T + t.bias,
}


def torch_operations(torch: Any) -> Operations:
    nn = torch.nn.functional

    def attention(t: Any) -> Any:
        q, k = (t.qkv[:, :, part].transpose(1, 2).flatten(0, 1) for part in (0, 1))
        return torch.baddbmm(q.new_full((t.tokens, t.tokens), -math.inf).triu(1), q, k.mT, alpha=q.shape[-1] ** -0.5)

    return PRODUCTS | {
        "gemm": lambda t: torch.addmm(t.c, t.a, t.b, alpha=t.alpha, beta=t.beta),
        "syrk": lambda t: torch.addmm(t.c, t.a, t.a.T, alpha=t.alpha, beta=t.beta),
        "layernorm": lambda t: nn.layer_norm(t.x, (t.channels,), t.weight, t.bias, 1e-5),
        "gelu": lambda t: nn.gelu(t.x, approximate="tanh"),
        "softmax_llmc": lambda t: t.x.softmax(1),
        "attention": attention,
        # On tensor cores, with a bf16 result.
        "linear_bf16": lambda t: nn.linear(t.x, t.weight, t.bias),
        "linear_tensor": lambda t: nn.linear(t.x, t.weight, t.bias),
        **dict.fromkeys(("bf16_nn", "bf16_4000", "bf16_4097"), lambda t: t.a @ t.b),
        "bf16_nt": lambda t: t.a @ t.b.T,
        "bf16_tn": lambda t: t.a.T @ t.b,
        "bf16_tt": lambda t: t.a.T @ t.b.T,
        "fused_attention": lambda t: nn.scaled_dot_product_attention(
            t.queries[None], t.keys[None], t.values[None], is_causal=True
        )[0],
        "conv2d": lambda t: nn.conv2d(t.x, t.weight, t.bias, padding=t.size // 2),
        "sum_atomic": lambda t: t.x.sum(),
    }
