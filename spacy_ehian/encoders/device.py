"""The device to compute on, and the precision that suits it."""

import torch


class Placement:
    """Remembers a GPU that was asked for. spaCy keeps that choice only in the asking thread."""

    def __init__(self) -> None:
        self._first = self._current()

    @property
    def device(self) -> torch.device:
        return self._current() if self._first.type == "cpu" else self._first

    @staticmethod
    def _current() -> torch.device:
        from thinc.api import get_torch_default_device

        return get_torch_default_device()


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
        and getattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: True)()
    )
