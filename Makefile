PYTHON ?= python3
DATA ?= ../shared/data
MODEL = default
RECIPE = $(if $(filter fast,$(MODEL)),reader-fast,reader)
# Two workers of one thread each. A file's tests stay together, since they share trained models.
PYTEST = OMP_NUM_THREADS=1 .venv/bin/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# Packages are installed uncompiled, so without bytecode each new process would compile them again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: desk demo test quick lint install-check model concerns proofreader benchmarks experiments

# Opens the grading desk in the browser.
desk: .venv-desk/installed
	.venv-desk/bin/aes desk

# Scores essays with nothing but the bare install: on the model's rubric, then on a teacher's.
demo: export AES_PROMPTS_DIR = .venv-demo/prompts
demo: .venv-demo/installed
	.venv-demo/bin/aes score examples/class
	.venv-demo/bin/aes prompt add late-start examples/graded.csv --scale 1:5:0.5 \
		--assignment examples/assignment.txt --replace
	.venv-demo/bin/aes score examples/class --prompt late-start

test:
	$(MAKE) --jobs 2 lint .venv-optimum/installed install-check .venv/tagger
	AES_WITH_OPTIMUM="$(CURDIR)/.venv-optimum/bin/aes" $(PYTEST)

# Ruff, and the runtime's tests but for the slow ones.
quick: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	$(PYTEST) --quiet -m "not slow"

lint: .venv/installed node_modules/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/lint-imports
	.venv/bin/mypy
	npm run --silent check

install-check: .venv/installed
	.ci/install-check .venv/bin/python

# Trains a shipped model again: default, or fast with `make model MODEL=fast`. It resumes after a kill.
model: .venv/installed
	.venv/bin/aes train "$(DATA)/persuade/train.csv.gz" \
		--validation "$(DATA)/persuade/validation.csv.gz" --prompts "$(DATA)/persuade/prompts.csv" \
		--test "$(DATA)/persuade/test.csv.gz" --rubrics "$(DATA)/ellipse/train.csv.gz" \
		--unscored "$(DATA)/persuade/unscored.csv.gz" --parts "$(DATA)/persuade/parts.csv.gz" \
		--corrections "$(DATA)/mistakes/jfleg.csv.gz" \
		--recipe $(RECIPE) --checkpoint build/$(MODEL).checkpoint -o exported/$(MODEL)

# Trains the concern screen again. It resumes after a kill.
concerns: .venv/installed
	.venv/bin/python -m aes_trainer.concerns "$(DATA)" --checkpoint build/concerns.checkpoint \
		-o exported/concerns

# Trains the proofreader again. It needs Debian's wamerican-huge and wbritish-huge, and it resumes.
proofreader: .venv/tagger
	.venv/bin/python -m aes_trainer.proofreader "$(DATA)" --checkpoint build/proofreader.checkpoint \
		-o exported/proofreader

# Times and memory are taken in the bare install, but for the peers, which need PyTorch.
benchmarks: export AES_DATA = $(DATA)
benchmarks: .venv/installed .venv-demo/installed
	for name in scaling memory "release --commit 4d5204d" grading_speed; do .venv-demo/bin/python -m benchmarks.$$name || exit; done
	for name in speed devices training "own_prompts --picture docs/researchers/graded-essays.png" \
		accuracy answers gaming padding fairness pairs prose "sources --test" parts points mistakes criteria grading stores service desk lti \
		concerns "copies flagged" "copies planted --test" "copies speed"; do .venv/bin/python -m benchmarks.$$name || exit; done
	for name in accuracy own_prompts gaming padding fairness parts; do \
		AES_MODEL=fast .venv/bin/python -m benchmarks.$$name || exit; \
	done

# Scaled down, and resumable. VECTORS is a file of word vectors in GloVe's text format.
experiments: .venv/tagger
	for name in single-prompt five-fold leave-one-out mixed-prompts embedding-space mayfield; do \
		.venv/bin/aes experiment $$name --data "$(DATA)" -o build/experiments \
			$(if $(VECTORS),--vectors "$(VECTORS)") || exit; \
	done

# Without spaCy's tagger, the tests that need it skip.
.venv/tagger: .venv/installed
	-.ci/install-tagger .venv && touch $@

.venv-optimum/installed: pyproject.toml requirements-dev.txt
	.ci/make-venv $(PYTHON) .venv-optimum $$(grep -E '^(onnx|torch)' requirements-dev.txt) \
		--editable ".[optimum]"

.venv-desk/installed: pyproject.toml
	$(PYTHON) -m venv .venv-desk
	.venv-desk/bin/pip install --quiet --editable ".[desk]"
	touch $@

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml requirements-dev.txt
	.ci/make-venv $(PYTHON) .venv -r requirements-dev.txt --editable ".[train,lti]"

node_modules/installed: package.json package-lock.json
	npm ci --silent
	touch $@
