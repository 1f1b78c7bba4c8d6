"""Global-Local Correlation (Lai et al., BMVC 2022): gaze predicted from video alone."""
