"""Fitting, calibrating and evaluating the password model."""
