"""The real local models that the tests use. `python -m tests.models` downloads and converts all of them."""

from concurrent.futures import ThreadPoolExecutor

from critic_mcp.reasoners.local import models

_PANELS = (models.ENGLISH, models.MULTILINGUAL)
USED = list(dict.fromkeys(model for panel in _PANELS for model in (*panel.models, panel.ranker, models.READER)))


def load_all(wanted=models.ENGLISH.models):
    """By default the English judge's three, which is all that a test may need unless it is marked `extra`."""

    def fetched(model):
        models.fetch(model, lambda megabytes: None)
        return model

    with ThreadPoolExecutor(3) as downloads:  # One model is converted while the next ones download.
        for model in downloads.map(fetched, wanted):
            models.load(model).encoder.result()


if __name__ == "__main__":
    load_all(USED)
