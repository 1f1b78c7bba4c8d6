std_msgs/Header header
string obstacle         # why no trial can start now; empty when one can
string closed_bag       # the bag that closed last
string error            # why it was cut short; empty when it was not
StreamReport[] streams  # what it holds
