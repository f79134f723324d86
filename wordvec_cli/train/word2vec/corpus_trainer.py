"""What the trainers that walk a corpus have in common."""

from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.protocol import Weights
from wordvec_cli.train.weights import all_finite, copy_weights
from wordvec_cli.train.word2vec.model import CorpusModel
from wordvec_cli.train.word2vec.plan import CorpusPlan
from wordvec_cli.train.word2vec.sampling import Sampler


class CorpusTrainer:
    def __init__(self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam, input_rows: int) -> None:
        self.vocabulary = corpus.vocabulary
        self.rounds = plan.rounds
        self.units = corpus.tokens
        self._corpus, self._plan, self._team = corpus, plan, team
        self._samplers = [Sampler(plan, corpus.store) for _ in range(team.size)]
        self._model = CorpusModel(input_rows, len(self.vocabulary), plan.options, team.size)
        self._inputs, self._outputs = self._model.inputs, self._model.outputs

    @property
    def data_digest(self) -> str:
        return self._corpus.digest

    def is_finite(self) -> bool:
        return all_finite([self._inputs, self._outputs], self._team.size)

    def weights(self) -> Weights:
        return self._model.weights()

    def restore(self, weights: Weights) -> None:
        copy_weights(weights, self.weights())
