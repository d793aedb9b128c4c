"""A PyTorch model as a list of layers, and what feeds each."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

MOST_LAYERS = 512
_MOST_NODES_WALKED = 2000


@dataclass
class Layer:
    name: str
    module: Any
    is_whole: bool  # it stands for its children too
    shape: list[int] | None = None
    inputs: list[str] = field(default_factory=list)

    def parameters(self) -> Iterator[Any]:
        yield from self.module.parameters(recurse=self.is_whole)


def unwrapped(model: Any) -> Any:
    """What torch.compile, DataParallel or DistributedDataParallel holds."""
    inner = {"OptimizedModule": "_orig_mod", "DataParallel": "module", "DistributedDataParallel": "module"}
    while type(model).__name__ in inner:
        model = getattr(model, inner[type(model).__name__])
    return model


def layers_of(model: Any, prefix: str) -> list[Layer]:
    """The modules that have no children, or parameters of their own. Past the limit, deep ones join their parents."""
    modules = [(path.split(".") if path else [], module) for path, module in model.named_modules()]
    for depth in range(max(len(path) for path, _ in modules), -1, -1):
        layers = []
        for path, module in modules:
            is_whole = len(path) == depth or next(module.children(), None) is None
            if len(path) <= depth and (is_whole or next(module.parameters(recurse=False), None) is not None):
                name = ".".join(part for part in path if part != "_orig_mod") or type(module).__name__
                layers.append(Layer(prefix + name, module, is_whole))
        if len(layers) <= MOST_LAYERS or depth <= 1:
            break
    return layers[:MOST_LAYERS]


def tensors_in(value: Any, tensor_type: type) -> Iterator[Any]:
    if isinstance(value, tensor_type):
        yield value
    elif isinstance(value, tuple | list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(part, tensor_type)


class Wiring:
    """Follows one forward pass. Autograd's graph gives the edges, through sums, views and other functions too."""

    def __init__(self) -> None:
        self.order: dict[str, Layer] = {}
        self._makers: dict[Any, str] = {}

    def see(self, layer: Layer, output: Any) -> None:
        if layer.name not in self.order:
            layer.shape = None if output.is_nested else list(output.shape)
            layer.inputs = self._sources_of(output.grad_fn)
            if output.grad_fn is None and self.order:  # a frozen part has no graph, so its order must do
                layer.inputs = [next(reversed(self.order))]
            self.order[layer.name] = layer
        if output.grad_fn is not None:
            self._makers[output.grad_fn] = layer.name

    def _sources_of(self, node: Any) -> list[str]:
        sources: list[str] = []
        seen, unseen = {None}, [node]
        while unseen and len(seen) < _MOST_NODES_WALKED:
            node = unseen.pop()
            if node in seen:
                continue
            seen.add(node)
            if node not in self._makers:
                unseen += [earlier for earlier, _ in reversed(node.next_functions)]
            elif self._makers[node] not in sources:
                sources.append(self._makers[node])
        return sources


def _elements_of(parameters: Iterator[Any]) -> int:
    # A lazy module's parameters have no size until it has run.
    return sum(each.numel() for each in parameters if not hasattr(each, "materialize"))


def topology_json(model: Any, layers: list[Layer]) -> str:
    described = [
        {
            "name": layer.name,
            "type": type(layer.module).__name__,
            "parameters": _elements_of(layer.parameters()),
            "shape": layer.shape,
            "inputs": layer.inputs,
        }
        for layer in layers
    ]
    whole = {"model": type(model).__name__, "parameters": _elements_of(model.parameters()), "layers": described}
    return json.dumps(whole, separators=(",", ":"))
