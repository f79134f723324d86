"""What the trainers that walk a corpus have in common."""

from wordvec_cli.backends.base import Weights
from wordvec_cli.backends.plans.corpus import CorpusPlan
from wordvec_cli.backends.threads.crew import Crew
from wordvec_cli.backends.threads.sampling import Sampler
from wordvec_cli.backends.weights import all_finite, copy_weights, fill_uniform
from wordvec_cli.core.arrays import aligned_zeros, padded_width
from wordvec_cli.text.token_ids import TokenIds


class CorpusTrainer:
    def __init__(self, corpus: TokenIds, plan: CorpusPlan, crew: Crew, input_rows: int) -> None:
        self.vocabulary = corpus.vocabulary
        self.rounds = plan.rounds
        self.units = int(corpus.occurrences.sum())
        self._corpus, self._plan, self._crew = corpus, plan, crew
        self._samplers = [Sampler(plan, corpus.store) for _ in range(crew.size)]
        dim = plan.options.dim
        shapes = [(rows, padded_width(dim)) for rows in (input_rows, len(self.vocabulary))]
        self._inputs, self._outputs = crew.map(aligned_zeros, shapes)
        import os  # TEMP

        fill_uniform(
            self._inputs[:, :dim],
            float(os.environ.get("INIT", 1)) / dim,
            plan.options.seed,
            "inputs",
            crew.size,
        )

    @property
    def data_digest(self) -> str:
        return self._corpus.digest

    def is_finite(self) -> bool:
        return all_finite([self._inputs, self._outputs], self._crew.size)

    def weights(self) -> Weights:
        dim = self._plan.options.dim
        return {"inputs": self._inputs[:, :dim], "outputs": self._outputs[:, :dim]}

    def restore(self, weights: Weights) -> None:
        copy_weights(weights, self.weights())
