"""Where answers come from: the marking page, other platforms, and the simulator."""
