"""A user's metrics, in a module that another process can import."""

import deteval


# The sum of a list has other bits if its entries come in another order.
@deteval.unit_metric(summarize=lambda totals: totals["scores"].sum() / totals["count"], better="higher")
def mean_score(truth, predictions):
    return {"scores": predictions.scores / 3, "count": len(predictions.scores)}


@deteval.metric(better="higher")
def any_detection(truth, predictions):
    return float(len(predictions.boxes) > 0)
