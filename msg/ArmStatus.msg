std_msgs/Header header
string state    # starting, holding, opening, waiting, following, driven, stopped, parking or parked
string message  # what the operator should know or do
