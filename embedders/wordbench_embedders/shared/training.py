"""What SGNS and GloVe do alike around their steps."""

import math

from wordbench import PluginError


def stop_if_diverged(loss: float, limit: float, epoch: int, rate: float) -> None:
    if not math.isfinite(loss) or loss > limit:
        raise PluginError(f"training diverged in epoch {epoch + 1}, with a loss of {loss:.3g}. Lower rate={rate:g}")
