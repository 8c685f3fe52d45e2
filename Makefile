# Every target sets up what it needs. docs/training.md explains the variables.
PYTHON ?= python3
MODEL ?= roberta
# A folder with copies of the open notes. Without one, their repositories are cloned.
TEXTS ?= $(wildcard ../shared/open-notes)
DATA ?=
DEV ?=
RUN ?= runs/$(notdir $(MODEL))
# What predict reads and evaluate scores against: the first of these that there is.
RELEASE_TEST_SET = $(if $(DATA),$(shell find $(DATA) -iname 'testing-RiskFactors-Gold*' -prune))
NOTES ?= $(firstword $(RELEASE_TEST_SET) $(DEV) $(DATA) $(wildcard $(TEXTS:=/dev) $(OPEN)/dev) $(HELD_OUT))
override PREDICTIONS = out/$(notdir $(RUN))/$(notdir $(abspath $(NOTES))).tags
GRID ?= papers
ARGS ?=
# ARGS are for the first target named, since the commands take different options.
OWN_ARGS = $(if $(filter $@,$(firstword $(MAKECMDGOALS))),$(ARGS))
PREDICTED_FROM = $(abspath $(RUN) $(NOTES))

BIN := .venv/bin
CARDIORISK := $(BIN)/cardiorisk
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt
HELD_OUT := data/heldout/test
CORPUS = $(if $(DATA),--data $(DATA)) $(if $(DEV),--dev $(DEV))
OPEN := out/open-notes
OPEN_SETS := $(OPEN) $(addprefix $(OPEN)/,ordinary vignettes cardiology)
BUNDLED_CORPUS := --dev data/heldout/tuning $(addsuffix /dev,$(OPEN_SETS)) \
	--data $(addsuffix /train,$(OPEN_SETS)) $(OPEN)/summaries \
	cardiorisk/data/fictional data/written out/generated.marked

.PHONY: demo test lint train-ner predict evaluate reproduce bundled-model scores transfer bench constraints

.venv/base: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/train: .venv/base
	$(INSTALL) --editable '.[train]'
	touch $@

# scispaCy asks for NumPy 1 and a linker that is not used here, so its own needs are left out.
.venv/papers: .venv/train
	$(INSTALL) --editable '.[spacy]'
	$(INSTALL) --no-deps --ignore-requires-python scispacy pysbd
	touch $@

.venv/dev: .venv/papers
	$(INSTALL) --editable '.[dev,pandas,spark]'
	touch $@

.venv-peer/ready:
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/pip install --quiet medspacy==1.3.1 'numpy<2'
	touch $@

$(OPEN): $(wildcard data/open_notes/*.csv) | .venv/base
	rm -rf $@ $@.partial
	$(BIN)/python -m data.open_notes.rebuild out/clones $@.partial $(TEXTS:%=--texts %)
	mv $@.partial $@

demo: .venv/base
	$(CARDIORISK) extract $(HELD_OUT) --out out/demo/tags --format gold --overwrite
	@echo "The bundled model on model-written notes that it was not trained on:"
	@$(CARDIORISK) evaluate cr out/demo/tags $(HELD_OUT)
	$(CARDIORISK) extract cardiorisk/data/demo.csv --out out/demo/cohort --overwrite
	$(CARDIORISK) cohort out/demo/cohort --out out/demo/study --overwrite
	$(CARDIORISK) report out/demo/cohort --out out/demo/report.html --overwrite

test: .venv/dev
	$(BIN)/pytest $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

train-ner: .venv/train
	$(CARDIORISK) train --config $(MODEL) $(CORPUS) --out $(RUN) $(OWN_ARGS)

predict: .venv/base
	rm -rf '$(PREDICTIONS)' '$(PREDICTIONS).from'
	$(CARDIORISK) extract $(NOTES) --model $(RUN) --format gold --out '$(PREDICTIONS)' $(OWN_ARGS)
	@echo '$(PREDICTED_FROM)' > '$(PREDICTIONS).from'

evaluate: .venv/base
	@grep -qsxF '$(PREDICTED_FROM)' '$(PREDICTIONS).from' && test -f $(RUN)/run.json \
		&& ! test $(RUN)/run.json -nt '$(PREDICTIONS).from' \
		|| { echo 'No current predictions of $(RUN) for $(NOTES): run make predict first.' >&2; exit 1; }
	$(CARDIORISK) evaluate cr $(OWN_ARGS) '$(PREDICTIONS)' $(NOTES)

reproduce: .venv/papers
	$(CARDIORISK) reproduce --grid $(GRID) $(CORPUS) $(ARGS)

bundled-model: .venv/train $(OPEN)
	mkdir -p out
	$(BIN)/python -m data.generator 1500 out/generated.marked
	$(CARDIORISK) train --config bundled-teacher $(BUNDLED_CORPUS)
	$(CARDIORISK) train --config bundled $(BUNDLED_CORPUS)
	cp $(addprefix runs/bundled/,run.json config.json tokenizer.json model.onnx) cardiorisk/data/model

scores: .venv/base .venv-peer/ready $(OPEN)
	$(BIN)/python -m benchmarks.accuracy out $(ARGS)

transfer: .venv/train .venv-peer/ready $(OPEN)
	$(BIN)/python -m benchmarks.transfer out

bench: .venv/dev .venv-peer/ready $(OPEN)
	$(BIN)/python -m benchmarks.speed out $(ARGS)

constraints: .venv/dev
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt
