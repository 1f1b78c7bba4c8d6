PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint requirements/lock.txt
LIBRARIES := $(addprefix requirements/,python.txt ros-wheels.txt sim.txt bridge.txt dev.txt)
# Building the messages and installing the libraries keep one core each busy.
MAKEFLAGS += --jobs=2

export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST
# Every node would otherwise compile its modules anew.
unexport PYTHONDONTWRITEBYTECODE
# A sourced ROS installation would mix with the wheels in .venv.
unexport AMENT_PREFIX_PATH PYTHONPATH LD_LIBRARY_PATH ROS_DISTRO _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: demo test lint bench setup system test-system lock

demo: .venv/libraries .venv/package
	$(BIN)/gaze-teach run wearable --sim --out bags/demo
	$(BIN)/gaze-teach report bags/demo

test: lint test-system
	$(INSTALL) --no-deps tobiiglassesctrl==2.4.3
	$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder -m "not realtime"
	$(BIN)/pytest -m realtime

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	for benchmark in benchmarks/*.py; do echo $$benchmark; $(BIN)/python $$benchmark || exit; done

setup: .venv/libraries .venv/package .venv/learning

.venv/pyvenv.cfg: | system
	@echo "Installing into .venv and building the ROS messages; this takes a few minutes."
	$(PYTHON) -m venv .venv

.venv/libraries: $(LIBRARIES) requirements/lock.txt | .venv/pyvenv.cfg
	$(INSTALL) $(addprefix --requirement ,$(LIBRARIES))
	touch $@

.venv/learning: requirements/learn.txt .venv/libraries
	$(INSTALL) --no-compile --requirement $<
	touch $@

.venv/package: pyproject.toml setup.py CMakeLists.txt \
		$(wildcard cmake/* msg/* srv/* interfaces/*/*/*) | .venv/pyvenv.cfg
	$(INSTALL) --no-deps --editable .
	touch $@

system:
	@scripts/system-packages

test-system: system
	@scripts/system-packages test

lock:
	$(BIN)/pip freeze --exclude-editable --exclude tobiiglassesctrl | grep -v ' @ ' \
		| sed 's/$$/; python_version == "3.11"/' > requirements/lock.txt
