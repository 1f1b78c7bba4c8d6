string name
float32[] cmd
