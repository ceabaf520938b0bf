"""PyTorch modules and their training loop. Only `fit` imports them; serving uses ONNX."""
