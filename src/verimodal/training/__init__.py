"""The training loop and calibration."""
