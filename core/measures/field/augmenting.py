"""Changing a training batch as other artists would have made its assets: named, shaded and left bare otherwise."""

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...geometry.appearance import ALPHA, FORM, LOOKS, MATERIALS, METALLIC, NAMES, ROUGHNESS, SHEEN, TRANSMISSION
from ..cues.names import IS_PLAIN, SORT_GRADES, SORTS
from .inputs import HAS_MATERIAL, NAMED, Inputs

# The share of things that lose each cue, and that keep their form alone.
DROPPED = {FORM: 0.15, MATERIALS: 0.1, NAMES: 0.35, LOOKS: 0.1}
FORM_ALONE = 0.05
# The share of things that get names which fit their grades, or a misleading one, and that get careful materials.
WELL_NAMED, MISNAMED, WELL_SHADED = 0.2, 0.08, 0.25
# With so few shapes, hiding and shifting whole features for a whole thing is what keeps it from memorising them.
NOISE = {FORM: 0.25, MATERIALS: 0.04, LOOKS: 0.35, "whole": 0.45}
HIDDEN = {FORM: 0.15, "whole": 0.1}
# Times that noise, for the first member and the last. Members that differ make a better ensemble.
NOISINESS = 0.5, 1.8
_GROUPS = 16
_SEGMENT, _MATERIAL = 0, 2  # columns of "groups"


def augmented(batch: Inputs, members: int, random: np.random.Generator) -> Inputs:
    """The batch's arrays are (thing, probe, channel), and "grades" has 1 for each grade that would be right.

    Its things are for each of the members in turn.
    """
    batch, things = dict(batch), len(batch[FORM])

    def some(share: float) -> Bools:
        return random.random((things, 1, 1)) < share

    has_materials = batch[MATERIALS][:, :1, HAS_MATERIAL, None] > 0
    groups = np.where(has_materials[..., 0], batch["groups"][..., _MATERIAL], batch["groups"][..., _SEGMENT])
    groups = groups.astype(int) % _GROUPS
    in_group = (groups[:, None] == np.arange(_GROUPS)[:, None]).astype(np.float32)
    grades = in_group @ batch["grades"] / (in_group.sum(axis=2, keepdims=True) + 1e-6)

    names = batch[NAMES].reshape(things, -1, len(NAMED), len(SORTS)) * (
        random.random((things, 1, len(NAMED), 1)) > 0.15
    )
    for chosen, fits, share in (
        (some(WELL_NAMED), _fitting_sorts(grades), 0.7),
        (some(MISNAMED), np.ones(len(SORTS)), 0.4),
    ):
        drawn = fits * random.random((things, _GROUPS, len(SORTS)))
        renamed = chosen[..., 0] & (random.random((things, _GROUPS)) < share) & drawn.any(axis=2)
        rows, probes = np.nonzero(np.take_along_axis(renamed, groups, 1))
        which = random.choice(len(NAMED), things, p=[0.4, 0.45, 0.15])[rows]
        names[rows, probes, which] = np.eye(len(SORTS))[drawn.argmax(axis=2)[rows, groups[rows, probes]]]
    batch[NAMES] = names.reshape(batch[NAMES].shape)
    careful = _carefully_shaded(batch[MATERIALS], grades, groups, random)
    batch[MATERIALS] = np.where(some(WELL_SHADED) & has_materials, careful, batch[MATERIALS])

    noisiness = np.repeat(np.geomspace(*NOISINESS, members, dtype=np.float32), things // members)[:, None, None]
    for name, spread in NOISE.items():
        noise = noisiness * spread * random.standard_normal(size := (things, 1, batch[name].shape[2]), np.float32)
        kept = (random.random(size) >= HIDDEN.get(name, 0)) / np.float32(1 - HIDDEN.get(name, 0))
        batch[name] = (batch[name] + noise * batch[name].any(axis=(1, 2), keepdims=True)) * kept.astype(np.float32)
    alone = some(FORM_ALONE)
    for cue, share in DROPPED.items():
        stays = alone | ~some(share) if cue == FORM else ~alone & ~some(share)
        batch |= {name: batch[name] * stays for name in ((cue, "whole") if cue == LOOKS else (cue,))}
    return batch


def _fitting_sorts(grades: Floats) -> Floats:
    """(thing, group, sort): 1 where the sort's grades are right for nearly all of a group whose grades are known."""
    right = (grades > 0.9) & (grades.sum(axis=2, keepdims=True) < 3.5)
    return (right @ SORT_GRADES.T > 0) * IS_PLAIN * 1.0


def _carefully_shaded(materials: Floats, grades: Floats, groups: Ints, random: np.random.Generator) -> Floats:
    """Few of the assets have sheen or transmission, and many are metallic by mistake. Careful artists' are not."""
    rigid, soft = (grades[..., 0] > 0.9) & (grades[..., 2] < 0.1), grades[..., :2].max(axis=2) < 0.1
    cloth, draws = soft & (grades[..., 3:].max(axis=2) > 0.9), random.random((5, *rigid.shape))
    by_channel = {
        ROUGHNESS: np.where(cloth, 0.6 + 0.4 * draws[0], np.where(soft, 0.3 + 0.6 * draws[0], 0.9 * draws[0])),
        METALLIC: rigid & (draws[1] < 0.3),
        TRANSMISSION: rigid & (draws[1] > 0.9),
        SHEEN: cloth * (draws[2] < 0.5) * (0.2 + 0.8 * draws[3]),
    }
    materials = materials.copy()
    for channel, values in by_channel.items():
        materials[..., channel] = np.take_along_axis(values, groups, 1)
    materials[..., ALPHA] *= materials[..., TRANSMISSION] == 0
    return materials
