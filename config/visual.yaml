# The paper's second study: does emulating the robot's view change where people look?
extends: embodiment
name: visual

devices:
  wearable: {start: marker}
  hmd_ego: {tracker: vive, view: ego, start: marker}
  hmd_top_down: {tracker: vive, view: top_down, start: marker}

wording:
  trial: "Pick up the {target} and place it {preposition} the {destination}."
  ready: Listen to the instruction. Then look at the marker on the desk, and begin.
