"""Turning recorded typing into weights and calibration."""
