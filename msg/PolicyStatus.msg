std_msgs/Header header
uint16 rollout  # the one whose policy is loaded
string phase    # pick, place or whole
string problem  # why it cannot act now; empty when it can
