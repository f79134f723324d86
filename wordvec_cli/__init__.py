"""Train, query, evaluate and debias word vectors."""
