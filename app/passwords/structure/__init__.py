"""What can be proven about a pipeline's outputs from the way they are put together."""
