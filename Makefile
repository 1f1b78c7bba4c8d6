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

.PHONY: demo demo-policy test test-lab lint bench setup system test-system lock

demo: .venv/libraries .venv/package
	$(BIN)/gaze-teach run wearable --sim --out bags/demo
	$(BIN)/gaze-teach report bags/demo

# Each step leaves a file, so that a second `make` goes on where the first stopped.
DEMO := bags/demo-policy

demo-policy: $(DEMO)/pick.safetensors.done
	$(BIN)/gaze-teach run policy --sim --checkpoint $(DEMO)/pick.safetensors --layouts 3 \
		--out $(DEMO)/rollouts-$$(date +%Y%m%d-%H%M%S)

$(DEMO)/demos.done: | .venv/package .venv/learning
	rm -rf $(DEMO)/demos
	$(BIN)/gaze-teach simulate-demos --out $(DEMO)/demos
	touch $@

$(DEMO)/gaze.done: | .venv/package .venv/learning
	rm -rf $(DEMO)/gaze
	$(BIN)/gaze-teach simulate --study demonstrations --device wearable --trials 5 --width 480 \
		--out $(DEMO)/gaze
	touch $@

$(DEMO)/pick.safetensors.done: $(DEMO)/demos.done $(DEMO)/gaze.done
	$(BIN)/gaze-teach train-gaze $(DEMO)/gaze --out $(DEMO)/gaze.safetensors
	$(BIN)/gaze-teach label-gaze $(DEMO)/demos --checkpoint $(DEMO)/gaze.safetensors --camera cam_low
	$(BIN)/gaze-teach train-policy $(DEMO)/demos --recipe focus --camera cam_low --arm left \
		--out $(DEMO)/pick.safetensors
	touch $@

test: lint test-system
	$(INSTALL) --no-deps tobiiglassesctrl==2.4.3
	$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder -m "not realtime and not lab"
	$(BIN)/pytest -m realtime

test-lab: setup
	$(BIN)/pytest -rP -m lab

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
