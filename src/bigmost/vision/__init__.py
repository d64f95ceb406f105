"""Images, frozen backbones and the feature cache."""
