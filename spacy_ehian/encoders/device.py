"""The precision that suits a device."""

import torch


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
