"""Train, query, evaluate and debias word vectors. The public functions are in `wordvec_cli.api`."""
