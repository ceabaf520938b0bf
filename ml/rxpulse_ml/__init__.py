"""Text, models and their evaluation. No database and no HTTP, so it works from a notebook."""

import os

# Every way in passes here. The libraries read these as they are imported, and a later call is too late.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    DISABLE_SAFETENSORS_CONVERSION="1",  # else transformers asks a hosted service to convert an old model
)
