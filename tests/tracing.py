"""Shares PyTorch's ONNX export between tests, since it takes most of the trainer's test time."""

import copy
import hashlib
from functools import cache
from types import SimpleNamespace

import torch
from torch.onnx._internal.exporter._registration import ONNXRegistry


def share_traces(monkeypatch):
    """A module with the same structure, settings and weights is traced once."""
    export, graphs = torch.onnx.export, {}

    def export_once(module, inputs, **options):
        if "f" in options:  # The older exporter, which is quick.
            return export(module, inputs, **options)
        key = _digest(module, inputs, options)
        if key not in graphs:
            graphs[key] = export(module, inputs, **options).model_proto
        return SimpleNamespace(model_proto=copy.deepcopy(graphs[key]))

    monkeypatch.setattr(torch.onnx, "export", export_once)
    registry = staticmethod(cache(ONNXRegistry.from_torchlib))
    monkeypatch.setattr(ONNXRegistry, "from_torchlib", registry)


def _digest(module, inputs, options):
    settings = [
        (name, value)
        for part in module.modules()
        for name, value in vars(part).items()
        if isinstance(value, bool | int | float | str)
    ]
    digest = hashlib.sha256(repr((module, settings, options)).encode())
    for tensor in (*module.parameters(), *module.buffers(), *inputs):
        digest.update(tensor.detach().numpy().tobytes())
    return digest.digest()
