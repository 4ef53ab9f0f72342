"""What the methods with an encoder share: the network, its stages and the loop."""
