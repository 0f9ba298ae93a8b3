"""Stand-ins for some of torch's layers, which compute the same with less work."""

import numpy as np
import torch
from torch import Tensor, nn

from relook.core.encoders.device import CPU

# torch multiplies float32 with MKL, which leaves AMD's AVX-512 unused. oneDNN is twice as fast.
PREFER_ONEDNN = (
    torch.backends.mkldnn.is_available() and "AMD" in CPU["cpu_name"] and CPU.get("avx512_f")
)


class QuickLinear(nn.Linear):
    def forward(self, values: Tensor) -> Tensor:
        plain = values.device.type == "cpu" and not torch.is_autocast_enabled("cpu")
        if PREFER_ONEDNN and plain and values.numel() >= 64 * self.in_features:
            return super().forward(values.to_mkldnn()).to_dense()
        return super().forward(values)


class QuickDropout(nn.Dropout):
    """torch draws a CPU's masks one number at a time, which takes a fifth of a training step."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.p and values.device.type == "cpu"):
            return super().forward(values)
        # Seeded from torch, so that `torch.manual_seed` decides the masks.
        bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(values.numel() // 4 + 1)
        kept = bits.view(np.uint16)[: values.numel()] >= round(self.p * 2**16)
        mask = np.multiply(kept, 1 / (1 - self.p), dtype=np.float32)
        return values * torch.from_numpy(mask).view(values.shape)


def quicken(model: nn.Module) -> None:
    for name, module in list(model.named_modules()):
        if type(module) is nn.Dropout:
            model.set_submodule(name, QuickDropout(module.p))
        elif type(module) is nn.Linear:
            linear = QuickLinear(module.in_features, module.out_features, device="meta")
            linear.weight, linear.bias = module.weight, module.bias
            model.set_submodule(name, linear)


class SeenWords(nn.Module):
    """Word embeddings of which only the training posts' rows are parameters.

    The other rows get no gradient, yet the optimiser would sweep over them in every step, and they
    are a third to a half of a model's weights.
    """

    def __init__(self, table: nn.Embedding, words: np.ndarray) -> None:
        super().__init__()
        self.table = table.requires_grad_(False)
        self.words = torch.as_tensor(words, device=table.weight.device)
        self.rows = nn.Parameter(table.weight[self.words])
        self.slots = self.words.new_full((table.num_embeddings,), -1)
        self.slots[self.words] = torch.arange(len(words), device=self.words.device)

    def forward(self, ids: Tensor) -> Tensor:
        slots = self.slots[ids]
        seen = nn.functional.embedding(slots.clamp(min=0), self.rows)
        return torch.where(slots[..., None] >= 0, seen, self.table(ids))

    def merged(self) -> nn.Embedding:
        self.table.weight.data[self.words] = self.rows.data
        return self.table
