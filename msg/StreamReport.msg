# One stream between a trial's start and end, by capture time.
string topic
uint32 messages
float64 rate_hz
float64 longest_gap_s
uint32 missing  # messages that the stream's usual step would have put in its gaps
uint32 invalid  # gaze samples in which tracking was lost
bool complete   # the stream passed the end time before the bag closed
