# Something that happened in a block, and the state that it left.
std_msgs/Header header
string kind
string state
string text         # a note, a reason or a cause
string participant
bool simulated
uint16 block        # numbers start at 1; 0 means none
string device
string instruction  # the block's gaze-instruction level, such as without or with
uint16 trial
uint16 trial_count
uint16 attempt
string target
string destination
string prompt       # what the participant's display shows now
string bag          # the attempt's bag, in the participant's folder
string setup        # on instruction and start: JSON of the study, the rig and the versions in use
