"""DINOv2-small (Oquab et al., 2023), a vision transformer, run in numpy so that painting needs no torch."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from ...arrays import Floats

PATCH, WIDTH = 14, 384
_LAYERS, _HEADS, _TRAINED_PATCHES = 12, 6, 37
_MEAN, _SPREAD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


class Encoder:
    """Describes a picture as a whole, and each patch of it."""

    def __init__(self, path: Path) -> None:
        self._weights = load_file(path)

    def __call__(self, pictures: Floats) -> Floats:
        """(B, 1 + patches, WIDTH): the class token and then the patches row by row, of (B, S, S, 3) sRGB in 0..1."""
        count, side = len(pictures), pictures.shape[1] // PATCH
        patches = ((pictures.astype(np.float32) - _MEAN) / _SPREAD).reshape(count, side, PATCH, side, PATCH, 3)
        patches = patches.transpose(0, 1, 3, 5, 2, 4).reshape(count * side**2, -1)
        tokens = self._linear("embeddings.patch_embeddings.projection", patches).reshape(count, -1, WIDTH)
        whole = np.repeat(self._weights["embeddings.cls_token"], count, axis=0)
        state = (np.concatenate([whole, tokens], axis=1) + self._positions(side)).reshape(-1, WIDTH)
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            heard = self._attention(f"{layer}.attention", self._norm(f"{layer}.norm1", state), count)
            state += self._weights[f"{layer}.layer_scale1.lambda1"] * heard
            hidden = _gelu(self._linear(f"{layer}.mlp.fc1", self._norm(f"{layer}.norm2", state)))
            state += self._weights[f"{layer}.layer_scale2.lambda1"] * self._linear(f"{layer}.mlp.fc2", hidden)
        return self._norm("layernorm", state).reshape(count, -1, WIDTH)

    def _attention(self, name: str, state: Floats, count: int) -> Floats:
        query, key, value = (
            self._linear(f"{name}.attention.{role}", state).reshape(count, -1, _HEADS, WIDTH // _HEADS).swapaxes(1, 2)
            for role in ("query", "key", "value")
        )
        likeness = (query * np.float32((WIDTH // _HEADS) ** -0.5)) @ key.swapaxes(2, 3)
        likeness -= likeness.max(axis=3, keepdims=True)
        # The floor keeps out denormal numbers, which are many times slower.
        attention = np.exp(likeness.clip(min=-40, out=likeness), out=likeness)
        heard = attention @ value / attention.sum(axis=3, keepdims=True)
        return self._linear(f"{name}.output.dense", heard.swapaxes(1, 2).reshape(-1, WIDTH))

    def _linear(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self._weights[f"{name}.weight"].reshape(-1, inputs.shape[1]).T
        outputs += self._weights[f"{name}.bias"]
        return outputs

    def _norm(self, name: str, state: Floats) -> Floats:
        centred = state - state.mean(axis=1, keepdims=True)
        centred /= np.sqrt(np.einsum("nc,nc->n", centred, centred)[:, None] / np.float32(WIDTH) + np.float32(1e-6))
        return centred * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def _positions(self, side: int) -> Floats:
        """The trained position embeddings, resampled for fewer patches by torch's bicubic kernel."""
        trained = self._weights["embeddings.position_embeddings"][0]
        gaps = np.abs(((np.arange(side) + 0.5) * _TRAINED_PATCHES / side - 0.5)[:, None] - np.arange(_TRAINED_PATCHES))
        near, far = (1.25 * gaps - 2.25) * gaps**2 + 1, -0.75 * (((gaps - 5) * gaps + 8) * gaps - 4)
        kernel = np.where(gaps < 1, near, far * (gaps < 2)).astype(np.float32)
        rows = (kernel @ trained[1:].reshape(_TRAINED_PATCHES, -1)).reshape(side, _TRAINED_PATCHES, WIDTH)
        return np.concatenate([trained[:1], (kernel @ rows).reshape(-1, WIDTH)])


@lru_cache(maxsize=1)
def encoder_in(path: Path) -> Encoder:
    return Encoder(path)


def _gelu(values: Floats) -> Floats:
    """By its usual approximation, written as a sigmoid, and in place."""
    gate = values * values
    gate *= np.float32(-0.0713548)
    gate -= np.float32(1.5957691)
    gate *= values
    np.exp(gate.clip(-40, 40, out=gate), out=gate)
    gate += 1
    values /= gate
    return values
