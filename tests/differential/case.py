"""One question about one instance."""

from dataclasses import dataclass

from instances_for_tests import ask

import tilesat
from tilesat.formats.instance_file import to_json
from tilesat.model.questions import Question

QUESTIONS = {kind.kind: kind for kind in Question.__subclasses__()}


@dataclass(frozen=True)
class Case:
    """``question`` names a public function, and ``flags`` are its keyword arguments."""

    instance: tilesat.Instance
    question: str
    flags: dict

    @property
    def key(self):
        return self.instance.digest, self.question, repr(self.flags)

    def method(self, strategy):
        return strategy.solver.name if strategy else "its only method"

    def ask(self, strategy):
        if strategy is None:
            return getattr(tilesat, self.question)(self.instance, **self.flags)
        question = QUESTIONS[self.question](**self.flags)
        run = {"seed": strategy.seed or 0, "jobs": strategy.threads or 1}
        return ask(self.instance, question, strategy, strategy.presolve, **run)

    def as_python(self, strategy):
        options = self.flags | ({"solver": str(strategy)} if strategy else {})
        return f"tilesat.{self.question}({to_json(self.instance)}, **{options})"
