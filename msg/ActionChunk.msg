# A policy's next actions. They reach an arm only through the schedule and the safety guard.
std_msgs/Header header  # when the first action was due: the time of the newest observation
int64 armed_ns          # of the rollout that it is for
int64 period_ns         # between actions
float64[] actions       # step by step: six angles and an opening for each of the policy's arms
