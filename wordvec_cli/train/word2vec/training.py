"""Builds the word2vec trainer that the options ask for, and trains it on this machine."""

from wordvec_cli.core.options.training import SgnsOptions
from wordvec_cli.core.vectors import WordVectors
from wordvec_cli.schedule.team import ThreadTeam
from wordvec_cli.text.token_ids import TokenIds
from wordvec_cli.train.epochs import train
from wordvec_cli.train.export import word2vec_vectors
from wordvec_cli.train.protocol import Trainer
from wordvec_cli.train.word2vec.lock_free import LockFreeTrainer, SoftmaxTrainer
from wordvec_cli.train.word2vec.plan import plan_walk
from wordvec_cli.train.word2vec.skipgram import SkipGramTrainer
from wordvec_cli.train.word2vec.subwords import with_subwords


def corpus_trainer(corpus: TokenIds, options: SgnsOptions, team: ThreadTeam) -> Trainer:
    plan = plan_walk(options, corpus)
    other = SoftmaxTrainer if options.loss == "softmax" else LockFreeTrainer
    method = SkipGramTrainer if options.runs_in_blocks else other
    return with_subwords(method(corpus, plan, team), plan, team)


def train_on_ids(corpus: TokenIds, options: SgnsOptions, team: ThreadTeam) -> WordVectors:
    """Train as `train-sgns` does, for a command that has no training flags. Rows follow the vocabulary."""
    trained = train(corpus_trainer(corpus, options, team), options, remedy="give more text")
    return word2vec_vectors(trained, options, keep_ngrams=False)
