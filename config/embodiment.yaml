# The paper's first study: does emulating the robot's body change where people look?
name: embodiment

devices:
  wearable: {embodiment: hand}
  umi: {embodiment: umi}
  leader: {embodiment: leader}
  leader_follower: {embodiment: leader_follower}
orders: forward_reversed

# Every device is used at the first level, then every device at the next.
instructions:
  without: ""
  with: Look at the object as you pick it up, and at its destination as you place it.

objects:
  pink_fork: {label: pink fork}
  blue_spoon: {label: blue spoon}
  green_cup: {label: green cup, preposition: in}
  left_rest: {label: left knife rest}
  right_rest: {label: right knife rest}

trials:
  - {target: pink_fork, destination: green_cup}
  - {target: blue_spoon, destination: left_rest}
  - {target: pink_fork, destination: right_rest}
  - {target: blue_spoon, destination: green_cup}
  - {target: blue_spoon, destination: left_rest}
  - {target: pink_fork, destination: green_cup}
  - {target: blue_spoon, destination: right_rest}
  - {target: pink_fork, destination: left_rest}

wording:
  trial: "{Target} -> {Destination}"
