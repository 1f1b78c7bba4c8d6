# It never names the policy, which the operator must not know.
std_msgs/Header header
string state
uint16 rollout       # from 1, in the order of the evaluation
uint16 finished      # how many have a verdict
int64 armed_ns       # when the operator armed it; 0 unless it is counting down or running
float32 remaining_s  # of the countdown, or of the time limit
string obstacle      # why it cannot be armed now; empty when it can
string note          # how the last attempt ended
string[] actions     # what the operator can do now
