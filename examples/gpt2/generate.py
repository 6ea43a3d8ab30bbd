"""Continues a text with distilgpt2, whose arithmetic all runs in the kernels of gpt2.wsl.

pip install huggingface_hub safetensors tokenizers numpy
python examples/gpt2/generate.py "The meaning of life is" [--device cuda] [--compare]

A GPU needs PyTorch for its memory. --compare needs transformers, and times PyTorch on the same weights and device.
"""

import argparse
import hashlib
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from model import Model, random_weights

RUNS = 5


def download(name: str) -> tuple[Any, Any]:
    """The weights and the tokenizer."""
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    weights, tokenizer = (hf_hub_download(name, file) for file in ("model.safetensors", "tokenizer.json"))
    return load_file(weights), Tokenizer.from_file(tokenizer)


def placer(device: str) -> Callable[[Any], Any]:
    if device == "cpu":
        return np.asarray
    import torch

    return lambda array: torch.from_numpy(array).to(device)


def reference(weights: Mapping[str, Any], model: Model, device: str) -> Callable[[list[int], int], list[int]]:
    """Greedy generation by transformers, with its cache of keys and values."""
    import torch
    from transformers import GPT2Config, GPT2LMHeadModel

    config = GPT2Config(vocab_size=model.words, n_embd=model.width, n_head=model.heads, n_layer=len(model.caches))
    network = GPT2LMHeadModel(config)
    named = {name.removeprefix("transformer."): array for name, array in weights.items()}
    network.transformer.load_state_dict({name: torch.tensor(named[name]) for name in network.transformer.state_dict()})
    network.to(device).eval()

    def generate(prompt: list[int], count: int) -> list[int]:
        tokens, cache = [torch.tensor([prompt], device=device)], None
        with torch.inference_mode():
            for _ in range(count):
                step = network(tokens[-1], past_key_values=cache, use_cache=True, logits_to_keep=1)
                tokens.append(step.logits.argmax(-1))
                cache = step.past_key_values
        return list(torch.cat(tokens[1:], 1)[0].tolist())

    return generate


def median_seconds(job: Callable[[], Any]) -> float:
    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(RUNS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prompt")
    parser.add_argument("--tokens", type=int, default=64)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--model", default="distilbert/distilgpt2")
    parser.add_argument("--seed", type=int, help="draw random weights, and take the prompt's bytes as its tokens")
    parser.add_argument("--compare", action="store_true", help="check the tokens against PyTorch's, and time both")
    args = parser.parse_args()

    weights, tokenizer = download(args.model) if args.seed is None else (random_weights(args.seed), None)
    prompt = tokenizer.encode(args.prompt).ids if tokenizer else list(args.prompt.encode())
    model = Model(weights, placer(args.device))
    try:
        tokens, logits = model.generate(prompt, args.tokens)
    except ValueError as error:
        parser.error(str(error))
    print(tokenizer.decode(prompt + tokens) if tokenizer else tokens)
    on_host = logits if args.device == "cpu" else logits.cpu().numpy()
    print("logits:", hashlib.sha256(on_host).hexdigest()[:16])

    if args.compare:
        theirs = reference(weights, model, args.device)
        if (expected := theirs(prompt, args.tokens)) != tokens:
            sys.exit(f"PyTorch gives other tokens: {expected}")
        print("PyTorch gives the same tokens")
        for name, generate in ("hat", model.generate), ("PyTorch", theirs):
            seconds = median_seconds(lambda: generate(prompt, args.tokens))  # noqa: B023 (it is called at once)
            print(f"{name}: {args.tokens / seconds:.1f} tokens/s")


if __name__ == "__main__":
    main()
