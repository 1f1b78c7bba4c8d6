# One eye, as SRanipal gives it: +x left, +y up, +z forward, from the headset.
uint8 validity        # bits: 1 origin, 2 direction, 4 pupil diameter, 8 openness, 16 pupil position
float32[3] origin_mm
float32[3] direction
float32 pupil_mm
float32 openness
