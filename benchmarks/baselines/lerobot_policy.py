"""LeRobot's Diffusion Policy with our settings. LeRobot is no dependency: install it beside us."""

import os
import sys
from importlib.util import find_spec

STATE, ACTION, CAMERA = "observation.state", "action", "observation.images."
MISSING = "needs LeRobot 0.7: install it, or name its folder in GAZE_TEACH_LEROBOT"


def find_lerobot() -> bool:
    os.environ["HF_HUB_OFFLINE"] = "1"
    if (folder := os.environ.get("GAZE_TEACH_LEROBOT")) and folder not in sys.path:
        sys.path.append(folder)
    return find_spec("lerobot") is not None


def lerobot_config(shape, cameras, values):
    """Its defaults are not the paper's, so every field is set."""
    from lerobot.configs.types import FeatureType, PolicyFeature
    from lerobot.policies.diffusion.configuration_diffusion import DiffusionConfig

    picture = PolicyFeature(FeatureType.VISUAL, (3, *shape.image_px[::-1]))
    return DiffusionConfig(
        input_features={STATE: PolicyFeature(FeatureType.STATE, (values,))}
        | {CAMERA + name: picture for name in cameras},
        output_features={ACTION: PolicyFeature(FeatureType.ACTION, (values,))},
        device="cpu",
        n_obs_steps=shape.observations,
        horizon=shape.horizon,
        n_action_steps=shape.actions,
        vision_backbone="resnet18",
        crop_shape=shape.crop_px[::-1],
        pretrained_backbone_weights=None,
        use_group_norm=True,
        spatial_softmax_num_keypoints=shape.keypoints,
        use_separate_rgb_encoder_per_camera=True,
        down_dims=shape.unet_widths,
        kernel_size=shape.kernel,
        diffusion_step_embed_dim=shape.level_code,
        noise_scheduler_type="DDIM",
        num_train_timesteps=shape.noise_levels,
        num_inference_steps=shape.sampling_steps,
        prediction_type={"noise": "epsilon", "action": "sample"}[shape.predicts],
    )


def lerobot_twin(policy, cameras):
    """With the weights of one of ours. It takes and gives normalised values."""
    from lerobot.policies.diffusion.modeling_diffusion import DiffusionPolicy

    twin = DiffusionPolicy(lerobot_config(policy.shape, cameras, policy.values))
    unet, theirs = policy.unet, twin.diffusion.unet
    pairs = [
        (policy.encoders, twin.diffusion.rgb_encoder),
        (unet.code, theirs.diffusion_step_encoder),
        (unet.middle, theirs.mid_modules),
        (unet.head, theirs.final_conv),
    ]
    for levels, resamplers, stages in (
        (unet.down, unet.halve, theirs.down_modules),
        (unet.up, unet.double_length, theirs.up_modules),
    ):
        pairs += zip(levels, (stage[:2] for stage in stages), strict=True)
        pairs += zip(resamplers, (stage[2] for stage in stages), strict=False)
    for ours, other in pairs:
        for source, target in zip(ours.parameters(), other.parameters(), strict=True):
            target.data.copy_(source.data)
    return twin.eval()
