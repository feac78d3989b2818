"""From a stereo rig's raw views to rectified ones."""
