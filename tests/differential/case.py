"""One question about one instance."""

from dataclasses import dataclass, replace

import tilesat
from tilesat.formats.instance_file import to_json


@dataclass(frozen=True)
class Case:
    """``question`` names a public function, and ``flags`` are its keyword arguments."""

    instance: tilesat.Instance
    question: str
    flags: dict

    @property
    def key(self):
        return self.instance.digest, self.question, repr(self.flags)

    def ask(self, strategy):
        answer = getattr(tilesat, self.question)(self.instance, solver=strategy, **self.flags)
        return answer if isinstance(answer, tilesat.Result) else list(answer)

    def as_python(self, strategy):
        options = self.flags | {"solver": str(strategy)}
        own = [rule for rule in self.instance.rules if rule.kind == "custom"]
        rest = replace(self.instance, rules=[r for r in self.instance.rules if r not in own])
        more = "".join(f"  # with the rule reference.{rule}{rule.tiles}" for rule in own)
        return f"tilesat.{self.question}({to_json(rest)}, **{options}){more}"
