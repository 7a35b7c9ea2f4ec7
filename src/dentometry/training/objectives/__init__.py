"""The losses, each as its architecture's authors define it."""
