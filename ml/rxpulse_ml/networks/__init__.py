"""PyTorch modules and their training loop. Only `fit` imports this package; serving uses ONNX."""
