# make demo                  text to vectors, analogies and debiased vectors, on the State of the Union addresses
# make demo CORPUS=my.txt    the same on your own text
# make test, make lint       the checks
# make bench CORPUS=my.txt   against gensim and fastText; ONLY=skipgram picks sections, DEVICE=cuda times a GPU

PYTHON := python3
BIN := .venv/bin
WORDVEC := $(BIN)/wordvec

CORPUS := data/demo/sotu.txt
TOKENIZER := --tokenizer words --lowercase
ANALOGIES := data/analogies.txt
PAIRS := wordvec_cli/resources/bias/gender/pairs.txt
# Each corpus and setting gets a folder of its own, so that no old result passes for a new one.
OUT := data/demo/$(firstword $(shell echo "$(CORPUS) $(TOKENIZER) $(PAIRS)" | cksum))

space := $(subst ,, )
CORPUS_FILE := $(subst $(space),\ ,$(CORPUS))
# The lines of a file that have no word outside the vocabulary.
known = awk 'NR == FNR { seen[$$1]; next } { for (i = 1; i <= NF; i++) if (!($$i in seen)) next } NF' $(OUT)/vocab.txt "$(1)"

.PHONY: demo test lint generated bench clean

demo: $(OUT)/sgns.txt $(OUT)/glove.txt $(OUT)/sgns.answers.tsv $(OUT)/glove.answers.tsv
	@echo; echo "A is to B as C is to what? By skip-gram:"; cat $(OUT)/sgns.answers.tsv
	@echo; echo "By GloVe:"; cat $(OUT)/glove.answers.tsv; echo
	@if [ -n "$$($(call known,$(PAIRS)))" ]; then $(MAKE) --no-print-directory $(OUT)/debiased.txt; \
	else echo "Not debiased: the corpus has none of the pairs in $(PAIRS); give PAIRS=FILE."; fi
	@echo; echo "The results are in $(OUT)/"

# The pipeline. wordvec replaces an output whole or not at all, so make can trust every file that exists.

$(OUT)/vocab.txt: $(CORPUS_FILE) | .venv/base.installed
	@mkdir -p $(OUT)
	$(WORDVEC) vocab "$(CORPUS)" $(TOKENIZER) -o $@

$(OUT)/cooccur.bin: $(CORPUS_FILE) $(OUT)/vocab.txt
	$(WORDVEC) cooccur "$(CORPUS)" --vocab $(OUT)/vocab.txt -o $@

$(OUT)/sgns.txt: $(CORPUS_FILE) $(OUT)/vocab.txt
	$(WORDVEC) train-sgns "$(CORPUS)" --vocab $(OUT)/vocab.txt -o $@

$(OUT)/glove.txt: $(OUT)/cooccur.bin $(OUT)/vocab.txt
	$(WORDVEC) train-glove $< --vocab $(OUT)/vocab.txt -o $@

$(OUT)/debiased.txt: $(OUT)/sgns.txt $(PAIRS)
	$(WORDVEC) debias $< --pairs $(PAIRS) -o $@

$(OUT)/%.answers.tsv: $(OUT)/%.txt $(OUT)/questions.txt
	$(WORDVEC) analogy $< -n 1 -o $@ < $(OUT)/questions.txt

# If the corpus can answer none of the analogies, ask about its three commonest words.
$(OUT)/questions.txt: $(ANALOGIES) $(OUT)/vocab.txt
	@$(call known,$<) | grep . > $@ || head -n 3 $(OUT)/vocab.txt | cut -d ' ' -f 1 | paste -s - > $@

data/demo/sotu.txt: data/fetch_sotu.py | .venv/base.installed
	$(BIN)/python $< $(@D)

# Set-up and checks.

.venv/base.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

# fastText compiles as it installs. Its own Makefile's flags keep the comparison fair.
.venv/bench.installed: export CFLAGS := -O3 -funroll-loops -march=native
.venv/bench.installed: export CXXFLAGS := -O3 -funroll-loops -march=native
.venv/%.installed: .venv/base.installed
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@

# The test processes fill the cores, so BLAS's own threads would only spin.
test: .venv/test.installed
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --quiet --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/lint.installed .venv/test.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generated: .venv/test.installed
	$(BIN)/python -m tests.cli.reference_page
	$(BIN)/python -m tests.api.stub

ifeq ($(DEVICE),cuda)
bench: $(CORPUS_FILE) .venv/cuda.installed
	$(BIN)/python -m benchmarks.gpu "$(CORPUS)"
else
bench: $(CORPUS_FILE) .venv/bench.installed
	$(BIN)/python -m benchmarks.training "$(CORPUS)" $(if $(ONLY),--only $(ONLY))
endif

clean:
	rm -rf .venv data/demo
