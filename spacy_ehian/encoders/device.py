"""The precision that suits a device."""

import torch


def fastest_dtype(device: torch.device) -> torch.dtype:
    """Half precision where the hardware computes in it; emulating it is slow."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if is_native else torch.float16
    return torch.bfloat16 if device.type == "cpu" and _cpu_has_bfloat16() else torch.float32


def _cpu_has_bfloat16() -> bool:
    capabilities = torch.cpu.get_capabilities()
    return (
        any(capabilities.get(flag) for flag in ("avx512_bf16", "amx_bf16"))
        # These two heed a cap on the instruction set.
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
        and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )
