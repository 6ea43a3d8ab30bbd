"""Random functions full of jumps, as WSL text and as Python closures that say what the text means."""

import random
from collections.abc import Callable
from dataclasses import dataclass

State = dict[str, int]
MASK = 2**32 - 1


@dataclass
class Code:
    text: str
    # Runs the code, and returns the jump that left it or "".
    run: Callable[[State], str]


def sequence(parts: list[Code]) -> Code:
    return Code(" ".join(part.text for part in parts), lambda s: next(filter(None, (p.run(s) for p in parts)), ""))


class Generator:
    """Code changes `h`, a hash of the path so far, and branches on it."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.counters = 0

    def mix(self, name: str = "h") -> Code:
        salt = self.random.randrange(1000)

        def run(s: State) -> str:
            s["h"] = (s["h"] * 31 + salt + (s[name] >> (name == "h") * 7)) & MASK
            return ""

        return Code(f"h = h * 31 + {salt} + ({name} >> {(name == 'h') * 7});", run)

    def jump(self, jumps: list[str]) -> Code:
        word = self.random.choice(jumps)
        return Code("return h;" if word == "return" else f"{word};", lambda _: word)

    def block(self, depth: int, jumps: list[str], may_jump: bool = True) -> Code:
        parts = [self.statement(depth, jumps) for _ in range(self.random.randrange(3))]
        return sequence(parts + ([self.jump(jumps)] if may_jump and self.random.random() < 0.5 else []))

    def statement(self, depth: int, jumps: list[str]) -> Code:
        make = self.random.choice([self.branch, self.branch, self.loop, self.switch])
        return sequence([self.mix(), make(depth - 1, jumps)]) if depth else self.mix()

    def branch(self, depth: int, jumps: list[str]) -> Code:
        """One branch never ends in a jump, so that what follows stays reachable."""
        count = self.random.choice([2, 2, 2, 3, 11 if depth == 0 else 2])
        steady, modulus = self.random.randrange(count), count + self.random.randrange(3)
        blocks = [self.block(depth, jumps, i != steady) for i in range(count)]
        text = "".join(f"if (h % {modulus} == {i}) {{ {block.text} }} else " for i, block in enumerate(blocks[:-1]))
        return Code(f"{text}{{ {blocks[-1].text} }}", lambda s: blocks[min(s["h"] % modulus, count - 1)].run(s))

    def loop(self, depth: int, jumps: list[str]) -> Code:
        self.counters += 1
        i, end, form = f"i{self.counters}", self.random.randrange(4), self.random.randrange(4)
        body = sequence([self.mix(i), self.block(depth, sorted({*jumps, "break", "continue"}), form != 2)])
        text, values = [
            (f"for (uint {i} = 0; {i} < {end}; {i}++) {{ {body.text} }}", range(end)),
            (f"for (uint {i} = {end}; {i} > 0; --{i}) {{ {body.text} }}", range(end, 0, -1)),
            (f"uint {i}; do {{ {body.text} }} while (++{i} < {end});", range(max(end, 1))),
            (f"uint {i}; while (true) {{ if ({i}++ == {end}) break; {body.text} }}", range(1, end + 1)),
        ][form]

        def run(s: State) -> str:
            for s[i] in values:
                if (jump := body.run(s)) not in ("", "continue"):
                    return "" if jump == "break" else jump
            return ""

        return Code(text, run)

    def switch(self, depth: int, jumps: list[str]) -> Code:
        labels = [*self.random.sample(range(5), self.random.randrange(4)), None]
        self.random.shuffle(labels)
        inner = sorted({*jumps, "break", "fallthrough"})
        arms = [self.block(depth, inner, position > 0) for position in range(len(labels))]
        cases = (f"{'default' if n is None else f'case {n}'}: {arm.text}" for n, arm in zip(labels, arms, strict=True))

        def run(s: State) -> str:
            for arm in arms[labels.index(s["h"] % 5 if s["h"] % 5 in labels else None) :]:
                if (jump := arm.run(s)) not in ("", "fallthrough"):
                    return "" if jump == "break" else jump
            return ""

        return Code(f"switch (h % 5) {{ {' '.join(cases)} }}", run)

    def rare_exit(self) -> Code:
        """Many of these in a row make the structuring stop nesting."""
        self.counters += 1
        name = f"v{self.counters}"
        leave = Code(f"uint {name} = h % 61; if ({name} == 7) return h;", lambda s: "return" * (s["h"] % 61 == 7))
        return sequence([leave, self.mix()])
