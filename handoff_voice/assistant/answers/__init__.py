"""What a short answer means. The whole utterance must be understood, or none of it is."""

from handoff_voice.assistant.answers.reading import (
    COMMONEST,
    PHRASES,
    check_length,
    is_complete,
    understand,
)

__all__ = ["COMMONEST", "PHRASES", "check_length", "is_complete", "understand"]
