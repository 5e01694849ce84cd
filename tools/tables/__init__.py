"""The data files of events: reading them, turning them into C, and writing them."""
