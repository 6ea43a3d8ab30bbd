"""GPT-2 on the kernels of gpt2.wsl. NumPy or PyTorch only holds the memory."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import hat
import numpy as np

CONTEXT = 1024
HEAD = 64
FINALISTS = 256


class Model:
    """`weights` has the names of Hugging Face's checkpoints. `place` puts a NumPy array on the device."""

    def __init__(self, weights: Mapping[str, Any], place: Callable[[Any], Any] = np.asarray) -> None:
        self.place = place
        self.weights = {name.removeprefix("transformer."): place(array) for name, array in weights.items()}
        self.words, self.width = self.weights["wte.weight"].shape
        self.heads = self.width // HEAD
        self.kernels = hat.load(Path(__file__).with_name("gpt2.wsl"), define={"WIDTH": self.width, "HEADS": self.heads})

        layers = sum(name.endswith("ln_1.weight") for name in weights)
        self.caches = [self.floats(CONTEXT, 3 * self.width) for _ in range(layers)]
        self.state, self.scratch = self.floats(CONTEXT, self.width), self.floats(CONTEXT, self.width)
        self.hidden, self.scores = self.floats(CONTEXT, 4 * self.width), self.floats(CONTEXT, self.heads, CONTEXT)
        self.all_words = place(np.arange(self.words, dtype=np.int32))
        self.finalists = place(np.zeros(min(FINALISTS, self.words), np.int32))

    def floats(self, *shape: int) -> Any:
        return self.place(np.zeros(shape, np.float32))

    def pair(self, name: str) -> tuple[Any, Any]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def layer(self, number: int, start: int, rows: int) -> None:
        k, cache, state, scratch = self.kernels, self.caches[number], self.state, self.scratch

        def apply(kernel: hat.Kernel, to: Any, source: Any, name: str) -> None:
            weight, bias = self.pair(f"h.{number}.{name}")
            depth, columns = weight.shape
            kernel(to, source, weight, bias, depth, global_size=(columns, rows))

        k.normalize_rows(scratch, state, *self.pair(f"h.{number}.ln_1"), global_size=rows)
        apply(k.linear, cache[start:], scratch, "attn.c_attn")
        k.score(self.scores, cache, start, global_size=(start + rows, self.heads, rows))
        k.softmax(self.scores, start, global_size=(self.heads, rows))
        k.attend(scratch, self.scores, cache, start, global_size=(HEAD, self.heads, rows))
        apply(k.linear_add, state, scratch, "attn.c_proj")
        k.normalize_rows(scratch, state, *self.pair(f"h.{number}.ln_2"), global_size=rows)
        apply(k.linear_gelu, self.hidden, scratch, "mlp.c_fc")
        apply(k.linear_add, state, self.hidden, "mlp.c_proj")

    def generate(self, prompt: Sequence[int], count: int) -> tuple[list[int], Any]:
        """The `count` likeliest tokens in turn, and the logits that each was chosen from."""
        if not prompt or len(prompt) + count > CONTEXT:
            raise ValueError(f"the prompt needs a token, and may have {CONTEXT} with those that follow")
        k, words, places = self.kernels, self.weights["wte.weight"], self.weights["wpe.weight"]
        tokens, logits = self.place(np.array([*prompt, *[0] * count], np.int32)), self.floats(count, self.words)
        start = 0
        for end, row in enumerate(logits, len(prompt)):
            k.embed(self.state, tokens, words, places, start, global_size=(self.width, end - start))
            for number in range(len(self.caches)):
                self.layer(number, start, end - start)
            k.normalize_rows(self.scratch, self.state[end - start - 1], *self.pair("ln_f"), global_size=1)
            k.unembed(row, self.scratch, words)
            k.choose(self.finalists, self.all_words, row)
            k.choose(tokens[end : end + 1], self.finalists, row)
            start = end
        hat.synchronize()
        return tokens.tolist()[len(prompt) :], logits


def random_weights(seed: int, width: int = 768, layers: int = 6, words: int = 50257) -> dict[str, Any]:
    """Weights with distilgpt2's shapes, for a machine that cannot download it. Every machine draws the same."""
    generator = np.random.default_rng(seed)
    shapes: dict[str, tuple[int, ...]] = {"ln_f": (width,)}
    for number in range(layers):
        shapes |= {
            f"h.{number}.ln_1": (width,),
            f"h.{number}.attn.c_attn": (width, 3 * width),
            f"h.{number}.attn.c_proj": (width, width),
            f"h.{number}.ln_2": (width,),
            f"h.{number}.mlp.c_fc": (width, 4 * width),
            f"h.{number}.mlp.c_proj": (4 * width, width),
        }

    def draw(*shape: int) -> Any:
        return (generator.random(shape, np.float32) - 0.5) / 8

    weights = {"wte.weight": draw(words, width), "wpe.weight": draw(CONTEXT, width)}
    for name, shape in shapes.items():
        weights |= {f"{name}.weight": draw(*shape) + (len(shape) == 1), f"{name}.bias": draw(shape[-1])}
    return weights
