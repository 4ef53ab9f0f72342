"""Shares PyTorch's ONNX traces between tests, since tracing takes most of the trainer's test time.

A trace depends on a module's structure and not on the values of its weights. So each structure is
traced once, and every export puts its module's weights into a copy and optimises that.
"""

import copy
import hashlib
from functools import cache
from types import SimpleNamespace

import onnx_ir
import torch
from torch.onnx._internal.exporter._registration import ONNXRegistry
from transformers import PretrainedConfig

_SETTING_TYPES = bool | int | float | str | slice | tuple
# These say where a model came from or whether it has run, and do not change what it computes.
_IGNORED = {
    "name_or_path",
    "_name_or_path",
    "transformers_version",
    "_output_capturing_hooks_installed",
}


def share_traces(monkeypatch):
    """Replace `torch.onnx.export` by a version that traces each structure once."""
    export, traces, graphs = torch.onnx.export, {}, {}

    def export_shared(module, inputs, *file, **options):
        if options.get("dynamo") is False:  # The older exporter, which is quick.
            return export(module, inputs, *file, **options)
        weights = dict(module.named_parameters()) | dict(module.named_buffers())
        structure = _structure(module, [*weights.values(), *inputs], options)
        if structure not in traces:
            traces[structure] = export(module, inputs, optimize=False, **options).model_proto
        key = structure, *map(_digest, weights.values())
        if key not in graphs:
            graphs[key] = _optimised(traces[structure], weights)
        return SimpleNamespace(model_proto=copy.deepcopy(graphs[key]))

    monkeypatch.setattr(torch.onnx, "export", export_shared)
    registry = staticmethod(cache(ONNXRegistry.from_torchlib))
    monkeypatch.setattr(ONNXRegistry, "from_torchlib", registry)


def _optimised(trace, weights):
    model = onnx_ir.from_proto(trace)
    for name, initializer in model.graph.initializers.items():
        if name in weights:
            initializer.const_value = onnx_ir.tensor(weights[name].detach().numpy(), name=name)
    program = torch.onnx.ONNXProgram(model, None)
    program.optimize()
    return program.model_proto


def _digest(tensor):
    return hashlib.sha256(tensor.detach().numpy().tobytes()).digest()


def _structure(module, tensors, options):
    settings = []
    for part in module.modules():
        for name, value in vars(part).items():
            if isinstance(value, PretrainedConfig):
                settings += [item for item in value.to_dict().items() if item[0] not in _IGNORED]
            elif isinstance(value, torch.Tensor):  # No weight, so a constant of the trace.
                settings.append(_digest(value))
            elif isinstance(value, _SETTING_TYPES) and name not in _IGNORED:
                settings.append((name, value))
    return repr((module, settings, [(tensor.shape, tensor.dtype) for tensor in tensors], options))
