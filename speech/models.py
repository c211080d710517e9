"""Model files from the Hugging Face hub: downloaded once, then reused without the network."""

import errno
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from speech.protocols import SpeechError

# A model must not take the last of a disk that also holds the person's data.
_SPARE_BYTES = 200_000_000


def fetch_model(repo: str, filename: str) -> Path:
    """The file's place in the user's cache. Only the first call makes a request."""
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(repo, filename)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return _download(repo, filename)
    # The hub client lets the errors of its HTTP library through, and has changed that library.
    except Exception as error:
        raise SpeechError(f"Could not download {filename} of {repo}: {_explain(error)}") from error


def fetched_megabytes(repos: str) -> int:
    """How much of the repositories that match this pattern is here, downloads under way too."""
    from huggingface_hub import constants

    size = 0
    for repo in Path(constants.HF_HUB_CACHE).glob(f"models--{repos.replace('/', '--')}"):
        # Where there are no links, a whole file is moved to its snapshot.
        moved = (path for path in repo.glob("snapshots/*/*") if not path.is_symlink())
        for file in (*repo.glob("blobs/*"), *moved):
            with suppress(OSError):  # It is renamed when it is whole.
                size += file.stat().st_size
    return size // 1_000_000


def need_room(folder: Path, size: int) -> None:
    """Raises `OSError` as a write would, but before the disk is full."""
    if shutil.disk_usage(folder).free < size + _SPARE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _download(repo: str, filename: str) -> Path:
    from filelock import FileLock
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

    # The download retries for half a minute when there is no network. This request does not.
    metadata = get_hf_file_metadata(
        hf_hub_url(repo, filename), timeout=constants.HF_HUB_ETAG_TIMEOUT
    )
    cache, size = Path(constants.HF_HUB_CACHE), metadata.size or 0
    (cache / ".locks").mkdir(parents=True, exist_ok=True)
    with FileLock(cache / ".locks" / f"handoff-{repo.replace('/', '--')}.lock"):
        # Each download that was killed leaves its part under a name of its own.
        for part in cache.glob(f"*/blobs/{metadata.etag}.*.incomplete"):
            part.unlink(missing_ok=True)
        need_room(cache, size)
        # The hub client draws its bar only on a terminal; a log gets this line.
        if (megabytes := size // 1_000_000) and sys.stderr:
            line = f"Downloading {repo}/{filename} ({megabytes} MB), once."
            print(line, file=sys.stderr, flush=True)
        return Path(hf_hub_download(repo, filename))


def _explain(error: Exception) -> str:
    from huggingface_hub import constants

    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return "the model hub does not offer it. Check the name."
    if status is not None:
        return f"the model hub answered with error {status}. Try again later."
    if constants.HF_HUB_OFFLINE:
        return "downloads are switched off. Unset HF_HUB_OFFLINE and try again."
    # The hub's native downloader gives the cause only in words.
    if getattr(error, "errno", None) == errno.ENOSPC or "No space left" in str(error):
        return f"the disk is full. Make room in {constants.HF_HUB_CACHE} and try again."
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return f"{error.strerror}. Make sure that {constants.HF_HUB_CACHE} can be written."
    return "the model hub cannot be reached. Connect to the internet and try again."
