"""One question about one instance."""

from dataclasses import dataclass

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
        return f"tilesat.{self.question}({to_json(self.instance)}, **{options})"
