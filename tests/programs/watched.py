"""Programs that use the Python package, for tests/e2e/test_training.py. The arguments name them."""

import copy
import io
import json
import sys
import warnings

import torch
import warpglass


class Residual(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = torch.nn.Linear(20, 300)
        self.act = torch.nn.ReLU(inplace=True)
        self.inner = torch.nn.Linear(300, 300)
        self.drop = torch.nn.Dropout(0.1)
        self.head = torch.nn.Linear(300, 5)

    def forward(self, points):
        hidden = self.act(self.stem(points))
        return self.head(hidden + self.drop(self.inner(hidden)))


def take_step(model, optimizer, width=20):
    optimizer.zero_grad()
    output = model(torch.randn(8, width))
    loss = output.square().mean()
    loss.backward()
    optimizer.step()
    warpglass.log(loss=loss)
    return output


def known():
    """Prints what the second step, the first to be measured, should give."""
    model = Residual()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.25)
    warpglass.watch(model, optimizer)
    take_step(model, optimizer)
    before = copy.deepcopy(model)
    with warpglass.range("second"):
        output = take_step(model, optimizer)

    def norm(tensors):
        return torch.cat([tensor.flatten() for tensor in tensors]).norm().item()

    values = {"loss": output.square().mean().item(), "gradient_norm": norm(each.grad for each in model.parameters())}
    values["layer/head/activation_rms"] = output.square().mean().sqrt().item()
    for name in ("stem", "inner", "head"):
        old, new = list(getattr(before, name).parameters()), list(getattr(model, name).parameters())
        values[f"layer/{name}/gradient_norm"] = norm(each.grad for each in new)
        values[f"layer/{name}/weight_norm"] = norm(old)
        values[f"layer/{name}/weight_change"] = norm(b - a for a, b in zip(old, new, strict=True)) / norm(old)
    print(json.dumps(values))


def closure():
    """Prints the norm of the second step's gradient, which is made within that step."""
    model = torch.nn.Linear(4, 4, bias=False)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    warpglass.watch(model, optimizer)
    for _ in range(2):
        optimizer.zero_grad()
        optimizer.step(closure=lambda: model(torch.randn(2, 4)).square().sum().backward())
    print(model.weight.grad.norm().item())


class Awkward(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.table = torch.nn.Embedding(10, 16, sparse=True)
        self.lazy = torch.nn.LazyLinear(16)
        self.encoder = torch.nn.TransformerEncoderLayer(16, 2, 16, batch_first=True)
        self.recurrent = torch.nn.LSTM(16, 16, batch_first=True)
        self.unused = torch.nn.Linear(1, 1)

    def forward(self, points):
        hidden = self.lazy(points)[:, None] + self.table(torch.arange(3))
        with torch.autocast("cpu", torch.bfloat16):
            hidden = torch.utils.checkpoint.checkpoint(self.encoder, hidden, use_reentrant=False)
        return self.recurrent(hidden.float())[0]


def awkward():
    """Prints results that must not depend on being recorded. The model is saved and copied while it is measured."""
    model = Awkward()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    warpglass.watch(model, optimizer)
    for _ in range(3):
        output = take_step(model, optimizer)
        saved = io.BytesIO()
        torch.save(model, saved)
        with torch.no_grad():
            evaluated = copy.deepcopy(model).eval()(torch.ones(1, 20))
        print(output.sum().item().hex(), evaluated.sum().item().hex(), len(saved.getvalue()), torch.rand(1).item())
    for value in (None, "3", [1], torch.ones(2), 1j, 10**400, torch.ones(1, device="meta"), object()):
        warpglass.log(odd=value)
    warpglass.log(7)
    warpglass.log({"a\0\udc80": 1, 5: 2}, loss=float("nan"))
    warpglass.watch("no model", None)
    with warpglass.range(None):
        warpglass.mark(b"bytes")


def compiled():
    """Prints how many graphs were compiled."""
    graphs = []

    class Marked(Residual):
        def forward(self, points):
            with warpglass.range("inside"):
                warpglass.log(inside=points.sum())
                return super().forward(points)

    model = torch.compile(Marked(), backend=lambda graph, _: graphs.append(graph) or graph, fullgraph=True)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    warpglass.watch(model, optimizer)
    for _ in range(3):
        take_step(model, optimizer)
    print(len(graphs))


def on_device():
    """A tensor that claims to be on a device, whose copies arrive when the program says so."""
    arrived = []

    class Remote(torch.Tensor):
        is_cpu = False
        device = torch.device("cuda")

        def item(self):
            sys.exit("it was waited for")

        __float__ = item

        def to(self, *_, non_blocking=False):
            return self.as_subclass(torch.Tensor).clone() if non_blocking else self.item()

    class Event:
        def record(self, _):
            pass

        def query(self):
            return bool(arrived)

    torch.cuda.Event, torch.cuda.current_stream = Event, lambda _: None
    loss = torch.tensor(1.5).as_subclass(Remote)
    warpglass.log(loss=loss, step=1)
    loss += 1
    warpglass.log(loss=loss, accuracy=loss * 2, step=2)
    warpglass.log(step=3)
    arrived.append(True)


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_num_threads(1)
    warnings.filterwarnings("error", message=".*(hook|warpglass).*")
    for program in sys.argv[1:]:
        globals()[program]()
