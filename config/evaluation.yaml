# How policies are compared. It is frozen with the first rollout.
# For a variant, write a file with only what differs, and pass it as --protocol (protocol:=).
layouts: 16              # every policy meets each of them once in each environment
first_layout: 1
environments: [id, ood]  # as demonstrated, then with distractors
countdown_s: 3
patience_s: 1            # how late the next chunk of actions may be before the arms hold

tasks:                   # the console shows the rule, and the simulator applies these three
  pick:
    time_limit_s: 10
    rule: The gripper holds the object at least 6 cm above the table.
  place:
    time_limit_s: 12
    rule: The object has been let go, and stands in or lies on its destination.
  whole:
    time_limit_s: 22
    rule: The object has been let go, and stands in or lies on its destination.
