"""The authors' GLC, from a checkout of github.com/BolinLai/GLC that GAZE_TEACH_GLC names.

It needs that repository's own requirements, which GAZE_TEACH_GLC may name too, as a search path.
"""

import os
import sys
import warnings
from pathlib import Path

VARIABLE = "GAZE_TEACH_GLC"


def authors_model():
    """None if the variable is not set."""
    if not (folders := list(filter(None, os.environ.get(VARIABLE, "").split(os.pathsep)))):
        return None
    sys.path += folders
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from slowfast.config.defaults import get_cfg
        from slowfast.models.custom_video_model_builder import GLC_Gaze

    settings = get_cfg()
    settings.merge_from_file(str(Path(folders[0], "configs/Egtea/MVIT_B_16x4_CONV.yaml")))
    return GLC_Gaze(settings).eval()


def authors_input(clips):
    """From our RGB bytes."""
    return [((clips.float() / 255 - 0.45) / 0.225).permute(0, 4, 1, 2, 3).contiguous()]
