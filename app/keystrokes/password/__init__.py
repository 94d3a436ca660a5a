"""The password model: the rhythm of one phrase against earlier typings of the same phrase."""
