"""Training, calibrating and evaluating the any-text model."""
