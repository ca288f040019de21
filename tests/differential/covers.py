"""Exact covers without a board: with multiplicities, secondary items and colours."""

import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass

import tilesat
from differential.case import Case
from tilesat.formats.dlx import parse_dlx

BOUNDS = [(1, 1)] * 6 + [(0, 1), (2, 2), (0, 2), (1, 3)]
#: What an option may write after a secondary item.
ENDINGS = [[""], ["", ":0", ":1"], [":0", ":1"], [":red", ":red", ":green", ":blue"]]
FLAGS = {
    "count": {"mod": [None, None, 3]},
    "solve": {"certify": [False, True]},
    "prove": {"format": ["drat", "lrat"]},
    "tilings": {},
    "sample": {"n": [1, 3], "seed": range(100)},
}


@dataclass(frozen=True)
class CoverCase(Case):
    """The primary items are the keys of ``bounds``, and each option is a list of words."""

    bounds: dict
    options: list

    @classmethod
    def of(cls, bounds, options, question, flags):
        return cls(parse_dlx(_text(bounds, options), "the text"), question, flags, bounds, options)

    def as_python(self, strategy):
        keywords = self.flags | {"solver": str(strategy)}
        return f"tilesat.{self.question}({_text(self.bounds, self.options)!r}, **{keywords})"

    def smaller(self):
        for at in range(len(self.options)):
            options = self.options[:at] + self.options[at + 1 :]
            yield self.of(self.bounds, options, self.question, self.flags)

    def judge(self):
        """Return a function that says whether an answer is right."""
        solutions = self._solutions()

        def is_right(answer):
            if self.question == "count":
                return answer.count == len(solutions) % (self.flags["mod"] or len(solutions) + 1)
            if self.question == "tilings":
                return Counter(map(_numbers, answer)) == Counter(solutions)
            if self.question == "sample":
                wanted = self.flags["n"] if solutions else 0
                return len(answer) == wanted and set(map(_numbers, answer)) <= solutions
            if answer.status == "tileable":
                return _numbers(answer.tiling) in solutions
            has_evidence = self.question == "prove" or self.flags["certify"]
            return not solutions and (not has_evidence or tilesat.verify(self.instance, answer))

        return is_right

    def _solutions(self):
        """Try every set of options."""
        numbers = range(1, len(self.options) + 1)
        subsets = (itertools.combinations(numbers, n) for n in range(len(numbers) + 1))
        return {frozenset(some) for some in itertools.chain(*subsets) if self._is_solution(some)}

    def _is_solution(self, numbers):
        colours = defaultdict(list)
        for number in numbers:
            for word in self.options[number - 1]:
                item, _, colour = word.partition(":")
                colours[item].append(colour)
        for item, (least, most) in self.bounds.items():
            if not least <= len(colours.pop(item, [])) <= most:
                return False
        shared = [given for given in colours.values() if len(given) > 1]
        return all(len(set(given)) == 1 and "" not in given for given in shared)


def _numbers(tiling):
    return frozenset(map(int, tiling.uses()))


def _text(bounds, options):
    primary = [f"{least}:{most}|{item}" for item, (least, most) in bounds.items()]
    return "\n".join(map(" ".join, [[*primary, "|", *"xyz"], *options]))


def draw_cover_case(random):
    kinds = random.choice([BOUNDS, [(1, 1)]])
    bounds = {item: random.choice(kinds) for item in "abcd"[: random.randint(2, 4)]}
    endings = {item: random.choice(ENDINGS) for item in "xyz"}
    options = []
    for _ in range(random.randint(2, 10)):
        primary = random.sample(list(bounds), random.choice([1, 1, 2]))
        secondary = random.sample("xyz", random.choice([0, 1, 1, 2]))
        options.append(primary + [item + random.choice(endings[item]) for item in secondary])
    question = random.choice(["count", "count", *FLAGS])
    flags = {flag: random.choice(values) for flag, values in FLAGS[question].items()}
    return CoverCase.of(bounds, options, question, flags)
