# Episodes of one task, for training a policy. `--episodes N` uses it; `--task` changes the task.
extends: embodiment
name: demonstrations

orders: fixed
instructions: {without: ""}
practice: never
repeat: true

trials:
  - {target: pink_fork, destination: green_cup}
