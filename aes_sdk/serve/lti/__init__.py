"""An LTI 1.3 tool: launches, the page on which students hand in, and posting grades."""
