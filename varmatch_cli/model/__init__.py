"""The model folder and its runtimes."""

import os

# Both libraries report on their use unless told otherwise before they load. Every process that
# runs a model, a worker too, comes through here first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
