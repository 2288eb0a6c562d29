"""The Hugging Face hub's client, which two extras bring."""

from types import ModuleType

from retint.errors import needs_extra

_DAY = 24 * 3600


def hub_client(extra: str) -> ModuleType:
    with needs_extra(extra):
        import huggingface_hub
        from huggingface_hub import constants

    # People set this to years to mean "no limit", and httpcore2 2.19 overflows past 24 days.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _DAY)
    return huggingface_hub
