"""How far two rankings of the same rows agree, for results that are viewed side by side."""

import numpy as np
import pyarrow as pa

from mmdesk.i18n import Message, msg
from mmdesk.project.model import Project

_TOPS = (1, 3, 10, 50, 100)


def ranking_agreement(project: Project, first_id: str, second_id: str) -> Message | None:
    results = [step.result for key in (first_id, second_id) if (step := project.steps.get(key)) and step.result]
    rankings = [result.report.data.get("ranks") for result in results]
    if len(results) < 2 or results[0].read.rows_version != results[1].read.rows_version:
        return None
    if not all(isinstance(ranks, pa.Array | pa.ChunkedArray) for ranks in rankings):
        return None
    first, second = (np.asarray(ranks, dtype=float) for ranks in rankings)
    tops = [top for top in _TOPS if top < len(first)][-3:]
    shared = [
        msg("{count} of the top {top}", count=min(top, int(np.sum((first <= top) & (second <= top)))), top=top)
        for top in tops
    ]
    return msg("The two rankings share {shared}.", shared=shared)
