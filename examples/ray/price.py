"""Shards a Monte Carlo job over Ray workers, and shows that one process gets the same bits.

pip install ray numpy
python examples/ray/price.py [--paths N] [--shards N] [--gpus]

Ray starts a local cluster unless RAY_ADDRESS names one. Every node needs the hat wheel, and with --gpus CuPy.
"""

import argparse
import hashlib
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

import hat
import numpy as np
import ray


def simulate(kernel: hat.Kernel, first: int, end: int, on_gpu: bool = False) -> Any:
    """The kernel arrives as source and options, and compiles for the device of its array."""
    library: Any = __import__("cupy") if on_gpu else np
    payoffs = library.empty(end - first, np.float32)
    kernel(payoffs, first, spot=100, strike=105)
    hat.synchronize()
    return payoffs.get() if on_gpu else payoffs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--paths", type=int, default=1_000_000)
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--gpus", action="store_true", help="give each shard a GPU")
    args = parser.parse_args()

    kernel = hat.load(Path(__file__).with_name("options.wsl")).payoff
    ray.init(include_dashboard=False)
    task = ray.remote(num_gpus=int(args.gpus))(simulate)
    bounds = [args.paths * shard // args.shards for shard in range(args.shards + 1)]
    sharded = np.concatenate(ray.get([task.remote(kernel, first, end, args.gpus) for first, end in pairwise(bounds)]))
    alone = simulate(kernel, 0, args.paths)

    for name, payoffs in (f"{args.shards} shards", sharded), ("one process", alone):
        print(
            f"{name}: price {payoffs.mean(dtype=np.float64):.4f}, bits {hashlib.sha256(payoffs.data).hexdigest()[:16]}"
        )
    if sharded.tobytes() != alone.tobytes():
        sys.exit("the bits differ")


if __name__ == "__main__":
    main()
