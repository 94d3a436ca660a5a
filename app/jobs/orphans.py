"""No process of ours outlives the one that started it, even if that one is killed outright."""

import multiprocessing
import os
import threading


def end_with_parent(signal_number: int) -> None:
    """Sends this process, which `multiprocessing` started, the signal when its parent dies."""
    parent = multiprocessing.parent_process()
    assert parent

    def watch() -> None:
        parent.join()
        os.kill(os.getpid(), signal_number)

    threading.Thread(target=watch, daemon=True).start()
