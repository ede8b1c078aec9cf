"""Running fits: in the background, in other processes, on several cores or machines."""
