PYTHON ?= python3
BIN := .venv/bin
BUILT_FROM := pyproject.toml setup.py CMakeLists.txt \
	$(wildcard requirements/* cmake/* msg/* srv/* interfaces/*/*/*)

# Every node would otherwise compile its modules anew.
unexport PYTHONDONTWRITEBYTECODE
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST
# A sourced ROS installation would mix with the wheels in .venv.
unexport AMENT_PREFIX_PATH PYTHONPATH LD_LIBRARY_PATH ROS_DISTRO _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: demo test lint bench setup system lock

demo: setup
	$(BIN)/gaze-teach run wearable --sim --out bags/demo
	$(BIN)/gaze-teach report bags/demo

test: lint
	@scripts/system-packages test
	$(BIN)/pip install --quiet --no-deps tobiiglassesctrl==2.4.3
	$(BIN)/pytest --numprocesses 3 --dist loadfile -m "not realtime"
	$(BIN)/pytest -m realtime

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	for benchmark in benchmarks/*.py; do echo $$benchmark; $(BIN)/python $$benchmark || exit; done

setup: .venv/installed

.venv/installed: $(BUILT_FROM) | system
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv and building the ROS messages; this takes a minute or two."
	$(BIN)/pip install --quiet --constraint requirements/lock.txt --editable '.[sim,bridge,dev]'
	touch $@

system:
	@scripts/system-packages

lock:
	$(BIN)/pip freeze --exclude-editable --exclude tobiiglassesctrl | grep -v ' @ ' \
		| sed 's/$$/; python_version == "3.11"/' > requirements/lock.txt
