"""Plot the attention of `degree`."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bigmost.analysis import style
from bigmost.vision.objects import compute_slot_map
from bigmost.vision.store import ShardedArray

ROLE_LABELS = {"target": "the target", "member": "the comparison set"}


def plot_attention(table: pd.DataFrame, images: ShardedArray) -> Figure:
    """Show each scene above its objects, coloured by their weight in each role."""
    items = table.groupby("item", sort=False)
    figure, panels = style.create_panels(len(items), 1 + len(ROLE_LABELS), height=6)
    columns = panels.reshape(-1, len(items)).T
    for (top, *below), (_, slots) in zip(columns, items, strict=True):
        item = slots.iloc[0]
        scene_images = images[np.array([item["scene"]])]
        top.imshow(scene_images[0])
        answer = f"{str(item['answer']).lower()}; P(yes) = {item['probability']:.2f}"
        top.set_title(f"{item['sentence'].replace(' is ', chr(10) + 'is ')}\n{answer}", fontsize=8)
        slot = compute_slot_map(scene_images)[0]
        for axes, role in zip(below, ROLE_LABELS, strict=True):
            weights = np.ma.masked_where(slot < 0, slots[role].to_numpy()[slot])
            axes.set_facecolor("0.85")
            shading = axes.imshow(weights, cmap="cividis", vmin=0, vmax=1, interpolation="nearest")
    for axes in panels:
        axes.set(xticks=[], yticks=[])
    for axes, label in zip(columns[0], ["the scene", *ROLE_LABELS.values()], strict=True):
        axes.set_ylabel(label)
    figure.colorbar(shading, ax=columns[-1, 1:].tolist(), label="weight")
    return figure
