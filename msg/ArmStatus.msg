std_msgs/Header header
string state    # starting, holding, opening, waiting, following, stopped, parking or parked
string message  # what the operator should know or do
