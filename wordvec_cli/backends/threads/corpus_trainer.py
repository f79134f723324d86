"""What the trainers that walk a corpus have in common."""

from wordvec_cli.backends.base import Weights
from wordvec_cli.backends.plans.corpus import CorpusPlan
from wordvec_cli.backends.plans.start import CorpusModel
from wordvec_cli.backends.threads.crew import Crew
from wordvec_cli.backends.threads.sampling import Sampler
from wordvec_cli.backends.weights import all_finite, copy_weights
from wordvec_cli.text.token_ids import TokenIds


class CorpusTrainer:
    def __init__(self, corpus: TokenIds, plan: CorpusPlan, crew: Crew, input_rows: int) -> None:
        self.vocabulary = corpus.vocabulary
        self.rounds = plan.rounds
        self.units = corpus.tokens
        self._corpus, self._plan, self._crew = corpus, plan, crew
        self._samplers = [Sampler(plan, corpus.store) for _ in range(crew.size)]
        self._model = CorpusModel(input_rows, len(self.vocabulary), plan.options, crew.size)
        self._inputs, self._outputs = self._model.inputs, self._model.outputs

    @property
    def data_digest(self) -> str:
        return self._corpus.digest

    def is_finite(self) -> bool:
        return all_finite([self._inputs, self._outputs], self._crew.size)

    def weights(self) -> Weights:
        return self._model.weights()

    def restore(self, weights: Weights) -> None:
        copy_weights(weights, self.weights())
