"""What the trainers that walk a corpus have in common: their weights, and their samplers."""

from wordvec_cli.core.arrays import aligned_zeros, padded_width
from wordvec_cli.core.memory import require_memory
from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.parallel import ordered_map
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.protocol import Trainer, TrainingData, Weights
from wordvec_cli.train.weights import fill_uniform
from wordvec_cli.train.word2vec.plan import CorpusPlan
from wordvec_cli.train.word2vec.sampling import Sampler


class CorpusModel:
    """Both matrices at their seeded start, padded for the kernels."""

    def __init__(self, input_rows: int, words: int, options: SgnsOptions, threads: int) -> None:
        self._dim = dim = options.dim
        shapes = [(rows, padded_width(dim)) for rows in (input_rows, words)]
        require_memory((input_rows + words) * padded_width(dim), "the model", "lower --dim or --max-vocab")
        self.inputs, self.outputs = self.matrices = list(ordered_map(aligned_zeros, shapes, threads))
        fill_uniform(self.inputs[:, :dim], 1 / dim, options.seed, "inputs", threads)

    def weights(self) -> Weights:
        return {"inputs": self.inputs[:, : self._dim], "outputs": self.outputs[:, : self._dim]}


class CorpusTrainer(Trainer):
    def __init__(self, corpus: TokenIds, plan: CorpusPlan, team: ThreadTeam, input_rows: int) -> None:
        model = CorpusModel(input_rows, len(corpus.vocabulary), plan.options, team.size)
        super().__init__(TrainingData(corpus.vocabulary, corpus.tokens, plan.rounds, corpus.digest), model)
        self._plan, self._team, (self._inputs, self._outputs) = plan, team, model.matrices
        self._samplers = [Sampler(plan, corpus.store) for _ in range(team.size)]
