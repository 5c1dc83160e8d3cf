"""Where, and in what precision, the models run."""

import torch
from thinc.api import get_torch_default_device


def current_device() -> torch.device:
    """The GPU after `spacy.require_gpu()`, else the CPU."""
    return get_torch_default_device()


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it; emulating it is slow."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities = torch.cpu.get_capabilities()
        native = device.type == "cpu" and any(
            capabilities.get(flag) for flag in ("avx512_bf16", "amx_bf16")
        )
    return torch.bfloat16 if native else torch.float32
